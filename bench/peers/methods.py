"""Times ksd-lab beside NumPy and scikit-learn, from the CMU file to its figures.

Both sides run the classic protocol. The lab is timed as a whole process, and Python
without its start-up and its imports. The lab and scikit-learn's kNN use every core, so
CPU time is shown too. Exits with 1 unless the figures agree and the lab is at least
twice as fast by the clock.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import classic

NEEDED_FACTOR = 2.0
MOST_RUNS = 15
SECONDS_PER_CONTENDER = 2.0

# Single precision and the solvers' tolerance move a few scores past one another.
SAME_FIGURE = 0.001

Figures = dict[str, float]


@dataclass(frozen=True)
class Timing:
    """In seconds, each the least of several runs."""

    wall: float
    cpu: float
    figures: Figures


def cpu_seconds() -> float:
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def fastest(run: Callable[[], Figures]) -> Timing:
    walls: list[float] = []
    cpus: list[float] = []
    while len(walls) < 3 or (
        len(walls) < MOST_RUNS and sum(walls) < SECONDS_PER_CONTENDER
    ):
        wall, cpu = time.perf_counter(), cpu_seconds()
        figures = run()
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds() - cpu)
    return Timing(min(walls), min(cpus), figures)


def run_lab(lab: Path, data: Path, detector: str) -> Figures:
    command = [str(lab), "evaluate", str(data), "--protocol", "classic", "--json"]
    command += ["--detector", detector, "--resamples", "0"]
    finished = subprocess.run(command, check=True, stdout=subprocess.PIPE)
    figures: Figures = json.loads(finished.stdout)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path, help="a release build of ksd-lab")
    parser.add_argument("data", type=Path, help="DSL-StrongPasswordData.csv")
    arguments = parser.parse_args()
    # These matrices are small, and threads only slow NumPy down on them.
    threadpool_limits(1, user_api="blas")

    print(f"{'':18}{'wall, ms':^25}{'CPU, ms':^25}{'EER per user, %':>16}")
    print(f"{'':18}" + f"{'lab':>8}{'Python':>8}{'factor':>8} " * 2, end="")
    print(f"{'lab':>8}{'Python':>8}")
    is_met = True
    for detector in classic.DETECTORS:
        lab = fastest(
            partial(run_lab, arguments.lab.resolve(), arguments.data, detector)
        )
        peer = fastest(partial(classic.evaluate, arguments.data, detector))
        row = f"{detector + ' †' * detector.endswith('knn'):18}"
        for ours, theirs in [(lab.wall, peer.wall), (lab.cpu, peer.cpu)]:
            row += f"{1e3 * ours:8.0f}{1e3 * theirs:8.0f}{theirs / ours:8.1f} "
        row += "".join(f"{100 * t.figures['eer_per_user']:8.2f}" for t in [lab, peer])
        gaps = [abs(lab.figures[name] - value) for name, value in peer.figures.items()]
        misses = ["figures differ"] * (max(gaps) > SAME_FIGURE)
        misses += ["too slow"] * (peer.wall < NEEDED_FACTOR * lab.wall)
        print(row, *misses, sep="  ", flush=True)
        is_met &= not misses
    print("† Trains on other people's typing.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
