# The work of far-copy with no network delay, to a sync export on a slow disk.
slow_disk 8
serve sync
work tree src 120 41
attach a vers=3,nolock
capture_both
cp -r src /mnt/a/
