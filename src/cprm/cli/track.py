"""`cprm track`: follow a dynamic or coordinated model over time."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from cprm.cli.assignments import assignments
from cprm.cli.learn.rates import (
    Activities,
    Columns,
    DayFirst,
    Silent,
    SkipMisfits,
    Start,
    Texts,
    Unit,
    Until,
    log_options,
)
from cprm.cli.output import AsJson, print_json, print_json_line
from cprm.errors import Error, warn

if TYPE_CHECKING:
    from cprm.coordinated.results import Beliefs
    from cprm.coordinated.tracker import Tracker

app = typer.Typer()


@app.command()
def track(
    model: Annotated[str, Argument(help="A .cprm file; for an event log, also any net.")],
    observations: Annotated[
        str | None, Argument(help="A CSV file, or -, with a row for each tick; or an event log.")
    ] = None,
    show: Annotated[Texts, Option("--show", "-s", help="A variable to print; all, if none is named.")] = None,
    smooth: Annotated[bool, Option("--smooth", help="Use later rows too.")] = False,
    lag: Annotated[int | None, Option(help="Use only so many later rows.")] = None,
    viterbi: Annotated[bool, Option("--viterbi", help="The most probable trajectory.")] = False,
    predict: Annotated[int | None, Option(help="The beliefs so many ticks after the last row.")] = None,
    reach: Annotated[str | None, Option(help="The probability that a condition comes to hold.")] = None,
    within: Annotated[int, Option(help="The ticks that --reach looks ahead.")] = 1,
    sample: Annotated[int | None, Option(help="Draw trajectories that go on for so many ticks.")] = None,
    runs: Annotated[int, Option(help="How many to draw.")] = 1,
    stream: Annotated[
        bool, Option("--stream", help="Answer each row of standard input as it comes.")
    ] = False,
    do: Annotated[Texts, Option(help="TICK:NAME=VALUE: force an attribute, whatever its causes.")] = None,
    parameters: Annotated[Texts, Option("--set", help="NAME=NUMBER: set a parameter.")] = None,
    ignore: Annotated[Texts, Option(help="A column that is no variable.")] = None,
    exact: Annotated[bool, Option("--exact", help="Refuse to approximate.")] = False,
    method: Annotated[str | None, Option(help="exact, clusters or particles.")] = None,
    particles: int | None = None,
    seed: int = 0,
    history: Annotated[bool, Option("--history", help="For a log: the beliefs after each event.")] = False,
    unit: Unit = None,
    day_first: DayFirst = None,
    start: Start = None,
    until: Until = None,
    silent: Silent = None,
    columns: Columns = None,
    activities: Activities = None,
    skip_misfits: SkipMisfits = False,
    output: Annotated[str | None, Option("--output", "-o", help="Save the result as CSV.")] = None,
    as_json: AsJson = False,
) -> None:
    """Filter, smooth or predict a model's state from a row for each tick, or follow an event log's cases."""
    from cprm.coordinated import notation
    from cprm.coordinated.model import CoordinatedModel
    from cprm.formats import load, save, table
    from cprm.show import coordinated as shown
    from cprm.xschema.learning.logs import is_log
    from cprm.xschema.net import Net

    modes = {"--smooth": smooth or lag is not None, "--viterbi": viterbi, "--predict": predict is not None}
    modes |= {"--reach": reach is not None, "--sample": sample is not None, "--stream": stream}
    if len(chosen := [flag for flag, given in modes.items() if given]) > 1:
        raise Error(f"{' and '.join(chosen)} are different questions", "Ask one at a time.")
    idle = {"--within needs --reach": within != 1 and reach is None}
    idle |= {"--runs needs --sample": runs != 1 and sample is None}
    idle |= {"--viterbi is never approximate": viterbi and (method not in (None, "exact") or bool(particles))}
    for cause in (cause for cause, holds in idle.items() if holds):
        raise Error(cause, "Leave out one option, or ask the question that it belongs to.")
    if not isinstance(loaded := load(model), CoordinatedModel | Net):
        raise Error(f"{model} holds no model that runs in time", "Give it `dynamic` attributes or places.")
    loaded = loaded.with_parameters(notation.parameters(assignments(parameters))) if parameters else loaded
    rows: Any = ()
    if observations is not None and not stream:
        rows = table.read(observations) if observations == "-" else load(observations)
    times = {"unit": unit, "day_first": day_first, "start": start, "until": until}
    log = log_options(
        columns=columns, activities=activities, skip_misfits=skip_misfits, silent=silent, **times
    )
    if isinstance(loaded, Net) or log or history or is_log(rows, (*loaded.states, *loaded.places)):
        if observations is None or chosen or do or show or method or particles:
            remedy = "Give an event log, without the options for ticks such as --smooth, --show and --do."
            raise Error("a plain net, or an option for logs, needs an event log and nothing else", remedy)
        _cases(loaded, rows, {**log, "history": history, "ignore": ignore or ()}, exact, output, as_json)
        return
    how: dict[str, Any] = {"exact": exact, "method": method, "particles": particles, "seed": seed}
    forced = notation.interventions(do or [])
    if stream:
        if observations not in (None, "-") or output:
            raise Error("a stream goes from standard input to standard output", "Redirect them.")
        _stream(loaded.tracker(ignore=ignore or (), **how), forced, show or [], as_json)
        return
    given: dict[str, Any] = {"do": forced, "ignore": ignore or ()}
    result: Any
    if viterbi:
        result = loaded.viterbi(rows, **given)
    elif predict is not None:
        result = loaded.predict(rows, predict, **given, **how)
    elif reach is not None:
        result = loaded.reach(reach, rows, within, **given, **how)
    elif sample is not None:
        result = loaded.sample(sample, rows, runs=runs, **given, **how)
    else:
        result = (
            loaded.smooth(rows, lag=lag, **given, **how) if chosen else loaded.filter(rows, **given, **how)
        )
    if output:
        save(shown.Columns(result, show or []), output)
        for note in shown.caveat(result):
            warn(note)
    if as_json:
        print_json(result.to_dict())
    elif not output:
        print(shown.show(result, show or []))


def _cases(model: Any, log: Any, options: Any, exact: bool, output: str | None, as_json: bool) -> None:
    from cprm.coordinated import logs
    from cprm.formats import save
    from cprm.show.coordinated import caveat
    from cprm.show.logs import show

    cases = logs.track(model, log, **options)
    if exact and not cases.exact:
        raise Error(f"the cases can be followed only by {cases.method}", "Leave out --exact.")
    if output:
        save(cases, output)
        for note in (*cases.misfits.values(), *cases.notes, *caveat(cases)):
            warn(note)
    if as_json:
        print_json(cases.to_dict())
    elif not output:
        print(show(cases), end="")


def _stream(tracker: "Tracker", do: dict[int, dict[str, str]], names: list[str], as_json: bool) -> None:
    """A row that is refused is reported, and its tick passes unobserved."""
    from cprm.coordinated.encoder import TICK
    from cprm.formats.stream import rows
    from cprm.show.coordinated import caveat, line

    def advance(row: dict[str, Any], tick: int) -> "Beliefs":
        for skipped in sorted(each for each in do if tracker.ticks <= each < tick):
            tracker.observe({TICK: skipped}, do[skipped])
        return tracker.observe(row, do.get(tick))

    refused, noted, numbered = 0, False, False
    for where, row in rows(sys.stdin.buffer, "-"):
        tick = None
        try:
            if isinstance(row, Error):
                tick = None if numbered else tracker.ticks
                raise row
            tick = tracker.tick_of(row)
            numbered = numbered or tracker.is_numbered(row)
            beliefs = advance(row, tick)
        except Error as error:
            error.where, refused = where, refused + 1
            warn(error)
            if numbered or tick is None:
                continue  # The next row says which tick it is.
            beliefs = advance({}, tick)
        if as_json:
            print_json_line(beliefs.to_dict())
        else:
            print(*([] if noted else caveat(beliefs)), line(beliefs, names), sep="\n", flush=True)
        noted = True
    if refused:
        raise Error(f"{refused:,} of the rows were refused", "Their ticks count as unobserved.")
    for late in (each for each in do if each >= tracker.ticks):
        raise Error(f"the stream ended before the intervention at tick {late}", "Choose an earlier tick.")
