"""Times one score of ksd's verifier beside PyPI's keystrokeauth and pohmm.

All three get the first subject of the CMU file: 11 keys, 50 typings of history, and
the rest as probes. Each is fitted beforehand, and then takes a probe from its raw
times to a score. Exits with 1 unless ksd is at least twice as fast as the faster peer,
even when its own fitting is counted.
"""

import argparse
import csv
import itertools
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import keystrokeAuth
import numpy as np
from numpy.typing import NDArray
from pohmm import Pohmm

HISTORY = 50
ROUNDS = 15
ROUND_SECONDS = 0.02
NEEDED_FACTOR = 2.0


@dataclass(frozen=True)
class Typing:
    """Times are in milliseconds."""

    keys: list[str]
    presses: list[float]
    releases: list[float]


Scorer = Callable[[Typing], object]


def read_first_subject(path: Path) -> list[Typing]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return [to_typing(row) for row in rows if row["subject"] == rows[0]["subject"]]


def to_typing(row: dict[str, str]) -> Typing:
    def columns(prefix: str) -> dict[str, float]:
        return {
            name.removeprefix(prefix): 1000 * float(seconds)
            for name, seconds in row.items()
            if name.startswith(prefix)
        }

    holds = columns("H.")
    presses = list(itertools.accumulate(columns("DD.").values(), initial=0.0))
    releases = [at + hold for at, hold in zip(presses, holds.values(), strict=True)]
    return Typing(list(holds), presses, releases)


def fit_keystrokeauth(history: Sequence[Typing]) -> Scorer:
    def features(typing: Typing) -> object:
        strokes = zip(typing.keys, typing.presses, typing.releases, strict=True)
        events = [
            {"key": key, "press_time": down, "release_time": up, "press_order": order}
            for order, (key, down, up) in enumerate(strokes)
        ]
        return keystrokeAuth.extract_features(events)["features"]

    profile = [features(typing) for typing in history]
    # Left to itself it works the threshold out anew at every call, which is far slower.
    _, _, threshold = keystrokeAuth.verify_user(profile, profile[0])
    return lambda probe: keystrokeAuth.verify_user(profile, features(probe), threshold)


def fit_pohmm(history: Sequence[Typing]) -> Scorer:
    def observations(typing: Typing) -> NDArray[np.float64]:
        presses = np.array(typing.presses)
        latencies = np.diff(presses)
        # The first key has no latency, and a log-normal takes no zero.
        latencies = np.concatenate([[np.median(latencies)], latencies])
        return np.column_stack([latencies, np.array(typing.releases) - presses])

    model = Pohmm(emissions=["lognormal", "lognormal"], smoothing="freq", thresh=1e-2)
    model.fit([observations(t) for t in history], [t.keys for t in history])
    return lambda probe: model.score(observations(probe), probe.keys)


def fastest_micros(score: Scorer, probes: Sequence[Typing]) -> float:
    """The mean over the fastest round, as `ksd-lab speed` takes it."""

    def one_round() -> float:
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
            score(probes[calls % len(probes)])
            calls += 1
        return 1e6 * elapsed / calls

    return min(one_round() for _ in range(ROUNDS))


def time_ksd(lab: Path, data: Path) -> dict[str, float]:
    command = [str(lab), "speed", str(data), "--history", str(HISTORY), "--json"]
    finished = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    timings: dict[str, float] = json.loads(finished.stdout)
    return timings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path, help="a release build of ksd-lab")
    parser.add_argument("data", type=Path, help="DSL-StrongPasswordData.csv")
    arguments = parser.parse_args()

    ksd = time_ksd(arguments.lab.resolve(), arguments.data)
    typings = read_first_subject(arguments.data)
    history, probes = typings[:HISTORY], typings[HISTORY:]
    peers = {
        "keystrokeauth": fastest_micros(fit_keystrokeauth(history), probes),
        "pohmm": fastest_micros(fit_pohmm(history), probes),
    }
    faster = min(peers.values())
    ours = {"ksd": ksd["score_us"], "ksd, fitting too": ksd["fit_and_score_us"]}
    for name, micros in peers.items():
        print(f"{name:17}{micros:8.1f} µs")
    for name, micros in ours.items():
        print(f"{name:17}{micros:8.1f} µs  {faster / micros:.1f} times the faster peer")
    return 0 if faster / max(ours.values()) >= NEEDED_FACTOR else 1


if __name__ == "__main__":
    sys.exit(main())
