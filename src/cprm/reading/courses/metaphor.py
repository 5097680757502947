"""Project a simulated schema onto the target domain, as soft evidence that depends on its marking."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from cprm.coordinated.unrolled import Unrolled
from cprm.inference.graph import Floats
from cprm.logic.expressions import Expression, names
from cprm.reading.courses.simulation import Simulation
from cprm.reading.knowledge import LEVEL, THEME, Knowledge, ObjectMap
from cprm.reading.schemas import Evidence, Map
from cprm.relational.classes import Class
from cprm.relational.tables import Table
from cprm.xschema.step import Marking

_FAINTEST = -30.0
Likelihoods = dict[str, Floats]
Bearings = tuple[tuple[str, ObjectMap, float], ...]
"""For each role that one actor has in an event: the object map of its filler, and its share."""


class Headline(NamedTuple):
    """The first attribute that an event's maps speak of, the values that they favour, and the chief map."""

    rank: int
    attribute: str
    favoured: list[int]
    map: Map
    upright: bool
    """False if aspect or an object map turned the evidence round."""


class Projection(NamedTuple):
    """The likelihoods that one event puts on an instance of one class, by attribute."""

    of: Class
    before: Likelihoods
    """[marking as told, value a tick earlier]"""
    now: Likelihoods
    """[marking as told, value]"""
    after: Likelihoods
    """[marking as told, next marking, value a tick later]"""
    step: Table
    fit: Floats
    """See `_fit`."""
    headline: Headline | None
    maps: tuple[Map, ...]
    sequels: dict[str, float]
    """For each linked schema that may start in the next tick, how likely the net makes that."""


class _Line(NamedTuple):
    rank: int
    part: str
    map: Map
    evidence: Evidence
    attribute: str
    weight: float


@lru_cache(maxsize=8192)
def project(knowledge: Knowledge, simulation: Simulation, bearings: Bearings) -> list[Projection]:
    by_class: dict[Class, list[_Line]] = {}
    for line in _lines(knowledge, simulation, bearings):
        by_class.setdefault(knowledge.class_of[line.attribute], []).append(line)
    projections = (_project(knowledge, simulation, of, lines) for of, lines in by_class.items())
    return [each for each in projections if each.before or each.now or each.after]


def _lines(knowledge: Knowledge, simulation: Simulation, bearings: Bearings) -> Iterator[_Line]:
    schema = simulation.schema
    maps = [("", each) for each in schema.maps()]
    maps += [(other, each) for other in schema.links for each in knowledge.schemas[other].maps()]
    ranks = count()
    for part, each in maps:
        for evidence in each.evidence:
            if part and evidence.stage.earlier:
                continue  # Only what is told presupposes anything.
            if part and evidence.role != THEME:
                continue  # A linked schema shares only the theme.
            if not _can_hold(simulation, evidence.condition, part):
                continue
            for role, through, share in bearings:
                attribute = through.measures if evidence.attribute == LEVEL else evidence.attribute
                if role != evidence.role or attribute is None:
                    continue
                weight = 1.0
                if through.carries is not None and evidence.attribute != LEVEL:
                    weight = through.carries.get(attribute, 0.0)
                    if "absolute" in schema.flags:
                        weight = abs(weight) or 1.0
                if weight:
                    yield _Line(next(ranks), part, each, evidence, attribute, weight * share)


def _can_hold(simulation: Simulation, condition: Expression, part: str) -> bool:
    """False if the parameters rule a condition out, so that its class need not be looked at."""
    if condition == 1.0 or part:
        return True
    fixed = all(name in simulation.schema.settings for name in names(condition))
    return not fixed or bool(simulation.values(condition, simulation.markings[:1])[0])


