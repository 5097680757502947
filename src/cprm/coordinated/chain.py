"""A net on the step clock, as a Markov chain over its tangible markings."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cprm import limits
from cprm.inference.graph import Floats, Integers
from cprm.xschema.step import Marking, StepClock

Parameters = Mapping[str, float]


class Walk(NamedTuple):
    """Each entry leads from one of `markings`, or at the first tick from -1, to another."""

    markings: list[Marking]
    starts: Integers
    ends: Integers
    probabilities: Floats


def walk(
    clock: StepClock,
    check: Callable[[int, int], None],
    parameters: Parameters | None = None,
    settings: Sequence[Mapping[int, int]] = ({},),
    emptied: Collection[int] = (),
) -> Walk:
    """Every tick that a net can take. `check` is told how many markings and entries there are so far.

    Between two ticks the columns in `emptied` are cleared, and then those of any one of `settings` are set.
    """
    numbers: dict[Marking, int] = {}
    queue: dict[Marking, None] = {}
    entries: list[tuple[int, int, float]] = []
    origins: list[Marking | None] = [None]
    for origin in origins:
        start = -1 if origin is None else numbers.setdefault(origin, len(numbers))
        run, marking = (clock.settle, clock.declared(parameters)) if origin is None else (clock.step, origin)
        for setting in settings:
            for end, probability in run(
                [setting.get(*each) for each in enumerate(marking)], parameters
            ).items():
                entries.append((start, numbers.setdefault(end, len(numbers)), probability))
                following = tuple(0 if at in emptied else tokens for at, tokens in enumerate(end))
                if following not in queue:
                    queue[following] = None
                    origins.append(following)
        check(len(queue), len(entries))
    starts, ends, probabilities = map(np.array, zip(*entries, strict=True))
    return Walk(list(numbers), starts, ends, probabilities)


class Chain:
    """Every marking that a net can reach from its declared one, under one setting of its parameters.

    It serves the reader's schemas, which are so small that dense algebra is quicker than loading the kernels
    of `inference.markov`.
    """

    def __init__(self, clock: StepClock, parameters: Parameters) -> None:
        self.markings, starts, ends, probabilities = walk(clock, _check, parameters)
        table = np.zeros((len(self.markings) + 1, len(self.markings)))
        table[starts, ends] = probabilities
        self.initial, self.matrix = table[-1], table[:-1]

    def first_passage(self, holds: Callable[[Marking], object]) -> dict[Marking, float]:
        """P(the first marking to meet a condition is this one | some marking does). Empty if none can."""
        target = np.array([bool(holds(marking)) for marking in self.markings])
        leads = target
        while (wider := leads | (self.matrix @ leads > 0)).sum() > leads.sum():
            leads = wider
        way = np.flatnonzero(leads & ~target)
        visits = np.linalg.solve(np.eye(len(way)) - self.matrix[way][:, way].T, self.initial[way])
        arrivals = (self.initial + visits @ self.matrix[way]) * target
        return {self.markings[at]: arrivals[at] / arrivals.sum() for at in np.flatnonzero(arrivals > 1e-14)}


def step_table(
    clock: StepClock, markings: Sequence[Marking], settings: Sequence[Parameters]
) -> tuple[list[Marking], Floats]:
    """The markings one tick later, and P[setting, marking, later marking]."""
    rows = [clock.step(marking, parameters) for parameters in settings for marking in markings]
    later = list(dict.fromkeys(marking for row in rows for marking in row))
    _check(len(later))
    table = np.array([[row.get(marking, 0.0) for marking in later] for row in rows])
    return later, table.reshape(len(settings), len(markings), len(later))


def _check(markings: int, _entries: int = 0) -> None:
    limits.check(
        "markings of a schema", markings, limits.SCHEMA_MARKINGS, "Bound its places, or drop a link."
    )
