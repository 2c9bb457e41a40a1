"""Times ksd-lab's two identifiers beside the tutorial's LSTM in Keras.

All train on the same sessions of Pace's copied text, and are tested on the same later
ones. The lab is timed as a whole process on one thread, with its reading and its test.
Keras may use every core, and only its training is timed. Exits with 1 unless the
default identifier is at least as accurate as Keras's LSTM, in half the time.
"""

import argparse
import json
import os
import sys
from pathlib import Path

import keras_lstm
import process
from keras_lstm import Run

NEEDED_FACTOR = 2.0


def run_lab(lab: Path, data: Path, *options: object) -> Run:
    command = ["env", "RAYON_NUM_THREADS=1", lab, "identify", "evaluate", data]
    finished = process.run([*command, "--json", *options])
    outcome = json.loads(finished.output.splitlines()[-1])
    return Run(
        finished.wall_seconds,
        finished.cpu_seconds,
        outcome["steps"],
        outcome["misnamed_sessions"] / outcome["sessions"],
        outcome["misnamed_windows"] / outcome["windows"],
    )


def print_table(runs: dict[str, Run]) -> None:
    print(
        f"{'':20}{'wall s':>8}{'CPU s':>8}{'ms a step':>11}{'CPU ms':>8}"
        "  misnamed sessions, windows"
    )
    for name, run in runs.items():
        seconds = [run.wall_seconds, run.cpu_seconds]
        wall, cpu = (
            f"{1000 * s / run.steps:.2f}" if run.steps else "" for s in seconds
        )
        print(
            f"{name:20}{run.wall_seconds:8.2f}{run.cpu_seconds:8.2f}{wall:>11}{cpu:>8}"
            f"{run.session_error:18.1%}{run.window_error:10.1%}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path, help="a release build of ksd-lab")
    parser.add_argument("data", type=Path, help="pace-fixed-text.csv")
    parser.add_argument("--epochs", type=int, default=100, help="the tutorial has 250")
    arguments = parser.parse_args()
    lab, data, epochs = arguments.lab.resolve(), arguments.data, arguments.epochs

    default = run_lab(lab, data)
    lstm = run_lab(lab, data, "--method", "lstm", "--epochs", epochs)
    peer = keras_lstm.train_and_test(data, epochs)
    print(f"Identifying, {epochs} epochs for each LSTM, {os.cpu_count()} cores")
    print_table({"Keras LSTM": peer, "ksd-lab LSTM": lstm, "ksd-lab default": default})
    wall = peer.wall_seconds / default.wall_seconds
    cpu = peer.cpu_seconds / default.cpu_seconds
    print(
        f"The default is {wall:.0f} times as fast as Keras, and {cpu:.0f} times by CPU."
    )
    is_accurate = default.session_error <= peer.session_error
    return 0 if is_accurate and min(wall, cpu) >= NEEDED_FACTOR else 1


if __name__ == "__main__":
    sys.exit(main())
