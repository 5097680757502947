"""`cprm net`: verify, solve or simulate a net."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cprm.cli.assignments import assignment, assignments
from cprm.cli.output import AsJson, print_json
from cprm.cli.workers import Scheduler
from cprm.errors import Error, Location, located, unknown, warn
from cprm.formats import load, save
from cprm.formats.cprm.outline import number

if TYPE_CHECKING:
    from cprm.xschema import Net

app = typer.Typer()

_FORMATS: dict[str, set[str]] = {
    "cprm": set(),
    "pnml": {"net", "names", "drop_guards", "timed"},
    "pnpro": {"net"},
    "rdf": {"net"},
}
_SOLVED = {"steady", "at"}
_GOES_WITH = {
    "within": {"chance"},
    "avoiding": {"chance"},
    "measure": {*_SOLVED, "simulate"},
    "sweep": {*_SOLVED, "simulate"},
    "seed": {*_SOLVED, "simulate", "chance"},
    "max_states": {*_SOLVED, "states", "reachable", "chance"},
    **{option: {"simulate"} for option in ("runs", "warm_up", "waiting", "arrive", "log")},
    **{option: {"simulate"} for option in ("workers", "scheduler")},
}
"""The questions that each option belongs to."""


def _option(about: str, shown: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=about, metavar=shown, show_default=False)


@app.command()
def net(
    file: Annotated[str, typer.Argument(help="A .cprm, PNML, PNPRO or OWL-S file, or - with --format.")],
    steady: Annotated[bool, _option("Solve for the long run.", None, "--steady")] = False,
    at: Annotated[float | None, _option("Solve for this time.", "TIME")] = None,
    reachable: Annotated[str | None, _option("Find a shortest way to a condition.", "CONDITION")] = None,
    chance: Annotated[str | None, _option("Find how likely it is, and how soon.", "CONDITION")] = None,
    simulate: Annotated[float | None, _option("Simulate until this time.", "TIME")] = None,
    within: Annotated[float | None, _option("A deadline for --chance.", "TIME")] = None,
    avoiding: Annotated[str | None, _option("What must not come first, for --chance.", "CONDITION")] = None,
    measure: Annotated[
        list[str] | None, _option("Also give this mean, or throughput. Repeatable.", "EXPRESSION")
    ] = None,
    settings: Annotated[
        list[str] | None, _option("Set a parameter. Repeatable.", "NAME=VALUE", "--set")
    ] = None,
    sweep: Annotated[list[str] | None, _option("Compare these values. Repeatable.", "NAME=A,B,C")] = None,
    output: Annotated[Path | None, _option("Save the table of a sweep.", "CSV")] = None,
    runs: Annotated[int | None, _option("Independent runs; 10 by default.", "N")] = None,
    warm_up: Annotated[float | None, _option("Measure only after this time.", "TIME")] = None,
    waiting: Annotated[list[str] | None, _option("Measure its tokens' waits. Repeatable.", "PLACE")] = None,
    arrive: Annotated[
        list[str] | None, _option("Add tokens from outside. Repeatable.", "TIME:PLACE[=N]")
    ] = None,
    log: Annotated[Path | None, _option("Save every firing.", "CSV")] = None,
    seed: Annotated[int | None, _option("For random numbers; 0 by default.", "N")] = None,
    workers: Annotated[int | None, _option("Cores to use; all by default.", "N")] = None,
    scheduler: Scheduler = None,
    max_states: Annotated[int | None, _option("Give up after so many markings.", "N")] = None,
    page: Annotated[str | None, _option("The net to read, of several in the file.", "NAME", "--net")] = None,
    names: Annotated[str | None, _option("What to call the nodes of PNML.", "id|label")] = None,
    drop_guards: Annotated[
        bool, _option("Leave out the data guards of ProM.", None, "--drop-guards")
    ] = False,
    timed: Annotated[bool, _option("Read the stochastic annotations of ProM.", None, "--timed")] = False,
    kind: Annotated[
        str | None, _option("The format, if no extension tells.", "cprm|pnml|pnpro|rdf", "--format")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Verify, solve or simulate a stochastic Petri net.

    With no question, count its states and find its deadlocks, bounds and dead transitions.
    """
    given = {name: value for name, value in locals().items() if value is not None and value is not False}
    question = _question(given)
    options = {"net": page, "names": names, "drop_guards": drop_guards, "timed": timed}
    model = _load(file, kind, {name: value for name, value in options.items() if value})
    model = model.with_parameters(
        {
            name: number(value)
            for name, value in assignments(settings or [], "To compare values, use --sweep.").items()
        }
    )
    for note in model.notes:
        warn(f"note: {note}")
    content, text = _answer(model, question, given)
    print_json(content()) if as_json else print(text())


