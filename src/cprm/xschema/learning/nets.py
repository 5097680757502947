"""Learning for a plain net, from an event log or from the tokens that were seen at each tick."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from cprm.errors import Error, Location, unknown
from cprm.sheets import timestamps
from cprm.sheets.cells import squeezed
from cprm.sheets.sheet import Sheet
from cprm.xschema.learning import logs, sources
from cprm.xschema.learning.fitting import Entries, settings_of
from cprm.xschema.learning.following import follow
from cprm.xschema.learning.logs import Case, Instant, Log, Variable
from cprm.xschema.learning.sheets import filled, find, sequences, sheets
from cprm.xschema.learning.space import Space
from cprm.xschema.learning.unknowns import Opening, free_parameters, rewritten
from cprm.xschema.model import Model
from cprm.xschema.net import Net


def learn(net: Net, data: Any, **options: Unpack[sources.Options]) -> Net:
    """The net with the rates and weights that the data speak for. Its `fit` has their intervals."""
    tables = sheets(data)
    fitting, reading, logged = sources.split(options, tables)
    free, model = free_parameters([net]), Model(net)
    opening = Opening(settings_of(fitting)[0].fixed)
    opened = opening.reopened(model.net, rewritten(net, free, str, opening))
    opening.check([name for name, *_ in (*net.transitions, *net.parameters)])
    if logged:
        log = logs.read(tables[0], variables(model), reading)
    else:
        log = _snapshots(sequences(tables, model.places), model, logs.listed(reading.get("ignore")))
        reading = {"silent": list(model.transitions)}
    followed = follow(Space(opened), log, reading)
    values, _, fit = sources.from_cases(followed, log, list(opening.unknowns.values()), Entries(), fitting)
    learned = rewritten(net, free, str, lambda each: values.get(each.name, each.value))
    # What was assumed of a file's timing no longer holds.
    learned = replace(learned, notes=tuple(each for each in net.notes if "rate 1" not in each))
    object.__setattr__(learned, "fit", opening.noted(fit))
    return learned


def variables(model: Model) -> dict[str, Variable]:
    return {name: Variable(tuple(members)) for name, members in model.places.items()}


def _snapshots(tables: Sequence[Sheet], model: Model, ignore: Sequence[str]) -> Log:
    """Each sequence as a case with no activities. A tick is one unit of time, unless a column gives times."""
    known, ignored, cases, firsts = variables(model), set(map(squeezed, ignore)), list[Case](), [0]
    used = []
    for sheet in tables:
        clock = find(sheet, sorted({"tick", "time"}.difference(map(squeezed, known), ignored)))
        if clock:
            sheet = sheet.picked(filled(sheet).nonzero()[0])
            if not len(sheet):
                continue
        headings = [name for name in sheet.columns if name != clock and squeezed(name) not in ignored]
        seen, unused = logs.sightings(sheet, headings, known)
        for name in unused:
            if name in model.transitions:
                cause = f"the column {name} counts firings, which a plain net takes from an event log"
                raise Error(cause, "Give a log, or put `clock timed` above its places.", sheet.header)
            error = unknown("column", name, known)
            raise Error(error.cause, f"{error.remedy} Name it in `ignore` if it is no place.", sheet.header)
        times = list(map(float, range(len(sheet))))
        if clock:
            times = timestamps.read(sheet.column(clock), sheet.where, None, None)[0].tolist()
        instants = sorted(Instant(time, (), seen[row], firsts[-1] + row) for row, time in enumerate(times))
        if instants[0].time < 0:
            raise Error(
                f"the {clock} cannot be negative", "Count from 0.", sheet.where(instants[0].row - firsts[-1])
            )
        cases.append(Case(str(len(cases) + 1), 0.0, instants[-1].time, instants))
        firsts.append(firsts[-1] + len(sheet))
        used.append(sheet)

    def where(row: int) -> Location:
        return used[at := bisect_right(firsts, row) - 1].where(row - firsts[at])

    if not any(instant.seen for case in cases for instant in case.instants):
        raise Error("the data have no values to learn from", "Fill in what was observed.", tables[0].header)
    return Log(cases, where)
