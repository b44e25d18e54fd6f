# nfssniff live on an NFSv3 client that three programs share. The mount is in fstab.
serve sync
echo "192.0.2.1:${share:?} /mnt/a nfs vers=3,nolock,actimeo=2,_netdev 0 0" >/etc/fstab
share_mount processes-v3 vers=3,nolock,actimeo=2 40
undo() { : >/etc/fstab; }
