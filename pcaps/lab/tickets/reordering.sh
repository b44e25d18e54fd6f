# A 6 MB file is read over a path that reorders frames and loses none, so TCP's resends are needless.
serve async
filler "$share/image.raw" 6000000
offload off
attach a vers=3,nolock,rsize=131072
impair delay 5ms reorder 10%
capture_both
dd if=/mnt/a/image.raw of=/dev/null bs=1M
