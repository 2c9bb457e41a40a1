"""The LSTM tutorial's network in Keras, on a Pace text set."""

import csv
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

WINDOW = 10
BATCH = 32

# A letter's or a digit's key code is that of its capital in ASCII.
KEY_CODES = {
    "backspace": 8, "enter": 13, "shift": 16, "ctrl": 17, "alt": 18, "caps_lock": 20,
    "space": 32, "end": 35, "left": 37, "right": 39, "down": 40, "delete": 46,
    "windows": 91, "command": 92, "semicolon": 186, "comma": 188, "dash": 189,
    "period": 190, "slash": 191, "quote": 222,
}  # fmt: skip

Windows = NDArray[np.float32]
Session = tuple[int, Windows]


@dataclass(frozen=True)
class Run:
    wall_seconds: float
    cpu_seconds: float
    steps: int
    session_error: float
    window_error: float


def windows_of(rows: list[dict[str, str]]) -> Windows:
    events = []
    for row in rows:
        code = KEY_CODES.get(row["keyname"]) or ord(row["keyname"].upper())
        events += [
            (1, code, float(row["timepress"])),
            (0, code, float(row["timerelease"])),
        ]
    triples = np.array(sorted(events, key=lambda event: event[2]), dtype=np.float32)
    triples[:, 2] = np.diff(triples[:, 2], prepend=triples[0, 2])
    return triples[: len(triples) // WINDOW * WINDOW].reshape(-1, WINDOW, 3)


def split(path: Path) -> tuple[list[Session], list[Session]]:
    """As in ksd-lab, the last third of each person's sessions is held out."""
    people: dict[str, dict[str, list[dict[str, str]]]] = defaultdict(dict)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            people[row["user"]].setdefault(row["session"], []).append(row)
    training, held_out = [], []
    for typist, own in enumerate(people.values()):
        sessions = [(typist, windows_of(rows)) for rows in own.values()]
        later = max(1, len(sessions) // 3)
        training += sessions[:-later]
        held_out += sessions[-later:]
    return training, held_out


def train_and_test(path: Path, epochs: int) -> Run:
    """Only the call of `fit` is timed."""
    training, held_out = split(path)
    inputs = np.concatenate([windows for _, windows in training])
    labels = np.concatenate([np.full(len(w), typist) for typist, w in training])
    mean = np.array([0, 0, inputs[..., 2].mean()], dtype=np.float32)
    deviation = np.array([1, 1, inputs[..., 2].std()], dtype=np.float32)

    keras.utils.set_random_seed(1)
    layers = [keras.Input((WINDOW, 3)), keras.layers.LSTM(32)]
    layers += [keras.layers.Dense(units, activation="relu") for units in (128, 32)]
    model = keras.Sequential([*layers, keras.layers.Dense(int(labels.max()) + 1)])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(optimizer="adam", loss=loss, metrics=["accuracy"])
    wall, cpu = time.perf_counter(), time.process_time()
    model.fit((inputs - mean) / deviation, labels, BATCH, epochs, verbose=0)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    wrong_sessions, wrong_windows = [], []
    for typist, windows in held_out:
        logits = model.predict_on_batch((windows - mean) / deviation)
        votes = logits.argmax(axis=1)
        counts = np.bincount(votes, minlength=logits.shape[1])
        winner = np.lexsort((logits.sum(axis=0), counts))[-1]
        wrong_sessions.append(winner != typist)
        wrong_windows += list(votes != typist)
    steps = int(model.optimizer.iterations.numpy())
    return Run(
        wall, cpu, steps, float(np.mean(wrong_sessions)), float(np.mean(wrong_windows))
    )
