"""`cprm learn structure`: what each attribute depends on, and how, from data."""

from typing import Annotated

import typer
from typer import Option

from cprm.cli.learn.tables import Data, Fixed, Ignore, Iterations, Model, Output, Prior, run
from cprm.cli.models import System
from cprm.cli.output import AsJson

app = typer.Typer()


@app.command()
def structure(
    model: Model,
    data: Data,
    output: Output = None,
    max_parents: Annotated[int | None, Option(help="Of one attribute: 4 by default.")] = None,
    max_slots: Annotated[int | None, Option(help="Of one slot chain: 2 by default.")] = None,
    prior: Prior = None,
    fixed: Fixed = None,
    ignore: Ignore = None,
    iterations: Iterations = None,
    system: System = None,
    seed: int | None = None,
    as_json: AsJson = False,
) -> None:
    """Learn the parents and the tables of a Bayesian network or a relational model."""
    run(**locals(), structure=True)