def _question(given: dict[str, Any]) -> str:
    asked = [name for name in ("steady", "at", "reachable", "chance", "simulate") if name in given]
    if len(asked) > 1:
        raise Error(f"--{asked[0]} and --{asked[1]} are different questions", "Ask one at a time.")
    question = asked[0] if asked else "steady" if given.keys() & {"sweep", "measure"} else "states"
    for option, questions in _GOES_WITH.items():
        if option in given and question not in questions:
            others = " or ".join(f"--{each}" for each in sorted(questions - {"states"}))
            raise Error(f"--{option.replace('_', '-')} has no effect here", f"Use it with {others}.")
    if "output" in given and "sweep" not in given:
        raise Error("--output has no effect here", "Use it with --sweep.")
    if "sweep" in given and given.keys() & {"log", "waiting"}:
        raise Error("a sweep has no column for --log or --waiting", "Simulate one scenario, with --set.")
    return question


def _load(file: str, kind: str | None, options: dict[str, Any]) -> "Net":
    from cprm.xschema import Net

    if kind is None and file == "-":
        raise Error("standard input has no extension", "Name its format with --format.")
    if kind is None and file.lower().removesuffix(".gz").endswith(".xml"):
        kind = "pnml"
    if kind is None:
        model = load(file, **options)
    elif kind in _FORMATS:
        for option in options.keys() - _FORMATS[kind]:
            raise Error(f"--{option.replace('_', '-')} has no effect on {kind}", "Leave it out.")
        with located(Location(file)):
            model = import_module(f"cprm.formats.{kind}").read(file, **options)
    else:
        raise unknown("format", kind, _FORMATS)
    if not isinstance(model, Net):
        remedy = "Ask `cprm check` what it holds. Nets in classes, or with attributes, are for `cprm track`."
        raise Error("the file holds no plain net", remedy, Location(file))
    return model


def _answer(
    model: "Net", question: str, given: dict[str, Any]
) -> tuple[Callable[[], Any], Callable[[], str]]:
    """How to make the answer as JSON, and how as text."""
    from cprm.show import nets as show
    from cprm.xschema.sweep import measure

    passed = ("within", "avoiding", "seed", "max_states", "runs", "warm_up", "waiting", "workers")
    options = {name: given[name] for name in (*passed, "scheduler") if name in given}
    measures = given.get("measure", [])
    if question == "states":
        space = model.state_space(**options)
        return space.to_dict, partial(show.state_space, space)
    if question == "reachable":
        firings = model.reachable(given[question], **options)
        return partial(dict, reachable=firings is not None, witness=firings), partial(show.witness, firings)
    if question == "chance":
        reach = model.reach(given[question], **options)
        return reach.to_dict, partial(show.reach, reach)
    if question == "simulate":
        options |= {"arrivals": list(map(_arrival, given.get("arrive", ()))), "log": "log" in given}
        transitions = {each.name for each in model.transitions}
        observed = [text for text in measures if text.partition(".")[0] not in transitions]
        options |= {"until": given[question], "observe": () if "sweep" in given else observed}
    elif question == "at":
        options["time"] = given[question]
    method = {"steady": "steady_state", "at": "transient", "simulate": "simulate"}[question]
    ask = partial(getattr(type(model), method), **options)
    if "sweep" in given:
        axes = {
            name: list(map(number, values.split(",")))
            for name, values in assignments(given["sweep"], "Write its values as NAME=A,B.").items()
        }
        table = model.sweep(axes, measures, question=ask)
        if "output" in given:
            save(table, given["output"])
        return table.to_dict, table.__str__
    result = ask(model)
    if "log" in given:
        save(result.log, given["log"])
    means: dict[str, Any] = {text: measure(result, text) for text in measures}
    extra = {"measures": {text: mean if result.exact else mean.to_dict() for text, mean in means.items()}}
    return lambda: result.to_dict() | (extra if means else {}), partial(show.measures, result, means)


def _arrival(text: str) -> tuple[float, str, float]:
    time, sign, rest = text.partition(":")
    if not sign:
        raise Error(f"cannot read the arrival {text!r}", "Write it as TIME:PLACE or TIME:PLACE=TOKENS.")
    place, tokens = assignment(rest if "=" in rest else f"{rest}=1")
    return number(time), place, number(tokens)
