# Healthy: an NFSv4.2 mount works, and a script only looks for a missing name, twice.
serve async
sleep 10
capture_both
attach a vers=4.2
stat /mnt/a/missing
sleep 2
stat /mnt/a/missing
