"""Track each case of an event log, with its firings and its silences as evidence."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np

from cprm.coordinated.engine import Value
from cprm.coordinated.logs import stepping
from cprm.coordinated.logs.draws import Ticks, read_log
from cprm.coordinated.logs.numbers import Numbers
from cprm.coordinated.logs.outlook import Outlook, look_ahead
from cprm.coordinated.logs.results import Cases, Marginals, Moment, Standing
from cprm.coordinated.model import CoordinatedModel
from cprm.coordinated.results import Counts
from cprm.errors import Error
from cprm.inference.approximate import Approximation
from cprm.inference.graph import Floats
from cprm.limits.logs import REPORTED
from cprm.prose import some
from cprm.sheets.cells import squeezed
from cprm.sheets.sheet import Sheet
from cprm.xschema.learning import logs, nets, sources
from cprm.xschema.learning.activities import Attempt
from cprm.xschema.learning.following import follow
from cprm.xschema.learning.logs import Case, Instant, Log, LogOptions, Seen, Variable
from cprm.xschema.learning.passage import Passage
from cprm.xschema.learning.replay import Replay
from cprm.xschema.learning.sheets import find
from cprm.xschema.learning.space import Space
from cprm.xschema.model import Model, Named
from cprm.xschema.net import Net


class _Subject(NamedTuple):
    space: Space
    variables: Mapping[str, Variable]
    entries: Floats = np.empty(0)
    stated: Seen = ()
    idle: Collection[int] = ()


def track(
    model: CoordinatedModel | Net, log: Any, *, history: bool = False, **options: Unpack[LogOptions]
) -> Cases:
    """Each case is a run of the whole model. `history` adds its beliefs after each timestamp."""
    sheet = Sheet.of(log)
    if isinstance(model, Net):
        flat = Model(model)
        subject = _Subject(Space(flat.net), nets.variables(flat))
        return _in_time(subject, logs.read(sheet, subject.variables, options), options, history)
    if not isinstance(model, CoordinatedModel):
        raise Error(
            f"a {type(model).__name__} has no transitions to follow", "Give a net or a coordinated model."
        )
    refuse_readings(model, sheet, options)
    if not model.specification.clock.timed:
        return _in_ticks(model, sheet, options, history)
    numbers = Numbers(model.specification, ["rates", "weights", "parameters"])
    events, wanted = read_log(numbers, sheet, options)
    if math.prod(map(len, numbers.coded.states.values())) <= REPORTED:
        wanted = {*numbers.coded.first, *numbers.coded.later}
    if omitted := [name for name in (*model.states, *model.ground.gaussians) if name not in wanted]:
        events.notes.append(f"No event depends on these attributes, which are not tracked: {some(omitted)}.")
    ticks, needed, entries = Ticks(numbers, wanted), numbers.relevant(()), numbers.entries(()).values
    variables = {name: each for name, each in ticks.variables.items() if name not in omitted}
    idle = {each.columns[0] for name, each in variables.items() if each.values and name not in needed}
    subject = _Subject(ticks.space(len(entries)), variables, entries, ticks.stated, idle)
    return _in_time(subject, events, options, history)


def refuse_readings(model: CoordinatedModel, sheet: Sheet, options: LogOptions) -> None:
    if not options.get("columns") and not logs.is_log(sheet):
        return  # Reading it says what it lacks.
    own = {squeezed(each) for name in model.ground.gaussians for each in (name, name.rpartition(".")[2])}
    if heading := find(sheet, own.difference(map(squeezed, logs.listed(options.get("ignore"))))):
        cause = f"the column {heading} holds readings of a continuous attribute, which a log cannot give"
        raise Error(cause, "Give a row for each tick instead, or name it in `ignore`.", sheet.header)


def _in_time(subject: _Subject, log: Log, options: LogOptions, history: bool) -> Cases:
    kept: dict[tuple[Replay, int], list[int]] = {}
    ahead: dict[tuple[Replay, int], int | None] = {}

    def visit(replay: Replay, case: Case, instant: Instant | None) -> None:
        if history or not instant:
            kept.setdefault((replay, id(case)), []).append(replay.keep())
        if not instant:
            ahead[replay, id(case)] = look_ahead(replay, case)

    followed = follow(subject.space, log, options, subject.stated, visit)
    replay = followed.outcome
    futures = [each for case in followed.cases if (each := ahead[replay, id(case)]) is not None]
    outlook = Outlook(replay, futures, subject.idle)
    passage = Passage(replay)
    run = passage.run({}, subject.entries)
    transitions, chances = outlook.chances(passage, run.beliefs, futures)
    rows = dict(zip(futures, chances, strict=True))
    labels = [replay.activities[each][0] for each in transitions]
    reader = _Reader(replay, subject.variables)

    def marginals(belief: int) -> Marginals:
        return reader.marginals(
            replay.kept[belief][1], run.beliefs[passage.offsets[belief] : passage.offsets[belief + 1]]
        )

    standings = {}
    for case, first in zip(followed.cases, replay.starts, strict=False):
        *earlier, last = kept[replay, id(case)]
        if not math.isfinite(likelihood := float(run.logs[first : replay.kept[last][0] + 1].sum())):
            raise sources.improbable(case.name)
        coming: dict[str, float] = {}
        if (future := ahead[replay, id(case)]) is not None:
            # Beliefs are scaled to sum to 1, though a case that has finished has no next activity.
            share = math.exp(run.logs[replay.kept[last][0] + 1 : replay.kept[future][0] + 1].sum())
            for label, chance in zip(labels, (share * rows[future]).tolist(), strict=True):
                coming[label] = coming.get(label, 0.0) + chance
        moments = zip(case.instants, map(marginals, earlier), strict=False)
        finished = max(0.0, round(1 - math.fsum(coming.values()), 12))
        standings[case.name] = _standing(log, case, marginals(last), coming, finished, likelihood, moments)
    how = sources.approximation(subject.space)
    return _cases(standings, followed, Approximation.of(f"a model in which {how}") if how else None)


def _in_ticks(model: CoordinatedModel, sheet: Sheet, options: LogOptions, history: bool) -> Cases:
    log, followed = stepping.in_ticks(model, sheet, options, learning=False)
    standings, how = {}, None
    for case, rows, visible in followed.outcome:
        beliefs = model.filter(rows)
        how = how if beliefs.exact else Approximation(beliefs.method, beliefs.diagnostics)
        ticks = [round(each.time - (case.start or 0)) for each in case.instants if history]
        *earlier, last = (
            Marginals({name: beliefs[tick][name] for name in (*model.states, *model.places)})
            for tick in (*ticks, -2)
        )
        coming = {name: 1 - beliefs[-1][name][0] for name in visible}
        moments = zip(case.instants, earlier, strict=False)
        standings[case.name] = _standing(log, case, last, coming, None, beliefs.log_evidence, moments)
    return _cases(standings, followed, how)


def _standing(
    log: Log,
    case: Case,
    marginals: Marginals,
    coming: Mapping[str, float],
    finished: float | None,
    likelihood: float,
    moments: Iterable[tuple[Instant, Marginals]],
) -> Standing:
    done = [each.activities for each in case.instants if each.activities]
    ranked = sorted(
        ((name, min(p, 1.0)) for name, p in coming.items() if p > 1e-14),
        key=lambda each: (-round(each[1], 12), each[0]),
    )
    history = tuple(Moment(log.calendar.shown(each.time), each.activities, own) for each, own in moments)
    time, events = log.calendar.shown(case.until), sum(map(len, done))
    return Standing(
        time, done[-1] if done else (), marginals, events, Named(ranked), finished, likelihood, history
    )


def _cases(standings: dict[str, Standing], followed: Attempt[Any], how: Approximation | None) -> Cases:
    standings.pop("", None)
    misfits = {name: str(error) for name, error in followed.misfits.items()}
    return Cases(standings, misfits, followed.silent, followed.notes, how)


class _Reader:
    """Each variable's marginal, from a belief over the states of a support."""

    def __init__(self, replay: Replay, variables: Mapping[str, Variable]) -> None:
        self._replay, self._variables = replay, variables
        self._known: dict[int, tuple[dict[str, list[Value]], Floats]] = {}

    def marginals(self, support: int, belief: Floats) -> Marginals:
        if support not in self._known:
            rows = np.array([self._replay.space.rows[each] for each in self._replay.supports[support].states])
            values: dict[str, list[Value]] = {}
            tests = [np.empty((len(rows), 0))]
            for name, (columns, named) in self._variables.items():
                totals = rows[:, list(columns)].sum(axis=1)
                numbers = np.arange(len(named)) if named else np.unique(totals)
                values[name] = list(named or numbers.tolist())
                tests.append(np.equal.outer(totals, numbers))
            self._known[support] = values, np.hstack(tests)
        values, table = self._known[support]
        chances = iter((belief @ table).clip(0, 1).tolist())
        return Marginals(
            {
                name: (dict if self._variables[name].values else Counts)(zip(own, chances, strict=False))
                for name, own in values.items()
            }
        )
