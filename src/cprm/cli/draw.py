"""`cprm draw`."""

import sys
from typing import Annotated, Any

from typer import Argument, Option, Typer

from cprm.cli.models import System, load_model
from cprm.cli.output import AsJson, print_json
from cprm.errors import Error

app = Typer()


@app.command()
def draw(
    file: Annotated[str, Argument(help="A model, a data file, or a .txt file to read.")],
    output: Annotated[
        str | None, Option("--output", "-o", metavar="SVG", help="Save it, instead of printing it.")
    ] = None,
    evidence: Annotated[
        list[str] | None, Option("--evidence", "-e", metavar="NAME=STATE", help="For a network. Repeatable.")
    ] = None,
    only: Annotated[list[str] | None, Option(metavar="NAME", help="A variable to draw. Repeatable.")] = None,
    fire: Annotated[
        list[str] | None, Option(metavar="TRANSITION", help="For a net: fire it first. Repeatable.")
    ] = None,
    observations: Annotated[
        str | None, Option(metavar="CSV", help="For a model in time: draw its smoothed beliefs.")
    ] = None,
    parse: Annotated[str | None, Option(metavar="SENTENCE", help="For a grammar: draw its analysis.")] = None,
    system: System = None,
    as_json: AsJson = False,
) -> None:
    """Draw a model as SVG."""
    import cprm
    from cprm.formats.files import extension, read_text

    if extension(file) == ".txt":
        thing: Any = cprm.read(read_text(file))
    else:
        thing = load_model(file, system)
    if fire:
        thing = _method(thing, "--fire", "execute")().fire(*fire)
    if observations:
        thing = _method(thing, "--observations", "smooth")(cprm.load(observations))
    if parse:
        thing = _analysis(thing, parse)
    if evidence and not (hasattr(thing, "query") and hasattr(thing, "states")):
        raise Error(f"--evidence has no meaning for a {type(thing).__name__}", "Leave it out.")
    options: dict[str, Any] = {"only": only} if only else {}
    if evidence:
        from cprm.networks.notation import parse_evidence

        options["evidence"] = parse_evidence(thing.states, evidence)
    picture, output = cprm.draw(thing, **options), None if output == "-" else output
    if output:
        cprm.save(picture, output)
    if as_json:
        print_json(picture.to_dict())
    elif not output:
        sys.stdout.buffer.write(f"{picture.svg}\n".encode())


def _method(thing: object, option: str, name: str) -> Any:
    if not hasattr(thing, name):
        raise Error(f"{option} has no meaning for a {type(thing).__name__}", "Leave it out.")
    return getattr(thing, name)


def _analysis(grammar: Any, sentence: str) -> Any:
    if hasattr(grammar, "analyse"):
        found = next(iter(grammar.analyse(sentence)), None)
    else:
        found = _method(grammar, "--parse", "parse")(sentence)
    if found is None:
        raise Error("the grammar has no analysis of the sentence", "Ask `cprm parse` why.")
    return found
