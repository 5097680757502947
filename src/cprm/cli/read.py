"""`cprm read`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cprm.cli.models import Knowledge
from cprm.cli.output import AsJson, print_json
from cprm.cli.workers import Scheduler
from cprm.errors import Error, warn
from cprm.formats.files import extension, read_text, write_text

if TYPE_CHECKING:
    from cprm.reading.results import Reading

app = typer.Typer()

_FOR_CORPORA = (
    *("column", "keep", "companies", "output", "format", "sum", "date", "day_first", "chart", "workers"),
    "scheduler",
)


def _corpus_option(text: str, metavar: str | None, *names: str) -> Any:
    return typer.Option(*names, help=f"Corpora: {text}", metavar=metavar, show_default=False)


@app.command()
def read(
    file: Annotated[
        str, typer.Argument(help="A UTF-8 text file, a folder, JSON Lines, CSV, or - for standard input.")
    ] = "-",
    about: Annotated[
        list[str] | None, typer.Option(help="Report only on this phrase. Corpora: repeatable.")
    ] = None,
    knowledge: Knowledge = None,
    why: Annotated[
        bool, typer.Option("--why", help="Show the schemas and maps behind each inference.")
    ] = False,
    grammar: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|motion",
            help="Read by a construction grammar (`motion` is bundled), or attach phrases by a .pcfg file.",
        ),
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="CONJUNCTION", help="Answer a query of the story's plans.")
    ] = None,
    each_word: Annotated[bool, typer.Option("--each-word", help="Show the plans after each word.")] = False,
    html: Annotated[bool, typer.Option("--html", help="Give one self-contained page.")] = False,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Save the page or the rows. A killed run resumes."
        ),
    ] = None,
    column: Annotated[str | None, _corpus_option("the column of texts; `text` by default.", "NAME")] = None,
    keep: Annotated[list[str] | None, _corpus_option("columns to copy. Repeatable.", "A,B")] = None,
    companies: Annotated[str | None, _corpus_option("a table of companies and aliases.", "CSV")] = None,
    format: Annotated[str | None, _corpus_option("how to write the rows.", "csv|tsv|jsonl")] = None,
    sum: Annotated[str | None, _corpus_option("print each company's sums instead.", "day|week")] = None,
    date: Annotated[str | None, _corpus_option("the column of dates; `date` by default.", "NAME")] = None,
    day_first: Annotated[
        bool | None, _corpus_option("how to read 01/02/2024.", None, "--day-first/--month-first")
    ] = None,
    chart: Annotated[str | None, _corpus_option("save a chart of the sums.", "SVG")] = None,
    workers: Annotated[int | None, _corpus_option("processes; one a core by default.", "N")] = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Read a text, or a corpus of them, and say what follows."""
    output = None if output == "-" else output
    given = {name: value for name, value in locals().items() if name in _FOR_CORPORA and value is not None}
    from cprm.formats.corpus import is_corpus

    if html and (as_json or about):
        raise Error(f"--html does not go with --{'json' if as_json else 'about'}", "Leave one out.")
    forms = {"html": html, "about": about, "query": query is not None, "each-word": each_word}
    chosen = [name for name, on in forms.items() if on]
    others = [name for name, on in (("why", why), ("grammar", each_word and grammar)) if on]
    if (query is not None or each_word) and len(clashing := chosen + others) > 1:
        raise Error(f"--{clashing[0]} does not go with --{clashing[1]}", "Leave one out.")
    if is_corpus(file) or (file == "-" and given.keys() - {"output"}):
        single = {**forms, "about": None, "why": why, "grammar": grammar}
        for name in (name for name, on in single.items() if on):
            raise Error(f"--{name} is for one text", "Leave it out, or give a .txt file.")
        from cprm.cli.corpus import print_corpus

        print_corpus(file, about, knowledge or [], as_json, given)
        return
    for name in given.keys() - ({"output"} if html else set()):
        raise Error(
            f"--{name.replace('_', '-')} is for corpora",
            "Give a folder, JSON Lines or CSV. Lines under the heading `text` make a .tsv file.",
        )
    if about and len(about) > 1:
        raise Error("--about is given more than once for one text", "Give one, or none for every actor.")
    text = read_text(file)
    from cprm.api import reading as api

    if each_word:
        _follow(api.listen(knowledge or ()).follow(text), as_json)
        return
    if grammar and extension(grammar) in (".pcfg", ".cfg"):
        from cprm.formats import load

        reading = api.read(text, knowledge or (), grammar=load(grammar))
    elif grammar:
        from cprm.api.constructions import read_constructions

        reading = read_constructions(text, grammar, knowledge or ())
        for liberty in reading.liberties:
            warn(f"note: {liberty}")
    else:
        reading = api.read(text, knowledge or ())
    from cprm.show.reading import account, skips, view_account

    if html:
        from cprm.show.page import reading_page

        page = reading_page(reading)
        write_text(output, page) if output else sys.stdout.buffer.write(page.encode(errors="replace"))
    elif query is not None:
        from cprm.show.plans import matches_text

        matches = reading.query(query)
        print_json({"matches": [each.to_dict() for each in matches]}) if as_json else print(
            matches_text(matches)
        )
    elif not about:
        print_json(reading.to_dict()) if as_json else print(account(reading, why=why))
    elif view := reading.about(about[0]):
        print_json(view.to_dict()) if as_json else print(
            view_account(view, why=why), *skips(reading), sep="\n"
        )
    else:
        raise Error(f"the text does not mention {about[0]!r}", "Give a phrase as the text has it.")


def _follow(beliefs: Iterator[tuple[str, "Reading"]], as_json: bool) -> None:
    from cprm.show.plans import belief_line

    if as_json:
        words = [{"word": word, "plans": [each.to_dict() for each in now.plans]} for word, now in beliefs]
        print_json({"words": words})
        return
    for word, now in beliefs:
        print(belief_line(word, now.plans))
