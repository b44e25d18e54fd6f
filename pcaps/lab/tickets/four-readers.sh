# The near miss of few-slots-v3: four readers, and as many slots as they want.
serve async
for n in $(seq 4); do filler "$share/part$n" 480000; done
impair delay 7500us
attach a vers=3,nolock
capture_both
seq 4 | xargs -P4 -I{} dd if=/mnt/a/part{} of=/dev/null bs=4k iflag=direct
