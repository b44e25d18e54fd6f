# The du report: a shell runs du three times, the last as an orphan. Nothing is mounted until the shell does that.
serve async
work tree "${share:?}/test" 300 2
capture -i to-a
job="mount -t nfs -o vers=3,nolock 192.0.2.1:$share /mnt/a; for _ in 1 2; do du -s /mnt/a/test; sleep 7; done; (du -s /mnt/a/test &) | cat; exit 3"
(on_client run -w /tmp/run-du.pcapng -- sh -c "$job") 2>/job/out/run-du.txt
echo $? >/job/out/run-du.status
cp /tmp/run-du.pcapng /job/out/
