"""The outlook for a company."""

import tempfile
from collections import defaultdict

import numpy as np

import cprm
from benchmarks.accuracy.scoring import calibration_error
from benchmarks.measuring import DATA, HERE
from benchmarks.rows import at_least, at_most
from cprm.formats import outlooks
from scripts import build_outlook


def score(labels, table, change=str):
    """The accuracy and the calibration error."""
    readings = cprm.read_many((change(each.text) for each in labels), knowledge=table)
    views = [reading.about(each.about or None) for each, reading in zip(labels, readings, strict=True)]
    said = [max(view.outlook.items(), key=lambda each: each[1]) if view else (None, 1 / 3) for view in views]
    right = [value == each.outlook for (value, _), each in zip(said, labels, strict=True)]
    return np.mean(right), calibration_error([share for _, share in said], right)


def outlook():
    """The word evidence is built without a fifth of SEntFiN's headlines, and `about(entity).outlook` is
    scored on that fifth; the bundled table is learned from all five. An entity that is not found counts as an
    error. Calibration is that of the likeliest value. The first row's standard error is 0.008. The sentences
    of company news, `benchmarks/company_news/unseen.csv`, were never tuned on, but one language model wrote
    both them and the training sentences, so expect less of real press releases."""
    headlines, given = build_outlook.headlines(DATA, held_back=True), defaultdict(set)
    for each in headlines:
        given[each.text].add(each.outlook)
    with tempfile.TemporaryDirectory() as folder:
        build_outlook.main(DATA, table := f"{folder}/outlook.arrays")
        for name, labels, change, targets in (
            ("SEntFiN", headlines, str, (0.85, 0.05)),
            (
                "Its headlines whose entities differ",
                [h for h in headlines if len(given[h.text]) > 1],
                str,
                (),
            ),
            ("SEntFiN in title case", headlines, str.title, ()),
            ("SEntFiN in capitals", headlines, str.upper, ()),
            ("Company news", list(outlooks.read(HERE / "company_news/unseen.csv")), str, (0.75,)),
        ):
            accuracy, error = score(labels, table, change)
            yield at_least(f"{name}: accuracy on {len(labels):,} labels", accuracy, *targets[:1])
            yield at_most("Calibration error", error, *targets[1:])


PARTS = (outlook,)
