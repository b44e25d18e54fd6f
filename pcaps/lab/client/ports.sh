# nfssniff live with no flags, beside one with --all-ports, while a client uses MOUNT, NLM and NFSv4.0 callbacks.
serve async
for n in {1..8}; do yes generated filler | head -c 20000 >"${share:?}/state$n.db"; done
echo 0 >"$share/queue.db"
sleep 10
capture -i to-a
watch_client all-ports --all-ports
everything=${watcher:?}
watch_client followed

# An NFSv4 server tells clients apart by their host names.
for client in a b; do
	share=$share unshare --uts bash -c "$(declare -f attach); hostname $client; attach $client vers=4.0"
done
work contend /mnt/a /mnt/b
umount /mnt/a /mnt/b

attach a vers=3
attach b vers=3
timeout 20 python3 /job/guest/take_lock.py /mnt/a/queue.db &
locker=$!
timeout 20 python3 /job/guest/take_lock.py /mnt/b/queue.db
wait $locker

stop_watching
watcher=$everything watched=all-ports stop_watching
