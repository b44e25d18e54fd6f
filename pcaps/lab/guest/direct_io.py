"""usage: direct_io.py read|write FILE COUNT. Moves random 8 KiB pages with O_DIRECT, as a database does."""

import mmap
import os
import random
import sys

PAGE = 8192
PAGES = 2048


def main(way: str, path: str, count: int) -> None:
    fd, page, rng = os.open(path, os.O_RDWR | os.O_DIRECT), mmap.mmap(-1, PAGE), random.Random(1)
    move = os.preadv if way == "read" else os.pwritev
    for _ in range(count):
        move(fd, [page], rng.randrange(PAGES) * PAGE)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
