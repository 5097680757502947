"""On the step clock, a case is a sequence that gives each visible transition's firings at each tick."""

from collections import Counter, defaultdict
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from cprm import limits
from cprm.errors import Error, Location
from cprm.inference.refusals import ImpossibleError
from cprm.limits.logs import STEPS
from cprm.sheets.columns import Column
from cprm.sheets.sheet import Sheet
from cprm.xschema.learning import logs
from cprm.xschema.learning.activities import Attempt, Names
from cprm.xschema.learning.logs import Case, Log, LogOptions, Variable

if TYPE_CHECKING:
    from cprm.coordinated.model import CoordinatedModel


class Stepped(NamedTuple):
    case: Case
    rows: Sheet
    """Unless they are for learning, a last tick follows in which nothing is seen."""
    visible: list[str]


def in_ticks(
    model: "CoordinatedModel", sheet: Sheet, options: LogOptions, *, learning: bool
) -> tuple[Log, Attempt[list[Stepped]]]:
    """Timestamps count ticks from the start of their case."""
    variables = [*model.states.items(), *((name, ()) for name in model.places)]
    log = logs.read(
        sheet, {name: Variable((at,), values) for at, (name, values) in enumerate(variables)}, options
    )
    if any(each.start is None for each in log.cases):
        raise Error("on the step clock each case needs the time of its tick 0", "Give `start`.", sheet.header)
    ticks = sum(each.until - (each.start or 0) for each in log.cases)
    limits.check("ticks in all the cases", ticks, STEPS, "Check the unit of time.")
    names = Names(model.ground.wiring.declared.transitions, learning=learning)
    logged = names.logged(log, options.get("activities") or {})
    meant: dict[str, str] = {}
    for number, activities in logged.items():
        for activity in activities:
            if meant.setdefault(activity, name := names.shown[number].name) != name:
                cause = f"{activity} may be {meant[activity]} or {name}"
                raise Error(
                    cause, "On the step clock, name one transition.", log.where(log.activities[activity])
                )

    def sequence(case: Case, visible: list[str]) -> Sheet:
        start = case.start or 0.0
        length, ahead = int(case.until - start + 1e-9) + 1, [None] * (not learning)
        cells: dict[str, list[Any]] = defaultdict(lambda: [None] * length + ahead)
        cells |= {name: [0] * length + ahead for name in visible}
        written: dict[int, int] = {}
        for time, activities, seen, row in case.instants:
            if abs(time - start - (tick := round(time - start))) > 1e-9:
                raise Error(
                    f"{time - start:g} is no whole tick",
                    "Use whole numbers, or the timed clock.",
                    log.where(row),
                )
            for name, count in Counter(meant[each] for each in activities).items():
                cells[name][tick] = count
            for (at,), value in seen:
                cells[variables[at][0]][tick] = variables[at][1][value] if variables[at][1] else value
            written[tick] = row

        def where(tick: int) -> Location:
            return log.where(written[tick]) if tick in written else Location(f"the case {case.name}")

        columns = [(name, partial(Column.of, name, own)) for name, own in cells.items()]
        return Sheet(columns, length + len(ahead), where)

    def attempt(silent: set[int]) -> Attempt[list[Stepped]]:
        visible = [each.name for number, each in names.shown.items() if number not in silent]
        fitting, misfits = [], {}
        for case in log.cases:
            rows = sequence(case, visible)
            try:
                model.predict(rows, 0)
                fitting.append(Stepped(case, rows, visible))
            except ImpossibleError as error:
                misfits[case.name] = Error(
                    f"in the case {case.name}, {error.cause}", error.remedy, error.where
                )
        return Attempt(fitting, [each.case for each in fitting], misfits)

    return log, names.explained(log, logged, options, attempt)
