# A job that only makes system calls, timed in turns with and without nfssniff live. Each line has both times.
serve async
attach a vers=3,nolock
printf '#include <unistd.h>\nint main(void) { for (int i = 0; i < 1000000; i++) getppid(); }\n' | gcc -O -x c -o spin -
spin() {
	local start=${EPOCHREALTIME/./}
	./spin
	echo $((${EPOCHREALTIME/./} - start))
}
for _ in {1..41}; do
	alone=$(spin)
	watch_client overhead
	mktemp -p /mnt/a && sleep 1
	echo "$alone $(spin)" >>/job/out/overhead.microseconds
	stop_watching
done
capture # It comes last, since the trace that labels it slows every system call.
