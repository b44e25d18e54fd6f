# cp -r of 120 small files across a 20 ms round trip. The server is fast.
serve async
work tree src 120 41
impair delay 10ms
capture_both
attach a vers=3,nolock
cp -r src /mnt/a/
