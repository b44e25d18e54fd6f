# NFSv4.2: nfsd stops during work and is still stopped when the capture ends.
serve async
attach a vers=4.2
capture_both
echo filler >/mnt/a/before
rpc.nfsd 0
touch /mnt/a/after &
writer=$!
undo() { start_server; wait $writer; sleep 3; }
sleep 10
