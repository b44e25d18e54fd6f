# grep reads 150 files that are not in the server's memory, from a disk that takes 15 ms for each read.
serve async
work tree "$share/src" 150 72
sync && echo 3 >/proc/sys/vm/drop_caches
slow_disk 0 15
attach a vers=4.1
capture_both
grep -rc absent /mnt/a/src >/dev/null
