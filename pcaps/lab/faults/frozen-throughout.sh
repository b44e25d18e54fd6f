# The capture starts 3 s after the server's file system froze, and ends before it thaws. A second writer hangs in it.
serve sync
attach a vers=3,nolock
mkdir /mnt/a/one /mnt/a/two
fsfreeze -f /export
touch /mnt/a/one/first &
first=$!
sleep 3
capture_both
sleep 2
touch /mnt/a/two/second &
second=$!
undo() { fsfreeze -u /export; wait $first $second; }
sleep 8
