# The server has two threads, and client b keeps them busy with synchronous writes. Client a only reads small files.
slow_disk 25
serve sync
work tree "$share/home" 25 48
sync
rpc.nfsd 2
undo() { rpc.nfsd 8; }
capture_both
attach a vers=3,nolock
attach b vers=3,nolock
work sync_load /mnt/b 6 'sleep 1; find /mnt/a/home -type f -exec cat {} + >/dev/null'
