"""Answers about action theories as aligned text."""

from collections.abc import Iterator

from cprm.coordinated.actions.results import BestCourse, Course, Entailment, Projection
from cprm.coordinated.results import Track
from cprm.show.text import aligned, power


def show(result: Projection | Course | Entailment, *, history: bool = False) -> str:
    """With `history`, a projection has a column for each step."""
    return "".join(f"{line}\n" for line in _lines(result, history))


def _lines(result: Projection | Course | Entailment, history: bool) -> Iterator[str]:
    if isinstance(result, Projection):
        track = result.history
        header = [["", "", "initially", *result.actions]] if history else []
        yield from aligned([*header, *_marginals(track, slice(None) if history else slice(-1, None))])
        if result.executable < 1 - 1e-12:
            yield f"This assumes that the actions can be done, which has probability {result.executable:.6g}."
    elif isinstance(result, Course):
        rows = [[name, *(state[name] for state in result.states)] for name in result.states[0]]
        yield from aligned([["", "initially", *result.actions], *rows])
        if isinstance(result, BestCourse):
            yield f"P(this, evidence) = {power(result.log_probability)}"
    elif result.counterexample is None:
        yield f"Entailed: {result.proposition}."
    else:
        yield f"Not entailed: {result.proposition}. Its probability is {result.probability:.6g}."
        yield f"In this counterexample, {result.reason}:"
        yield from _lines(result.counterexample, history)


def _marginals(track: Track, steps: slice) -> Iterator[list[str]]:
    for name in track.names:
        for position, (value, chances) in enumerate(track.series(name, steps).items()):
            yield ["" if position else name, str(value), *(f"{each:.6g}" for each in chances.tolist())]
