"""usage: sync_load.py DIR THREADS COMMAND. Each thread writes a file with O_SYNC while a shell command runs."""

import os
import subprocess
import sys
import threading


def write(path: str, command: subprocess.Popen[bytes]) -> None:
    fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_SYNC)
    while command.poll() is None:
        os.write(fd, b"generated filler\n" * 30)


def main(directory: str, threads: int, line: str) -> None:
    command = subprocess.Popen(line, shell=True)
    for n in range(threads):
        threading.Thread(target=write, args=(f"{directory}/load{n}", command)).start()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
