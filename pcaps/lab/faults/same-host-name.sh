# Two NFSv4.1 clients have one host name, so each mount destroys the other's state.
serve async
capture_both
attach a vers=4.1
exec 7>/mnt/a/a.log
attach b vers=4.1
for n in {1..6}; do timeout -s KILL 4 sh -c "echo a >/mnt/a/a$n"; timeout -s KILL 4 sh -c "echo b >/mnt/b/b$n"; done
exec 7>&-
