# Twelve readers share an NFSv3 connection of four slots, across a 15 ms round trip.
serve async
for n in $(seq 12); do filler "$share/part$n" 160000; done
echo 4 >/sys/module/sunrpc/parameters/tcp_max_slot_table_entries
undo() { echo 65536 >/sys/module/sunrpc/parameters/tcp_max_slot_table_entries; }
impair delay 7500us
attach a vers=3,nolock
capture_both
seq 12 | xargs -P12 -I{} dd if=/mnt/a/part{} of=/dev/null bs=4k iflag=direct
