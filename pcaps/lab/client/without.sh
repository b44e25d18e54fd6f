# What nfssniff says where it cannot name processes, and what it leaves in the kernel after a kill.
serve async
attach a vers=3,nolock
capture -i to-a
watch_client killed
holders() { awk '$1 == "sunrpc" { print $3 }' /proc/modules; } # Each program on a tracepoint holds the module.
holders >/job/out/killed.holders
kill -KILL "${watcher:?}"
sleep 3
holders >>/job/out/killed.holders

program=/usr/local/bin/nfssniff
$program run -- touch /mnt/a/x 2>/job/out/other-namespace.txt
nsenter --net=/run/netns/a unshare --pid --fork --mount-proc $program run -- touch /mnt/a/y 2>/job/out/container.txt
nsenter --net=/run/netns/a setpriv --reuid 1 --inh-caps +net_raw --ambient-caps +net_raw $program run -- ls /mnt/a 2>/job/out/only-net-raw.txt

umount /mnt/a
(cd /tmp && nsenter --net=/run/netns/b timeout 60 sh -c "until grep -qs listening /tmp/server-live.log; do sleep 0.2; done; nfs-ls nfs://192.0.2.1${share:?}") &
$program live -i wire --duration 5s -o /tmp/server.json 2>/tmp/server-live.log
cp /tmp/server-live.log /job/out/server.txt
