# chown -R of 500 files across an 8 ms round trip, as a container runtime does when it starts a pod.
serve async
work tree "$share/volume" 500 43
impair delay 4ms
attach a vers=4.1
capture_both
chown -R 1000:1000 /mnt/a/volume
