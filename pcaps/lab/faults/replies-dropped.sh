# The link drops everything from server to client for 8 s. Calls still arrive, and the server is well.
serve async
capture_both
attach a vers=3,nolock
(sleep 1; tc -n switch-a qdisc replace dev south root netem loss 100%; sleep 8; impair delay 0ms) &
for n in {1..30}; do echo filler >"/mnt/a/out$n"; sleep 0.1; done
wait $!
