# Client a lists a directory of 6,000 names six times while client b adds to it, so each listing starts afresh.
serve async
mkdir "$share/spool"
(cd "$share/spool" && seq -f 'message-%06g.eml' 6000 | xargs touch)
impair delay 5ms
capture_both
attach a vers=3,nolock
attach b vers=3,nolock
for run in $(seq 6); do touch "/mnt/b/spool/new-$run"; ls -f /mnt/a/spool >/dev/null; done
