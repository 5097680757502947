"""`cprm learn tables`: a model's probabilities from data. `structure` shares its arguments."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from cprm.cli.models import System, load_model
from cprm.cli.output import AsJson, print_json

app = typer.Typer()

Model = Annotated[str, Argument(help="The model to start from.")]
Data = Annotated[
    list[str],
    Argument(
        help="A CSV file or -, an SQLite database, or a CSV file for each class, as FILE or CLASS=FILE."
    ),
]
Output = Annotated[str | None, Option("--output", "-o", help="Save the learned model.")]
Prior = Annotated[
    float | None, Option(help="The prior count for each entry: by default 1, or 0.5 in time; 0 for none.")
]
Fixed = Annotated[list[str] | None, Option(help="An attribute to keep as it is.")]
Ignore = Annotated[list[str] | None, Option(help="A column or table of the data to leave out.")]
Iterations = Annotated[int | None, Option(help="The most iterations of EM.")]


@app.command()
def tables(
    model: Model,
    data: Data,
    output: Output = None,
    prior: Prior = None,
    confidence: Annotated[float | None, Option(help="How many rows each row of the model is worth.")] = None,
    fixed: Fixed = None,
    ignore: Ignore = None,
    iterations: Iterations = None,
    system: System = None,
    seed: int | None = None,
    as_json: AsJson = False,
) -> None:
    """Learn the tables of a model, by EM where values are missing."""
    run(**locals())


def run(
    model: str, system: str | None, data: list[str], output: str | None, as_json: bool, **options: Any
) -> None:
    """Only the options that are given are passed on, as each kind of model has its own."""
    from cprm.errors import Error
    from cprm.formats import save
    from cprm.show.relational import learned_dict, learned_text

    start = load_model(model, system)
    if not hasattr(start, "learn"):
        raise Error(f"{model} holds a {type(start).__name__}, which learns no tables", "Give a model first.")
    learned = start.learn(
        _load_data(data), **{name: value for name, value in options.items() if value is not None}
    )
    if output is not None:
        save(learned, output)
    if as_json:
        print_json(learned_dict(learned))
    else:
        print(learned_text(learned, tables=output is None))


def _load_data(arguments: list[str]) -> Any:
    from pathlib import Path

    from cprm.errors import Error
    from cprm.formats import load, table

    named: dict[str, Any] = {}
    for argument in arguments:
        name, _, file = ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
        loaded = table.read(file) if file == "-" else load(file)
        if len(arguments) == 1 and not name:
            return loaded
        if named.setdefault(name or Path(file).name.partition(".")[0], loaded) is not loaded:
            raise Error(f"{argument} is a second table for its class", "Join them into one file.")
    return named
