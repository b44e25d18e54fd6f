# A database reads 500 random 8 KiB pages with O_DIRECT, one at a time, across a 6 ms round trip.
serve async
filler "$share/table.db" 16777216
impair delay 3ms
attach a vers=3,nolock
capture_both
work read_pages /mnt/a/table.db 500
