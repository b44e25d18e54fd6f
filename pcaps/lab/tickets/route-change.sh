# chmod of 600 files. After the first 200, the round trip grows from 4 ms to 40 ms.
serve async
work tree "$share/first" 200 62 && work tree "$share/second" 400 63
impair delay 2ms
attach a vers=3,nolock
capture_both
chmod -R g+w /mnt/a/first
impair delay 20ms
chmod -R g+w /mnt/a/second
