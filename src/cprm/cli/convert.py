"""`cprm convert`: one format to another."""

from typing import Annotated

import typer

from cprm.cli.models import System, load_model
from cprm.cli.output import AsJson, print_json
from cprm.errors import warn

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[str, typer.Argument(help="The file to read, or `framenet` for the bundled one.")],
    target: Annotated[str, typer.Argument(help="The file to write. Its extension names the format.")],
    system: System = None,
    as_json: AsJson = False,
) -> None:
    """Write a model in another format, with the same answers. A typed net is unfolded in PNML."""
    from cprm.formats import save

    if source == "framenet":
        from cprm.api.lexical import framenet

        save(framenet(), target)
    else:
        save(thing := load_model(source, system), target)
        # An ontology's summary also tells what a relational model has no place for.
        for note in getattr(thing.summary() if hasattr(thing, "individuals") else thing, "notes", ()):
            warn(f"note: {note}")
    if as_json:
        print_json({"source": source, "target": target})
