# The server has NFSv4 off, and a mount that asks for 4.2 fails.
serve async
rpc.nfsd 0; rpc.nfsd -N 4 8
undo() { rpc.nfsd 0; rpc.nfsd -V 4 -V 4.0 -V 4.1 -V 4.2 --grace-time 10 --lease-time 10 8; sleep 11; }
capture_both
attach a vers=4.2,retry=0
