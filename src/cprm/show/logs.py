"""Tracked cases and learned numbers as text for a person."""

from collections.abc import Iterator, Mapping

from cprm.coordinated.engine import Value
from cprm.coordinated.logs.results import Cases, Moment
from cprm.prose import counted
from cprm.show.coordinated import caveat
from cprm.xschema.learning.estimates import Fit

_LEAST = 5e-4
"""Probabilities below this are not printed."""


def show(result: Cases | Fit) -> str:
    return "".join(f"{line}\n" for line in (_cases(result) if isinstance(result, Cases) else [result]))


def _cases(cases: Cases) -> Iterator[str]:
    for name, case in cases.items():
        last = f", the last {' + '.join(case.activities)}" if case.activities else ""
        yield f"Case {name}: {counted(case.events, 'event')}{last}"
        for moment in case.history:
            done = " + ".join(moment.activities) or "seen"
            yield f"  at {_time(moment)}, {done}: {'; '.join(_beliefs(moment))}"
        yield from (f"  {line}" for line in _beliefs(case))
        yield f"  next: {_chances({**case.next, 'nothing': case.finished or 0.0}) or 'nothing'}"
    yield from (f"Case {name} does not fit: {reason}" for name, reason in cases.misfits.items())
    yield f"{counted(len(cases), 'case')}; log likelihood {cases.log_likelihood:,.3f}."
    yield from cases.notes
    yield from caveat(cases)


def _beliefs(moment: Moment) -> Iterator[str]:
    """The marked places, each with its chance if that is in doubt, and then each attribute."""
    attributes = {name: each for name, each in moment.marginals.items() if isinstance(next(iter(each)), str)}
    tokens: dict[Value, float] = {
        name if count == 1 else f"{count} in {name}": chance
        for name, each in moment.marginals.items()
        if name not in attributes
        for count, chance in each.items()
        if count
    }
    yield f"tokens: {_chances(tokens) or 'none'}"
    yield from (f"{name}: {_chances(each)}" for name, each in attributes.items())


def _chances(chances: Mapping[Value, float] | Mapping[str, float]) -> str:
    return ", ".join(f"{name}" + f" {p:.3f}" * (p < 1 - 1e-9) for name, p in chances.items() if p >= _LEAST)


def _time(moment: Moment) -> str:
    return moment.time if isinstance(moment.time, str) else f"{moment.time:.6g}"
