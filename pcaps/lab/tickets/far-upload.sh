# A 12 MB file is written through a 30 Mbit/s link with a 10 ms round trip.
serve async
filler image.raw 12000000
impair delay 5ms rate 30mbit
attach a vers=4.2
capture_both
cp image.raw /mnt/a/
