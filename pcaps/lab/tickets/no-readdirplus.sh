# ls -lR of 400 files on a mount with nordirplus, across an 8 ms round trip: a LOOKUP for each name.
serve async
work tree "$share/docs" 400 46
impair delay 4ms
attach a vers=3,nolock,nordirplus
capture_both
ls -lR /mnt/a/docs >/dev/null
