# The server's file system freezes for 8 s during a large write, so all its threads block and its TCP window closes.
serve async
filler big.dat 20000000
attach a vers=3,nolock
exec 7>/mnt/a/big.dat
capture_both
fsfreeze -f /export
(sleep 8; fsfreeze -u /export) 7>&- &
cat big.dat >&7
exec 7>&-
wait $!
