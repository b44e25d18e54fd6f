"""usage: append_log.py DIR

Writes three files, each flushed in its own way: by fsync, by O_SYNC, and by the kernel's writeback.
"""

import os
import sys
import time

RECORD = b"generated filler\n" * 30


def create(name: str, flags: int = 0) -> int:
    return os.open(os.path.join(sys.argv[1], name), os.O_WRONLY | os.O_CREAT | flags)


audit, journal, lazy = create("audit.log"), create("journal", os.O_SYNC), create("lazy.log")
for turn in range(20):
    os.write(audit, RECORD)
    os.fsync(audit)
    if turn % 4 == 0:
        os.write(journal, RECORD)
    time.sleep(0.05)
os.write(lazy, RECORD * 40)
os.sync()  # A kernel thread does the writing.
os.write(lazy, RECORD * 40)
os.close(lazy)
