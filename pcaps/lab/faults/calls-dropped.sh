# NFSv4.1: the link drops everything from client to server for 6 s. The server is well.
serve async
capture_both
attach a vers=4.1
(sleep 1; tc -n switch-a qdisc replace dev north root netem loss 100%; sleep 6; impair delay 0ms) &
for n in {1..30}; do echo filler >"/mnt/a/out$n"; sleep 0.1; done
wait $!
