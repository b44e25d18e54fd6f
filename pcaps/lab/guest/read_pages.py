"""usage: read_pages.py FILE COUNT. Reads random 8 KiB pages with O_DIRECT, as a database does."""

import mmap
import os
import random
import sys

PAGE = 8192


def main(path: str, count: int) -> None:
    fd, page, rng = os.open(path, os.O_RDONLY | os.O_DIRECT), mmap.mmap(-1, PAGE), random.Random(1)
    pages = os.fstat(fd).st_size // PAGE
    for _ in range(count):
        os.preadv(fd, [page], rng.randrange(pages) * PAGE)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
