# The steps that a scenario is written in.
tracing=/sys/kernel/tracing

start_server() { rpc.nfsd --grace-time 10 --lease-time 10 8; }

# serve OPTIONS: exports an empty directory, $share, for example `serve async`.
serve() {
	share=/export/vol$((RANDOM % 90 + 10))
	mkdir -p "$share"
	exportfs -i -o "rw,insecure,no_root_squash,no_subtree_check,$1" "*:$share"
}

# attach CLIENT OPTIONS [SERVER]: mounts $share at /mnt/CLIENT. CLIENT is a or b.
attach() { nsenter --net="/run/netns/$1" mount -t nfs -o "$2" "${3:-192.0.2.1}:$share" "/mnt/$1"; }

# work PROGRAM ARGUMENT...: runs one of the Python programs beside this file.
work() { python3 "/job/guest/$1.py" "${@:2}"; }

# start_kerberos: makes a realm and starts its daemons, once a boot.
start_kerberos() {
	[[ -e /etc/krb5.keytab ]] && return
	cat >/etc/krb5.conf <<-'CONF'
		[libdefaults]
		default_realm = LAB.TEST
		dns_canonicalize_hostname = false
		rdns = false
		[realms]
		LAB.TEST = {
		kdc = 127.0.0.1
		}
	CONF
	kdb5_util create -s -P throwaway
	kadmin.local addprinc -randkey nfs/lab
	kadmin.local ktadd nfs/lab
	krb5kdc
	modprobe rpcsec_gss_krb5
	mount -t rpc_pipefs rpc_pipefs /run/rpc_pipefs
	rpc.svcgssd -f -v &
	rpc.gssd -f -v -p /run/rpc_pipefs &
	sleep 2
}

# offload on|off: off gives 1500-byte frames, as a mirror port sees; on gives a host's large ones.
offload() {
	for device in wire to-a to-b; do ethtool -K $device tso "$1" gso "$1"; done
	for client in a b; do
		ip netns exec $client ethtool -K eth0 tso "$1" gso "$1"
		for port in north south; do ip netns exec switch-$client ethtool -K $port tso "$1" gso "$1"; done
	done
}

# impair NETEM_OPTIONS: applies netem to what client a sends and receives.
impair() {
	for port in north south; do tc -n switch-a qdisc replace dev $port root netem limit 100000 "$@"; done
}

# slow_disk WRITE_MILLISECONDS [READ_MILLISECONDS]: each request to the server's disk takes so much longer.
slow_disk() {
	dmsetup reload export --table "0 $(blockdev --getsz /dev/vdb) delay /dev/vdb 0 ${2:-0} /dev/vdb 0 $1"
	dmsetup resume export --noudevsync
}

# readahead CLIENT KIB: sets the mount's read-ahead.
readahead() { echo "$2" >"/sys/class/bdi/$(mountpoint -d "/mnt/$1")/read_ahead_kb"; }

# filler FILE BYTES: writes generated text.
filler() { yes generated filler | head -c "$2" >"$1"; }

# capture_both: as capture, but on client a. The server's view of the same time is saved beside it.
capture_both() {
	tcpdump -n -Z root -B 262144 -w /tmp/server.pcap -i wire 2>/tmp/server.log &
	echo $! >/tmp/server.pid
	until grep -qs listening /tmp/server.log; do sleep 0.2; done
	vantage="nsenter --net=/run/netns/a" capture -i eth0
}

# capture [TCPDUMP_OPTIONS]: starts the capture and the kernel trace that labels it.
capture() {
	echo 200000 >$tracing/buffer_size_kb
	echo tai >$tracing/trace_clock
	echo 4096 >$tracing/saved_cmdlines_size
	echo >$tracing/trace
	for event in sys_enter sys_exit; do
		echo 'comm != "tcpdump"' >$tracing/events/raw_syscalls/$event/filter
	done
	echo raw_syscalls:sys_enter raw_syscalls:sys_exit sunrpc:rpc_task_begin sunrpc:rpc_request \
		sunrpc:xprt_transmit >$tracing/set_event
	(($#)) || set -- -i wire
	${vantage:-} tcpdump -n -Z root -B 262144 -w /tmp/capture.pcap "$@" 2>/tmp/tcpdump.log &
	echo $! >/tmp/tcpdump.pid
	until grep -qs listening /tmp/tcpdump.log; do sleep 0.2; done
	cat /proc/self/mountstats >/tmp/mountstats
	echo 1 >$tracing/tracing_on
}

# on_client ARGUMENT...: becomes nfssniff, on client a. Call it in a subshell or in the background.
on_client() {
	[[ -x /usr/local/bin/nfssniff ]] || cp /job/nfssniff /usr/local/bin/
	exec nsenter --net=/run/netns/a /usr/local/bin/nfssniff "$@"
}

# watch_client NAME [OPTION...]: starts `nfssniff live` on client a. Its files are /job/out/NAME.*.
watch_client() {
	watched=$1
	on_client live -w "/tmp/$watched.pcapng" -o "/tmp/$watched.json" "${@:2}" 2>"/tmp/$watched.log" &
	watcher=$!
	until grep -qs listening "/tmp/$watched.log" || ! kill -0 $watcher; do sleep 0.2; done
}

stop_watching() {
	kill -INT "$watcher"
	wait "$watcher"
	cp "/tmp/$watched".{pcapng,json,log} /job/out/
}

# share_mount NAME OPTIONS FILES: tar, du in a container's cgroup, and a logger share a mount that is older than the capture.
share_mount() {
	local container
	container=/sys/fs/cgroup/system.slice/docker-$(printf '%064x' 48879 | rev).scope
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 cgroup2 /sys/fs/cgroup
	mkdir -p "$container"
	work tree src "$3" 53 && tar cf src.tar src
	work tree "$share/old" $(($3 * 3)) 54
	attach a "$2"
	capture -i to-a
	watch_client "$1"
	(echo $BASHPID >"$container/cgroup.procs" && for _ in 1 2; do du -s /mnt/a/old && sleep 3; done) &
	local sweep=$!
	work append_log /mnt/a &
	local logger=$!
	tar xf src.tar -C /mnt/a
	wait $sweep $logger
	stop_watching
}

# finish NAME: saves what the scenario recorded and resets the lab. A scenario may define `undo` for its own settings.
finish() {
	local name=$1
	{ echo '==after'; cat /proc/self/mountstats; } >>/tmp/mountstats
	echo 0 >$tracing/tracing_on
	sleep 2
	kill -INT "$(</tmp/tcpdump.pid)"
	until grep -qs 'dropped by kernel' /tmp/tcpdump.log; do sleep 0.2; done
	if [[ -e /tmp/server.pid ]]; then
		kill -INT "$(</tmp/server.pid)"
		until grep -qs 'dropped by kernel' /tmp/server.log; do sleep 0.2; done
		cp /tmp/server.pcap "/job/raw/$name.server"
	fi
	cp /tmp/capture.pcap "/job/raw/$name.pcap"
	cp /tmp/mountstats "/job/raw/$name.mountstats"
	tail -n 3 /tmp/tcpdump.log >"/job/raw/$name.tcpdump"
	cat $tracing/trace >"/job/raw/$name.trace"
	for port in north south; do tc -n switch-a qdisc del dev $port root; done
	declare -F undo && undo
	umount /mnt/*
	exportfs -ua
	slow_disk 0
	offload on
	rm -rf /export/vol* /tmp/*
	sync
}
