# Three NFSv4.0 mounts fail: a wrong path, an unprivileged port, and an export that wants Kerberos.
serve async,secure
mkdir -p /export/vol00 && exportfs -i -o rw,no_subtree_check,sec=krb5 "*:/export/vol00"
capture_both
share=/export/missing attach a vers=4.0,retry=0
attach a vers=4.0,noresvport,retry=0
share=/export/vol00 attach a vers=4.0,sec=sys,retry=0
