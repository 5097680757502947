"""The results of questions about nets, as text for a person."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import isfinite
from typing import TYPE_CHECKING

from cprm.prose import counted, some
from cprm.show.text import aligned

if TYPE_CHECKING:
    from cprm.xschema.simulation.results import Simulation, Waits
    from cprm.xschema.solving import Distribution, Reach
    from cprm.xschema.verification import StateSpace

_SHOWN = 40


def state_space(space: "StateSpace") -> str:
    kinds = f" ({space.tangible:,} tangible, {space.vanishing:,} vanishing)" if space.vanishing else ""
    lines = [f"States: {space.states:,}{kinds}", f"Edges: {space.edges:,}", f"Deadlocks: {space.deadlocks:,}"]
    if space.deadlock_witness is not None:
        lines.append(f"Shortest way to one: {some(space.deadlock_witness, _SHOWN) or 'the net starts in it'}")
    lines.append(f"Dead transitions: {some(space.dead_transitions, _SHOWN) or 'none'}")
    lines.append(f"Most tokens in a marking: {space.max_tokens:,}")
    fullest = sorted(space.bounds, key=space.bounds.__getitem__, reverse=True)
    for bound, places in groupby(fullest, space.bounds.get):
        lines.append(f"At most {bound:,} in: {some(list(places), _SHOWN)}")
    return "\n".join(lines)


def witness(firings: Sequence[str] | None) -> str:
    if firings is None:
        return "Not reachable."
    if not firings:
        return "Reachable: it holds at the start."
    return "\n".join([f"Reachable in {counted(len(firings), 'firing')}:", *firings])


def reach(result: "Reach") -> str:
    def figure(name: str, value: float) -> str:
        ends = result.intervals.get(name) if result.intervals else None
        return f"{value:.6g}" + (f" (95% interval {ends[0]:.6g} to {ends[1]:.6g})" if ends else "")

    lines = [f"Probability: {figure('probability', result.probability)}"]
    if (time := result.mean_time) is not None:
        lines.append(
            f"Mean time: {figure('mean_time', time) if isfinite(time) else 'infinite, as it may never come'}"
        )
    return "\n".join([*lines, _how(result)])


def measures(result: "Distribution | Simulation", asked: Mapping[str, float]) -> str:
    """`asked` holds the means of further expressions."""
    transitions = {"throughput": result.throughput, "fires next": getattr(result, "next_firing", None)}
    blocks = [
        _table("place", {"mean tokens": result.mean_tokens}),
        _table("transition", {title: column for title, column in transitions.items() if column}),
        _table("measure", {"mean": asked}),
        _waits(getattr(result, "waiting", {})),
        _how(result),
    ]
    return "\n\n".join(filter(None, blocks))


def _how(result: "Distribution | Simulation | Reach") -> str:
    facts = vars(result)
    if result.exact:
        states = f" over {facts['states']:,} tangible markings" if "states" in facts else ""
        classes = f" and {count:,} closed classes" if (count := facts.get("closed_classes") or 0) > 1 else ""
        return f"Exact, by {result.method}{states}{classes}; residual {facts['residual']:.0e}."
    if "runs" not in facts:
        return f"Approximate, by {result.method}."
    warm_up, until = facts["warm_up"], facts["until"]
    span = f"from time {warm_up:g} to {until:g}" if warm_up < until else f"at time {until:g}"
    intervals = f"{facts['level']:.0%} intervals" if facts["runs"] > 1 else "one run gives no intervals"
    return (
        f"Approximate, by {result.method}: {facts['runs']:,} runs {span}, seed {facts['seed']}; {intervals}."
    )


def _waits(waiting: Mapping[str, "Waits"]) -> str:
    columns: dict[str, Mapping[str, float]] = {
        "tokens": {place: waits.count for place, waits in waiting.items()},
        "mean": {place: waits.mean for place, waits in waiting.items()},
    }
    for share in (0.5, 0.9, 0.99):
        columns[f"{share:.0%}"] = {place: waits.quantile(share) for place, waits in waiting.items()}
    return _table("wait in", columns)


def _table(title: str, columns: Mapping[str, Mapping[str, float]]) -> str:
    names = list(next(iter(columns.values()), ()))
    if not names:
        return ""
    rows = [
        [title, *columns],
        *([name, *(_number(each[name]) for each in columns.values())] for name in names),
    ]
    return "\n".join(aligned(rows))


def _number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    error = getattr(value, "error", float("inf"))
    return (f"{value:.6g}" if isfinite(value) else "-") + (f" ± {error:.2g}" if isfinite(error) else "")
