# The untar report: a user runs GNU tar through sudo, from inside the mount, while another process keeps the mount busy.
serve sync
useradd -m -u 1234 -G staff alice
work tree src 100 1 && tar cf src.tar src
work tree "${share:?}/other" 20 2
install -d -o alice "$share/home"
attach a vers=3,nolock,lookupcache=none
capture -i to-a
while [[ ! -e /tmp/done ]]; do ls -lR /mnt/a/other >/dev/null && sleep 0.3; done &
(cd /mnt/a/home && SUDO_UID=1234 SUDO_GID=1234 on_client run -w /tmp/run-untar.pcapng -- tar xf /tmp/src.tar) 2>/job/out/run-untar.txt
touch /tmp/done
wait $!
stat -c %U "$share/home/src" >/job/out/run-untar.owner
cp /tmp/run-untar.pcapng /job/out/
