"""Measures that several sections share."""

import os
import sys

import numpy as np


def f1(right, found, wanted):
    return 2 * right / (found + wanted) if found + wanted else 1.0


def f1_cells(right, found, wanted):
    """For a row: the F1, and its precision and recall as text."""
    return f1(right, found, wanted), f"precision {right / found:.3f}, recall {right / wanted:.3f}"


def calibration_error(probabilities, outcomes):
    bins = np.minimum(np.array(probabilities) * 10, 9).astype(int)
    return np.abs(np.bincount(bins, np.subtract(probabilities, outcomes))).sum() / len(bins)


def likeliest(distribution):
    return max(distribution, key=distribution.get)


def show_miss(tuned_on, *lines):
    if tuned_on and os.environ.get("MISSES"):
        print(*lines, sep="\n    ", file=sys.stderr)
