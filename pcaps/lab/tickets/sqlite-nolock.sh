# SQLite commits 40 rows one by one on NFSv3, with a rollback journal, across a 2 ms round trip.
slow_disk 2
serve sync
impair delay 1ms
attach a vers=3,nolock
capture_both
(echo 'create table log(line);' && seq -f 'insert into log values(%g);' 40) | sqlite3 /mnt/a/app.db
