# A switch drops frames over 1,400 bytes toward the server. Small calls work; a write hangs until the capture ends.
serve async
offload off
ip -n switch-a link set north mtu 1400
undo() { ip -n switch-a link set north mtu 1500; wait "$writer"; }
capture_both
attach a vers=3,nolock
echo filler >/mnt/a/small
filler /mnt/a/upload.dat 200000 &
writer=$!
sleep 10
