# The same on NFSv4.2, with no line in fstab.
serve sync
sleep 10
share_mount processes-v42 vers=4.2,actimeo=2 40
