"""usage: compute.py FILE... Reads each file, and then keeps the processor busy for a second."""

import sys
import time
from pathlib import Path


def main(paths: list[str]) -> None:
    for path in paths:
        Path(path).read_bytes()
        end = time.monotonic() + 1
        while time.monotonic() < end:
            pass


if __name__ == "__main__":
    main(sys.argv[1:])
