"""`cprm query`: ask a Bayesian or Markov network, or a Markov logic theory."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from cprm.cli import markov_logic as logic
from cprm.cli.models import System, load_model
from cprm.cli.output import AsJson, print_json
from cprm.cli.workers import Scheduler
from cprm.errors import Error

if TYPE_CHECKING:
    from cprm.networks.network import Network
    from cprm.networks.question import Options

app = typer.Typer()
Texts = list[str] | None
_COMMANDS = {"CoordinatedModel": "track", "Net": "net", "ActionTheory": "project", "Theory": "solve"}
"""For what is no network, by the name of its class."""


@app.command()
def query(
    model: Annotated[
        str | None, typer.Argument(help="A .cprm, .bif, .xmlbif, .net, .xdsl, .uai or .mln file.")
    ] = None,
    variables: Annotated[
        Texts, typer.Argument(help="The variables or predicates to ask about; all, if none is named.")
    ] = None,
    evidence: Annotated[
        Texts,
        Option(
            "--evidence",
            "-e",
            help="NAME=STATE, NAME=STATE:WEIGHT,STATE:WEIGHT, an atom, or a .evid or .db file.",
        ),
    ] = None,
    do: Annotated[Texts, Option(help="NAME=STATE: force it, whatever its causes.")] = None,
    joint: Annotated[bool, Option("--joint", help="The named variables together.")] = False,
    probability: Annotated[
        bool, Option("--probability", help="Only the probability of the evidence.")
    ] = False,
    best: Annotated[
        bool, Option("--most-probable", "-m", help="The best assignment, with unnamed variables summed out.")
    ] = False,
    k: Annotated[int | None, Option("--best", "-k", help="The k best assignments.")] = None,
    sample: Annotated[int | None, Option(help="Draw this many samples.")] = None,
    cases: Annotated[str | None, Option(help="A CSV file, or -, with a case in each row.")] = None,
    keep: Annotated[Texts, Option(help="A column of the cases to copy into the result.")] = None,
    allow_impossible: Annotated[
        bool, Option("--allow-impossible", help="Give NaN for impossible cases.")
    ] = False,
    cost: Annotated[bool, Option("--cost", help="Only what the marginals would cost.")] = False,
    exact: Annotated[bool, Option("--exact", help="Refuse to approximate.")] = False,
    memory: Annotated[float | None, Option(help="The memory limit of exact inference, in GB.")] = None,
    method: Annotated[str | None, Option(help="Approximate by `propagation` or `sampling`.")] = None,
    samples: Annotated[
        int | None, Option("--samples", "-maxSteps", help="Samples to approximate with.")
    ] = None,
    seed: Annotated[int, Option("--seed", "-seed", help="The same seed gives the same samples.")] = 0,
    workers: Annotated[
        int | None, Option(help="Threads for cases, samples or chains; all cores by default.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Save the marginals or samples as CSV.")
    ] = None,
    inputs: logic.Inputs = None,
    predicates: logic.Asked = None,
    query_files: logic.QueryFiles = None,
    open_world: logic.Open = None,
    closed_world: logic.Closed = None,
    formula: logic.Formula = None,
    condition: logic.Given = None,
    prove: logic.Prove = False,
    seconds: logic.Seconds = None,
    all_atoms: logic.AllAtoms = False,
    marginals: logic.Marginals = False,
    results: logic.Results = None,
    scheduler: Scheduler = None,
    system: System = None,
    as_json: AsJson = False,
) -> None:
    """Print the marginals of a network or a Markov logic theory, or answer another question about it."""
    given = {
        "exact": exact,
        "memory": memory and memory * 1e9,
        "method": method,
        "samples": samples,
        "seed": seed,
        "workers": workers,
    }
    modes = {"--joint": joint, "--probability": probability, "--most-probable": best, "--cost": cost}
    modes |= {"--best": k is not None, "--sample": sample is not None, "--cases": cases is not None}
    if inputs or logic.is_theory(model):
        others: dict[str, object] = {
            "--do": do,
            "--keep": keep,
            "--allow-impossible": allow_impossible,
            "--system": system,
        }
        _refuse(modes | others | {"--most-probable": False, "--cost": False}, "a Markov logic theory")
        words = [*([model] if model else []), *(variables or ())]
        question = logic.Question(
            files=[*(inputs or ()), *(words[:1] if logic.is_theory(model) else ())],
            evidence=evidence or [],
            predicates=[*words[logic.is_theory(model) :], *(predicates or ())],
            query_files=query_files or [],
            worlds={"open_world": open_world, "closed_world": closed_world},
            formula=formula,
            given=condition,
            best=best or all_atoms or prove or seconds is not None,
            prove=prove if seconds is None else seconds,
            marginals=marginals,
            size=cost,
        )
        answer = question.answer(given | {"scheduler": scheduler})
        logic.report(answer, results, output, all_atoms=all_atoms, as_json=as_json)
        return
    if model is None:
        raise Error("no model is named", "Give a network's file, or a .mln file.")
    others = {"-q": predicates, "-f": query_files, "-ow": open_world, "-cw": closed_world, "-r": results}
    others |= {"--formula": formula, "--given": condition, "--prove": prove, "--seconds": seconds}
    _refuse(others | {"-a": all_atoms, "-p": marginals, "--scheduler": scheduler}, "a network")

    from cprm.formats import load, save, table
    from cprm.networks.network import Network
    from cprm.networks.notation import parse_evidence
    from cprm.show.networks import show

    if len(chosen := [flag for flag, given in modes.items() if given]) > 1:
        raise Error(f"{' and '.join(chosen)} are different questions", "Ask one at a time.")
    if cases is None and (keep or allow_impossible):
        raise Error("--keep and --allow-impossible have no effect here", "Use them with --cases.")
    if probability and variables:
        raise Error(
            f"--probability is that of the evidence, not of {variables[0]}", "Give it as -e NAME=STATE."
        )
    network = load_model(model, system)
    if not isinstance(network, Network):
        kind = type(network).__name__
        remedy = f"Use `cprm {_COMMANDS[kind]}`." if kind in _COMMANDS else "Give a network's file."
        raise Error(f"{model} holds a {kind}, not a network", remedy)
    for name in variables or ():
        if "=" in name and name not in network.states:
            raise Error(f"{name} is no variable", f"Give evidence as -e {name}.")
    observed, forced = _evidence(network, evidence or []), parse_evidence(network.states, do or [])
    options: Options = {name: value for name, value in given.items() if value is not None}  # type: ignore[assignment]
    asked = variables or None
    result: Any
    if cases is not None:
        rows = table.read(cases) if cases == "-" else load(cases)
        result = network.query_many(
            rows,
            observed,
            forced,
            variables=asked,
            keep=keep or (),
            allow_impossible=allow_impossible,
            **options,
        )
    elif joint:
        result = network.joint(variables or [], observed, forced, **options)
    elif probability:
        result = network.probability(observed, forced, **options)
    elif sample is not None:
        result = network.sample(sample, observed, forced, variables=asked, **options)
    elif k is not None:
        result = network.k_best(k, observed, forced, variables=asked, **options)
    else:
        ask = network.cost if cost else network.most_probable if best else network.query
        result = ask(observed, forced, variables=asked, **options)
    if output is not None:
        save(result, output)
    if as_json:
        print_json(result.to_dict())
    elif output is None:
        print(table.write(result) if cases is not None or sample is not None else show(result), end="")


def _refuse(flags: Mapping[str, object], kind: str) -> None:
    for flag in (flag for flag, given in flags.items() if given):
        raise Error(f"{flag} does not apply to {kind}", "Leave it out.")


def _evidence(network: "Network", texts: list[str]) -> dict[str, Any]:
    from cprm.formats import load, table
    from cprm.networks.notation import parse_evidence

    written = []
    for text in texts:
        if "=" in text or not Path(text).suffix:
            written.append(text)
            continue
        loaded = load(text)
        rows = list(loaded) if isinstance(loaded, table.Table) else [loaded]
        if len(rows) != 1 or not hasattr(rows[0], "items"):
            raise Error(f"{text} does not hold one case", "Give a table of cases with --cases.")
        written += [f"{name}={state}" for name, state in rows[0].items() if state]
    return parse_evidence(network.states, written)
