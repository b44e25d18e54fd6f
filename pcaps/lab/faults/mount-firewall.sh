# The server's firewall rejects port 2049 with ICMP, as firewalld does, so an NFSv4.2 mount fails at once.
serve async
nft add table inet wall
nft 'add chain inet wall in { type filter hook input priority 0; }'
nft 'add rule inet wall in tcp dport 2049 reject with icmpx admin-prohibited'
undo() { nft delete table inet wall; }
capture_both
attach a vers=4.2,retry=0
