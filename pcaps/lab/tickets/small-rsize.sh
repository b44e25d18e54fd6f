# A 6 MB file is read on a mount with rsize=8192, across a 10 ms round trip.
serve async
filler "$share/image.raw" 6000000
impair delay 5ms
attach a vers=3,nolock,rsize=8192,wsize=8192
capture_both
dd if=/mnt/a/image.raw of=/dev/null bs=64k
