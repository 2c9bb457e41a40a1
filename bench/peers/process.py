"""Runs a command, and says what it cost."""

import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Finished:
    output: bytes
    wall_seconds: float
    cpu_seconds: float
    # Never less than this Python's own size, which Linux hands down to the command.
    peak_megabytes: float


def run(command: Sequence[object]) -> Finished:
    start = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{output.decode()}")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return Finished(output, wall, cpu, usage.ru_maxrss * 1024 / 1e6)


def fastest(command: Sequence[object], runs: int = 5) -> Finished:
    return min((run(command) for _ in range(runs)), key=lambda one: one.wall_seconds)
