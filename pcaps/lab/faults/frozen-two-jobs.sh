# NFSv4.2: the server's file system freezes for 8 s. One job writes and hangs; another only reads and goes on.
serve sync
for n in {1..40}; do filler "$share/ref$n" 500; done
sleep 10
impair delay 1ms
capture_both
attach a vers=4.2
(sleep 2; fsfreeze -f /export; sleep 8; fsfreeze -u /export) &
freezer=$!
(for n in {1..40}; do stat "/mnt/a/ref$n" >/dev/null; sleep 0.3; done) &
reader=$!
for n in {1..20}; do echo filler >"/mnt/a/out$n"; sleep 0.2; done
wait $freezer $reader
