# The network drops every packet for 8 s in the middle of a large read.
serve async
filler "$share/big.dat" 6000000
impair delay 1ms rate 20mbit
capture_both
attach a vers=3,nolock
(sleep 1; impair loss 100%; sleep 8; impair delay 1ms rate 20mbit) &
cat /mnt/a/big.dat >/dev/null
wait $!
