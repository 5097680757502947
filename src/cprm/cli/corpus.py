"""What `cprm read` prints for a corpus: rows, sums, a progress bar and a last line of counts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cprm.api.corpus import CorpusReading, read_corpus
from cprm.cli.output import print_json
from cprm.errors import Error, warn
from cprm.formats import save, table
from cprm.formats.files import extension
from cprm.prose import counted
from cprm.show.pictures import draw


def print_corpus(
    file: str, about: list[str] | None, knowledge: list[str], as_json: bool, given: dict[str, Any]
) -> None:
    output, kind, chart, period = (given.pop(name, None) for name in ("output", "format", "chart", "sum"))
    if not period and (chart or given.keys() & {"date", "day_first"}):
        raise Error("--chart and the options for dates need --sum", "Add --sum day or --sum week.")
    if about and "companies" in given:
        raise Error("--about does not go with --companies", "Add it to the table.")
    if period and kind and not output:
        raise Error("--format is for the rows, which --sum does not print", "Save them with -o.")
    if chart and extension(chart) != ".svg":
        raise Error(f"the chart cannot be saved as {chart!r}", "End its name with .svg.")
    given["keep"] = [name.strip() for names in given.get("keep", ()) for name in names.split(",") if name]
    given = {"workers": None, "companies": about or None} | given
    corpus = read_corpus(file, by=period, whole=as_json and not period, knowledge=knowledge, **given)
    with _progress_bar(corpus, shown=bool(output or period) or not sys.stdout.isatty()):
        if output:
            corpus.save(output, kind)
        elif not period:
            objects = as_json or extension(file) in (".jsonl", ".ndjson")
            for line in corpus.lines(kind or ("jsonl" if objects else "csv")):
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
        sums = corpus.sums() if period else None
    if sums:
        print_json(sums.to_dict()) if as_json else print(table.write(sums), end="")
        if chart:
            save(draw(sums), chart)
    done = corpus.progress
    counts = {"bad": done.bad, "naming no company": done.unnamed, "read by an earlier run": done.recalled}
    counts["rows left out of the sums for their dates"] = sums.undated if sums else 0
    notes = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    if done.bad:
        raise Error(f"{counted(done.records, 'record')}{notes}", "The others were read.")
    if notes:
        warn(f"{counted(done.records, 'record')}{notes}.")


@contextmanager
def _progress_bar(corpus: CorpusReading, shown: bool) -> Iterator[None]:
    if not (shown and sys.stderr.isatty()):
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)
        corpus.on_progress = lambda done: bar.update(
            task,
            description=f"{done.records:,} records",
            total=None if done.share is None else 1,
            completed=done.share or 0,
            refresh=True,
        )
        yield
