"""`cprm learn rates`: the rates, weights and tables of a net or a coordinated model."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer import Argument, Option

from cprm.cli.assignments import assignment, assignments
from cprm.cli.output import AsJson, print_json

app = typer.Typer()

Texts = list[str] | None
Unit = Annotated[str | None, Option(help="For dates: the model's unit of time, such as hours or days.")]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read a date like 01/02/2024.")
]
Start = Annotated[str | None, Option(help="When cases began: a time, or `first` for each one's first event.")]
Until = Annotated[
    str | None, Option(help="When the watch ended: a time, or `last` for each one's last event.")
]
Silent = Annotated[Texts, Option(help="A transition that the log leaves out. Repeatable.")]
Columns = Annotated[Texts, Option("--column", help="case=NAME, activity=NAME or timestamp=NAME.")]
Activities = Annotated[Texts, Option("--activity", help="ACTIVITY=TRANSITION, if their names differ.")]
SkipMisfits = Annotated[bool, Option("--skip-misfits", help="Leave out cases that the model cannot produce.")]


@app.command()
def rates(
    model: Annotated[str, Argument(help="A net or a coordinated model to start from.")],
    data: Annotated[list[str], Argument(help="An event log, or files with a row for each tick; or -.")],
    output: Annotated[str | None, Option("--output", "-o", help="Save the learned model.")] = None,
    fixed: Annotated[Texts, Option(help="A transition, parameter or attribute to keep. Repeatable.")] = None,
    level: Annotated[float | None, Option(help="That of the intervals: 0.95 by default.")] = None,
    prior: Annotated[float | None, Option(help="The prior's worth in firings: 0.5 by default.")] = None,
    iterations: Annotated[int | None, Option(help="The most iterations of EM.")] = None,
    unit: Unit = None,
    day_first: DayFirst = None,
    start: Start = None,
    until: Until = None,
    cases: Annotated[int | None, Option(help="All the cases, with those that had no event.")] = None,
    silent: Silent = None,
    columns: Columns = None,
    activities: Activities = None,
    ignore: Annotated[Texts, Option(help="A column or an activity to leave out. Repeatable.")] = None,
    skip_misfits: SkipMisfits = False,
    seed: int | None = None,
    as_json: AsJson = False,
) -> None:
    """Learn rates, weights and tables, with intervals, from an event log or from sequences with gaps."""
    given = {
        name: value for name, value in locals().items() if name not in ("model", "data", "output", "as_json")
    }
    from cprm.formats import load, save, table
    from cprm.show.logs import show
    from cprm.xschema import Net

    tables = [table.read(each) if each == "-" else load(each) for each in data]
    learn: Any = Net.learn
    if not isinstance(written := load(model), Net):  # A plain net need not wait for these engines to load.
        learn = import_module("cprm.coordinated.learning").learn
    learned = learn(written, tables, **log_options(**given))
    if output is not None:
        save(learned, output)
    print_json(learned.fit.to_dict()) if as_json else print(show(learned.fit), end="")


def log_options(
    *, columns: Texts = None, activities: Texts = None, skip_misfits: bool = False, **others: Any
) -> dict[str, Any]:
    """The options that were given, as the library takes them."""
    meant: dict[str, list[str]] = {}
    for activity, transition in map(assignment, activities or ()):
        meant.setdefault(activity, []).append(transition)
    own = {"columns": assignments(columns or ()), "activities": meant, "skip_misfits": skip_misfits}
    given = {name: value for name, value in others.items() if value is not None}
    return given | {name: value for name, value in own.items() if value}
