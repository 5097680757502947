"""Beliefs over time as tables."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cprm.coordinated.engine import Value
from cprm.coordinated.gaussians import MOMENTS
from cprm.coordinated.results import Beliefs, Chance, Track, Trajectories, Trajectory
from cprm.errors import Error, unknown
from cprm.networks.results import Result
from cprm.show.text import aligned


def show(result: Track | Beliefs | Trajectory | Trajectories | Chance, names: Sequence[str] = ()) -> str:
    """`names` are the variables to show; all, if there are none."""
    if isinstance(result, Chance):
        said = result.to_dict()
        lines = [f"P({said['condition']} within {said['horizon']} ticks) = {result.probability:.6g}"]
    elif isinstance(result, Beliefs):
        rows = [(name, _spread(result[name])) for name in names or result]
        lines = [f"Tick {result.tick}", *aligned(rows), f"log P(observations) = {result.log_evidence:.6f}"]
    elif isinstance(result, Track):
        chosen = names or result.names
        columns = [
            ("tick", *range(len(result))),
            *((name, *_likeliest(result.series(name))) for name in chosen),
        ]
        lines = [
            *_upright(list(zip(*columns, strict=True))),
            f"log P(observations) = {result.log_evidence:.6f}",
        ]
    else:
        lines = _upright(Columns(result, names).to_rows())
        if isinstance(result, Trajectory):
            lines.append(f"log P(this trajectory, observations) = {result.log_probability:.6f}")
    return "\n".join([*lines, *caveat(result)])


def line(beliefs: Beliefs, names: Sequence[str]) -> str:
    """One tick of a stream."""
    return "  ".join(
        [f"tick {beliefs.tick}", *(f"{name}={_best(beliefs[name])}" for name in names or beliefs)]
    )


def caveat(result: Result) -> list[str]:
    figures = ", ".join(
        f"{name.replace('_', ' ')} {value:{',.0f' if value >= 100 else '.3g'}}"
        for name, value in result.diagnostics.items()
    )
    return [] if result.exact else [f"Approximate, by {result.method}{': ' * bool(figures)}{figures}."]


def _best(marginal: Mapping[Value, float]) -> str:
    if tuple(marginal) == MOMENTS:
        return _spread(marginal)
    value = max(marginal, key=marginal.__getitem__)
    return f"{value} ({marginal[value]:.2f})"


def _likeliest(series: Mapping[Value, np.ndarray]) -> list[str]:
    """`_best` of each tick."""
    return [
        _best(dict(zip(series, each, strict=True))) for each in np.transpose(list(series.values())).tolist()
    ]


class Columns(NamedTuple):
    """A result's table with only some variables' columns, beside those that tell the run and the tick."""

    result: Result
    names: Sequence[str]

    def to_rows(self) -> list[tuple[Any, ...]]:
        if not hasattr(self.result, "to_rows"):
            raise Error("this answer is no table", "Use --json.")
        rows, names = self.result.to_rows(), self.names
        variables = [heading if heading in names else heading.partition("=")[0] for heading in rows[0]]
        for name in set(names).difference(variables):
            raise unknown("variable", name, variables)
        kept = [at for at, name in enumerate(variables) if not names or name in (*names, "run", "tick")]
        return [tuple(row[at] for at in kept) for row in rows]


def _spread(marginal: Mapping[Value, float]) -> str:
    if tuple(marginal) == MOMENTS:
        return "{:.4g} (sd {:.3g})".format(*marginal.values())
    return ", ".join(f"{value}: {p:.4f}" for value, p in marginal.items())


def _upright(rows: Sequence[Sequence[object]]) -> list[str]:
    """A table with its longer side running down the page."""
    return aligned(list(zip(*rows, strict=True)) if len(rows[0]) > len(rows) else rows)
