"""`cprm parse`: sentences by a probabilistic grammar or a construction grammar."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from cprm.cli.output import AsJson, print_json_line
from cprm.errors import Error, Location, located, warn
from cprm.formats.files import read_lines

app = typer.Typer()


@app.command()
def parse(
    grammar: Annotated[
        str,
        typer.Argument(help="A .pcfg or .cfg file, a construction grammar, or `motion` for the bundled one."),
    ],
    text: Annotated[
        list[str] | None,
        typer.Argument(help="A sentence, a file with one on each line, or - for standard input."),
    ] = None,
    k: Annotated[int, Option("-k", "--best", help="How many parses to give.")] = 1,
    inside: Annotated[bool, Option("--inside", help="Also give the sum over all parses.")] = False,
    theory: Annotated[
        str | None, Option(metavar="FILE", help="A .genprob file, whose knowledge chooses among parses.")
    ] = None,
    chart: Annotated[bool, Option(help="Without it, solve the grammar's translation into GenProb.")] = True,
    limit: Annotated[int | None, Option(help="With --theory or --no-chart: the most steps to take.")] = None,
    literal: Annotated[
        bool, Option("--literal", help="Construction grammars: guess no word and take no other liberty.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Parse sentences. With --json each gives one line. The exit status is 2 if one has no parse."""
    from cprm.api.constructions import MOTION, construction_grammar
    from cprm.formats import load
    from cprm.show.grammars import show

    loaded: Any = construction_grammar() if grammar == MOTION else load(grammar)
    constructions = hasattr(loaded, "analyse")
    if not (constructions or hasattr(loaded, "parses")):
        raise Error(f"{grammar} holds a {type(loaded).__name__}, not a grammar", "Give a .pcfg file first.")
    if constructions and (inside or theory or not chart):
        raise Error("--inside, --theory and --no-chart are for probabilistic grammars", "Leave them out.")
    if literal and not constructions:
        raise Error("--literal is for construction grammars", "Leave it out.")
    if limit is not None and chart and not theory:
        raise Error("--limit is for the solver", "Add --theory or --no-chart, or leave it out.")
    options: dict[str, Any] = {"robust": not literal}
    if not constructions:
        options = {"inside": inside, "theory": theory and load(theory), "chart": chart, "limit": limit}
    sentences, failed = _sentences(text or ["-"]), 0
    for where, sentence in sentences:
        with located(where):
            result = (loaded.analyse if constructions else loaded.parses)(sentence, k, **options)
        if as_json:
            print_json_line(result.to_dict())
        elif result or constructions:
            print(result if constructions else show(result), end="\n\n" if len(sentences) > 1 else "\n")
        if not result:
            failed += 1
            reason = "no analysis covers the sentence." if constructions else str(result.failure)
            if len(sentences) == 1:
                raise Error(reason.removesuffix("."), where=where)
            warn(reason, where)
    if failed:
        raise Error(f"there is no parse for {failed:,} of the {len(sentences):,} sentences")


def _sentences(text: list[str]) -> list[tuple[Location | None, str]]:
    source = " ".join(text)
    is_file = os.access(source, os.F_OK) and not Path(source).is_dir()
    if not (source == "-" or is_file or re.fullmatch(r"\S+\.(txt|gz)", source)):
        return [(None, source)]
    lines = enumerate(read_lines(source), 1)
    if not (found := [(number, line) for number, line in lines if line.strip()]):
        raise Error("there is no sentence to parse", "Give one on each line.", Location(source))
    return [(Location(source, number), line) for number, line in found]
