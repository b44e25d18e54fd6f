# NFSv4.2: the export is withdrawn while it is mounted, so every call fails.
serve async
echo filler >"$share/note"
attach a vers=4.2
cat /mnt/a/note
capture_both
exportfs -ua; exportfs -f
sleep 4
ls /mnt/a; cat /mnt/a/note; touch /mnt/a/new
