"""The classic protocol on the CMU file, in vectorised NumPy and scikit-learn."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import OneClassSVM

ENROLLED = 200
IMPOSTOR_TYPINGS = 5
LEAST_VARIANCE = 1e-8
PAIRS_PER_CLASS = 2000
NEIGHBOURS = 15
REFERENCES = 10

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

# From enrolled typings and probes, each by subject, typing and feature, to scores by
# subject and probe.
Detector = Callable[[Array, Array], Array]


def evaluate(path: Path, detector: str) -> dict[str, float]:
    table = pd.read_csv(path)
    subjects = table["subject"].nunique()
    typings = table.iloc[:, 3:].to_numpy().reshape(subjects, 2 * ENROLLED, -1)
    others = np.nonzero(~np.eye(subjects, dtype=bool))[1].reshape(subjects, -1)
    impostors = typings[others, :IMPOSTOR_TYPINGS].reshape(
        subjects, -1, typings.shape[2]
    )
    probes = np.concatenate([typings[:, ENROLLED:], impostors], axis=1)
    scores = DETECTORS[detector](typings[:, :ENROLLED], probes)
    is_owner = np.broadcast_to(np.arange(probes.shape[1]) < ENROLLED, scores.shape)
    far, frr = error_rates(scores.ravel(), is_owner.ravel())
    own = [equal_error_rate(*error_rates(row, is_owner[0])) for row in scores]
    return {
        "eer_per_user": float(np.mean(own)),
        "eer_one_threshold": equal_error_rate(far, frr),
        "frr_at_far_1": float(np.interp(0.01, far, frr)),
    }


def error_rates(scores: Array, is_owner: NDArray[np.bool_]) -> tuple[Array, Array]:
    order = np.argsort(-scores)
    ends_tie = np.append(np.diff(scores[order]) != 0, True)
    owners = np.append(0, np.cumsum(is_owner[order])[ends_tie])
    impostors = np.append(0, np.cumsum(~is_owner[order])[ends_tie])
    return impostors / impostors[-1], 1 - owners / owners[-1]


def equal_error_rate(far: Array, frr: Array) -> float:
    return float(np.interp(0, far - frr, frr))


def from_mean(distance: Detector, enrolled: Array, probes: Array) -> Array:
    mean = enrolled.mean(axis=1, keepdims=True)
    return -distance(enrolled - mean, probes - mean)


def squared_norms(vectors: Array) -> Array:
    return np.asarray(np.einsum("stf,stf->st", vectors, vectors))


def manhattan(_: Array, probes: Array) -> Array:
    return np.asarray(np.abs(probes).sum(axis=2))


def euclidean(_: Array, probes: Array) -> Array:
    return squared_norms(probes)


def scaled_manhattan(enrolled: Array, probes: Array) -> Array:
    spreads = np.abs(enrolled).mean(axis=1)
    return np.asarray(np.einsum("stf,sf->st", np.abs(probes), 1 / spreads))


def outlier_count(enrolled: Array, probes: Array) -> Array:
    limits = 1.96 * enrolled.std(axis=1, ddof=1, keepdims=True)
    return np.asarray((np.abs(probes) > limits).sum(axis=2), dtype=np.float64)


def whitening(enrolled: Array) -> Array:
    covariances = enrolled.transpose(0, 2, 1) @ enrolled / (ENROLLED - 1)
    variances, axes = np.linalg.eigh(covariances)
    deviations = np.sqrt(np.where(variances > LEAST_VARIANCE, variances, np.inf))
    return np.asarray(axes / deviations[:, None, :])


def mahalanobis(enrolled: Array, probes: Array) -> Array:
    return squared_norms(probes @ whitening(enrolled))


def nearest_mahalanobis(enrolled: Array, probes: Array) -> Array:
    whiten = whitening(enrolled)
    enrolled, probes = enrolled @ whiten, probes @ whiten
    # Subject by subject, so that each table of distances stays in cache.
    each = zip(probes, -2 * enrolled, squared_norms(enrolled), strict=True)
    nearest = [(p @ e.T + norms).min(axis=1) for p, e, norms in each]
    return np.asarray(np.array(nearest) + squared_norms(probes))


def svm(enrolled: Array, probes: Array) -> Array:
    def scores(enrolled: Array, probes: Array) -> Array:
        mean, deviation = enrolled.mean(axis=0), enrolled.std(axis=0)
        machine = OneClassSVM(nu=0.5, gamma="auto").fit((enrolled - mean) / deviation)
        sums = machine.score_samples((probes - mean) / deviation)
        return np.asarray(sums / machine.offset_)

    return np.array([scores(e, p) for e, p in zip(enrolled, probes, strict=True)])


def spread_pairs(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """At even steps through each row's pairs with the rows from start to end."""
    before = np.append(0, np.cumsum(ends - starts))
    numbers = np.arange(PAIRS_PER_CLASS) * before[-1] // PAIRS_PER_CLASS
    rows = np.searchsorted(before, numbers, side="right") - 1
    return rows, starts[rows] + numbers - before[rows]


def dichotomy(enrolled: Array, probes: Array) -> Array:
    # Each subject's first typings are the others' impostors, and are not trained on.
    enrolled = enrolled[:, IMPOSTOR_TYPINGS:]
    _, each, features = enrolled.shape
    mean, deviation = enrolled.mean(axis=(0, 1)), enrolled.std(axis=(0, 1), ddof=1)
    known, asked = (
        np.clip((typings - mean) / deviation, -1, 1).astype(np.float32)
        for typings in (enrolled, probes)
    )
    points = known.reshape(-1, features)
    rows = np.arange(len(points))
    own_ends = (rows // each + 1) * each
    within = spread_pairs(rows + 1, own_ends)
    between = spread_pairs(own_ends, np.full_like(rows, len(rows)))
    differences = [np.abs(points[a] - points[b]) for a, b in (within, between)]
    classifier = KNeighborsClassifier(NEIGHBOURS, algorithm="brute")
    classifier.fit(np.concatenate(differences), np.repeat([1, 0], PAIRS_PER_CLASS))
    queries = np.abs(asked[:, :, None] - known[:, None, -REFERENCES:])
    votes = classifier.predict_proba(queries.reshape(-1, features))[:, 1]
    return np.asarray(votes.reshape(queries.shape[:3]).mean(axis=2).round(9))


DETECTORS: dict[str, Detector] = {
    "scaled-manhattan": partial(from_mean, scaled_manhattan),
    "manhattan": partial(from_mean, manhattan),
    "euclidean": partial(from_mean, euclidean),
    "outlier-count": partial(from_mean, outlier_count),
    "mahalanobis": partial(from_mean, mahalanobis),
    "nn-mahalanobis": partial(from_mean, nearest_mahalanobis),
    "svm": svm,
    "m-knn": dichotomy,
}
