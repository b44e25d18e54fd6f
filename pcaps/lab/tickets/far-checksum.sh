# sha256sum reads six files of 1.5 MB, across a 25 ms round trip that varies.
serve async
for n in $(seq 6); do filler "$share/part$n" 1500000; done
impair delay 12ms 2ms rate 1gbit
attach a vers=3,nolock
capture_both
sha256sum /mnt/a/part*