def _project(knowledge: Knowledge, simulation: Simulation, of: Class, lines: list[_Line]) -> Projection:
    later, step = simulation.step(of)
    markings, told = [*simulation.markings, *later], len(simulation.markings)
    started = simulation.values(knowledge.happened, simulation.markings) != 0
    earlier: dict[str, Floats] = {}
    logs: dict[str, Floats] = {}
    changes: dict[str, Floats] = {}
    own: dict[str, list[tuple[Floats, _Line, float]]] = {}
    used: dict[Map, None] = {}
    for line, powers in zip(lines, _powers(simulation, lines, markings), strict=True):
        name = line.attribute
        log = np.log([line.evidence.likelihoods.get(value, 1.0) for value in of.attributes[name].values])
        into = earlier if line.evidence.stage.earlier else logs
        into[name] = into.get(name, 0.0) + powers[:told, None] * log
        # So that nothing counts twice, the next tick adds only what is new: a linked schema, or a start.
        # What a mere start shuts out is left aside, or to be about to fall would say more than to fall.
        change = (powers[None, told:] - powers[:told, None]) * (started == bool(line.part))[:, None]
        if change.any():
            changes[name] = changes.get(name, 0.0) + change[:, :, None] * log
        if not line.part and (power := float(simulation.start @ powers[:told])):
            used[line.map] = None
            if into is logs or "background" in simulation.schema.flags:
                own.setdefault(name, []).append((power * log, line, power))
    before, now, after = (
        {k: _scaled(log) for k, log in each.items() if log.any()} for each in (earlier, logs, changes)
    )
    moves = step.values.reshape(-1, told, len(later)).mean(axis=0)
    fit = _fit(of, before, now, after, moves)
    reach = simulation.start @ moves
    sequels = {
        other: float(reach @ simulation.values(knowledge.happened, later, other))
        for other in simulation.schema.links
        if not simulation.values(knowledge.happened, simulation.markings, other).any()
    }
    headline = next((_headline(*each) for each in own.items()), None)
    return Projection(
        of, before, now, after, step, fit, headline, tuple(used), {k: p for k, p in sequels.items() if p}
    )


def _powers(simulation: Simulation, lines: list[_Line], markings: list[Marking]) -> Iterator[Floats]:
    known: dict[tuple[str, int, int], Floats] = {}
    for line in lines:
        strength, condition = line.evidence.stage.strength, line.evidence.condition
        key = (line.part, id(strength), id(condition))
        if key not in known:
            known[key] = simulation.values(strength, markings, line.part)
            if condition != 1.0:
                known[key] *= simulation.values(condition, markings, line.part) != 0
        yield known[key] * line.weight


def _scaled(log: Floats) -> Floats:
    likelihoods: Floats = np.exp(np.maximum(log - log.max(axis=-1, keepdims=True), _FAINTEST))
    return likelihoods


def _fit(of: Class, before: Likelihoods, now: Likelihoods, after: Likelihoods, possible: Floats) -> Floats:
    """[marking as told, next marking] How likely the evidence is for an actor of whom nothing else is known.

    Dividing by it leaves the net's own probabilities in force until the rest of a text speaks against them.
    """
    fit = np.ones(possible.shape)
    if after or len(possible) > 1:
        told, later = np.nonzero(possible)
        model = Unrolled()
        ticks = model.instance(of, 3)
        pair = model.marking(np.ones(len(told)))
        for variables, likelihoods in zip(ticks, (before, now, after), strict=True):
            for name, table in likelihoods.items():
                model.weigh(
                    [pair, variables[name]], table[told, later] if likelihoods is after else table[told]
                )
        fit[told, later] = model.smooth()[pair]
    return fit


def _headline(attribute: str, parts: list[tuple[Floats, _Line, float]]) -> Headline:
    total = np.sum([log for log, _, _ in parts], axis=0)
    _, line, power = max(parts, key=lambda each: np.ptp(each[0]))
    favoured = np.flatnonzero(total >= total.max() - 1e-9).tolist()
    return Headline(parts[0][1].rank, attribute, favoured, line.map, power > 0)
