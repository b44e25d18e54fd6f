# NFSv3: uid 1001 is in the group of a file and a directory, but it is the 20th of its groups. It cannot read or create.
serve async
echo filler >"$share/team.txt" && chown 2000:3020 "$share/team.txt" && chmod 660 "$share/team.txt"
mkdir -m 775 "$share/team" && chown 2000:3020 "$share/team"
capture_both
attach a vers=3,nolock
setpriv --reuid 1001 --regid 1001 --groups "$(seq -s, 3001 3020)" sh -c 'cat /mnt/a/team.txt; touch /mnt/a/team/new'
