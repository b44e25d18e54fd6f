# A job reads one small file each second and computes in between. NFS is not why it is slow.
serve async
for n in $(seq 8); do filler "$share/input$n" 50000; done
capture_both
attach a vers=4.2
work compute /mnt/a/input{1..8}
