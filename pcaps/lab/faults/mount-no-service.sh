# nfsd is not running, so an NFSv4.2 mount is refused by TCP.
serve async
rpc.nfsd 0
undo() { start_server; sleep 11; }
capture_both
attach a vers=4.2,retry=0
