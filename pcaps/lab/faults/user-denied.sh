# NFSv4.2: uid 1000 may not read another's file. uid 1001 is in the file's group, but it is the 20th of its groups.
serve async
echo filler >"$share/payroll" && chown 2000:2000 "$share/payroll" && chmod 600 "$share/payroll"
echo filler >"$share/team.txt" && chown 2000:3020 "$share/team.txt" && chmod 660 "$share/team.txt"
capture_both
attach a vers=4.2
setpriv --reuid 1000 --regid 1000 --clear-groups cat /mnt/a/payroll
setpriv --reuid 1001 --regid 1001 --groups "$(seq -s, 3001 3020)" cat /mnt/a/team.txt
