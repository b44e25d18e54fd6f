# An 8 MB file is written across a 20 ms round trip. The server's 64 KiB TCP buffer is the limit.
serve async
filler image.raw 8000000
ip route replace 192.0.2.11 dev wire window 65536
undo() { ip route del 192.0.2.11; }
impair delay 10ms
attach a vers=4.2
capture_both
cp image.raw /mnt/a/
