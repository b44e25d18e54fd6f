# nfsd is not running, so rpcbind has no port for NFS and an NFSv3 mount fails.
serve async
rpc.nfsd 0
undo() { start_server; sleep 11; }
capture_both
attach a vers=3,nolock,retry=0
