"""`cprm check`: load any supported file, and say what it is."""

from typing import Annotated

import typer

from cprm.cli.models import System, load_options
from cprm.cli.output import AsJson, print_json

app = typer.Typer()


@app.command()
def check(
    file: Annotated[str, typer.Argument(help="A model, a data file, or knowledge for the reader.")],
    system: System = None,
    as_json: AsJson = False,
) -> None:
    """Check a file, and print what it holds and what inference on it will cost."""
    from cprm.api import checking

    summary = checking.check(file, **load_options(system))
    print_json(summary.to_dict()) if as_json else print(summary)
