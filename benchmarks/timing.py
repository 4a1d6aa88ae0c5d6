"""Timing whole processes and single calls."""

import os
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from pathlib import Path
from typing import NamedTuple

SHEETREG = str(Path(sys.executable).with_name("sheetreg"))


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    finished: bool
    code: int


def process(command, repeats=3, limit=120, cwd=None):
    """The best wall time of a command, and its peak memory. A slow one is run only once."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as output:
            # A small launcher, since a child starts with the memory peak of the process that forks it.
            launcher = [sys.executable, "-S", __file__, str(limit), *map(str, command)]
            report = subprocess.run(launcher, stdout=output, stderr=subprocess.PIPE, text=True, cwd=cwd, check=True)
            seconds, megabytes, code = map(float, report.stderr.split())
            output.seek(0)
            runs.append(Measured(seconds, megabytes, output.read(), seconds < limit, int(code)))
        if seconds > 4:
            break
    return min(runs)


def call(function, repeats=7):
    timer = timeit.Timer(function)
    number = max(1, timer.autorange()[0] // 2)
    return min(timer.repeat(repeats, number)) / number


def table(header, rows):
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def duration(seconds):
    if seconds >= 0.1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


if __name__ == "__main__":
    started = time.perf_counter()
    child = subprocess.Popen(sys.argv[2:], stderr=subprocess.DEVNULL, start_new_session=True)
    watchdog = threading.Timer(float(sys.argv[1]), os.killpg, (child.pid, 9))
    watchdog.start()
    _, status, usage = os.wait4(child.pid, 0)
    print(time.perf_counter() - started, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=sys.stderr)
    watchdog.cancel()
