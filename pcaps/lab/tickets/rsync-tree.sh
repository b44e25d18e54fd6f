# rsync of 120 files across a 6 ms round trip. It writes each under a temporary name, and renames it into place.
serve async
work tree src 120 61
impair delay 3ms
attach a vers=3,nolock
capture_both
rsync -a src /mnt/a/
