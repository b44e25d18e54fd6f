# On the server one file is removed while a client writes it (data lost), one while it is read (ESTALE), and one is replaced between opens (mended).
serve async
filler "$share/input.dat" 3000000; echo old >"$share/app.conf"
capture_both
attach a vers=3,nolock
cat /mnt/a/app.conf; echo new >"$share/tmp"; mv "$share/tmp" "$share/app.conf"; sleep 3; cat /mnt/a/app.conf
exec 7>/mnt/a/result.log 8</mnt/a/input.dat
rm "$share/result.log" "$share/input.dat"; sleep 3
yes filler | head -c 50000 >&7
cat <&8 >/dev/null
exec 7>&- 8<&-
