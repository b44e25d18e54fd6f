# The work of far-copy across a 4 ms round trip.
serve async
work tree src 120 41
impair delay 2ms
capture_both
attach a vers=3,nolock
cp -r src /mnt/a/
