# NFSv4.2: a directory cannot be removed, because a deleted file in it is still open.
serve async
capture_both
attach a vers=4.2
mkdir /mnt/a/job && echo filler >/mnt/a/job/output.log
exec 7</mnt/a/job/output.log
rm -rf /mnt/a/job
sleep 1
rm -rf /mnt/a/job
exec 7<&-
