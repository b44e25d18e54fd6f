# nfsd is stopped for 10 s during NFSv3 work. The host is up and refuses connections.
serve async
capture_both
attach a vers=3,nolock
(sleep 1; rpc.nfsd 0; sleep 10; start_server) &
for n in {1..20}; do echo filler >"/mnt/a/out$n"; sleep 0.1; done
wait $!
sleep 10
