# Healthy: an NFSv4.0 mount works, and a script only looks for a missing name.
serve async
capture_both
attach a vers=4.0
stat /mnt/a/missing
