# Runs inside the guest: one server and two clients, each in a network namespace of its own.
# Each client reaches the server through a switch, so that delay and loss lie between the two captures.
exec {BASH_XTRACEFD}>&2 # A step's own standard error can then go to a file.
set -x
export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
mount -t tmpfs -o size=4G tmpfs /tmp
mount -t tracefs tracefs /sys/kernel/tracing
modprobe -a nfsd nfsv3 nfsv4 veth bridge sch_netem dm_delay
mkdir -p /export /mnt/a /mnt/b /run/rpc_pipefs
dmsetup create export --noudevsync --table "0 $(blockdev --getsz /dev/vdb) linear /dev/vdb 0"
mount /dev/dm-0 /export
mount -t nfsd nfsd /proc/fs/nfsd
hostname lab
echo '127.0.0.1 lab localhost' >/etc/hosts
ip link set lo up

ip link add wire type bridge
ip addr add 192.0.2.1/24 dev wire
ip addr add 2001:db8::1/64 dev wire nodad
ip link set wire up
host=11
for client in a b; do
	ip netns add $client
	ip netns add switch-$client
	ip link add to-$client type veth peer name north netns switch-$client
	ip -n switch-$client link add south type veth peer name eth0 netns $client
	ip -n switch-$client link add switch type bridge
	for port in north south; do ip -n switch-$client link set dev $port master switch up; done
	ip -n switch-$client link set switch up
	ip link set to-$client master wire up
	ip -n $client addr add 192.0.2.$host/24 dev eth0
	ip -n $client addr add 2001:db8::$host/64 dev eth0 nodad
	ip -n $client link set eth0 up
	ip -n $client link set lo up
	host=$((host + 1))
done

# Each host gets its own /run, so that its lock manager registers with its own rpcbind.
daemons='mount -t tmpfs tmpfs /run; mkdir -p /run/rpcbind /run/nsm/sm{,.bak}; rpcbind; rpc.statd -L -P /run/nsm'
unshare -m bash -c "$daemons"
for client in a b; do ip netns exec $client bash -c "$daemons"; done
rpc.mountd
# shellcheck source=/dev/null
source /job/guest/steps.sh
start_server

for scenario in /job/scenarios/*.sh; do
	(
		trap 'cd /; finish "$(basename "$scenario" .sh)"' EXIT
		# shellcheck source=/dev/null
		cd /tmp && source "$scenario"
	)
done
