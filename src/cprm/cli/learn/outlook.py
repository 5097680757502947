"""`cprm learn outlook`."""

from typing import Annotated

import typer

from cprm.cli.models import Knowledge
from cprm.cli.output import AsJson, print_json

app = typer.Typer()


@app.command()
def outlook(
    files: Annotated[
        list[str], typer.Argument(help="Labelled texts, as CSV or JSON Lines, or - for standard input.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="The .arrays file to write.")],
    text: Annotated[str, typer.Option("--text", "--column", help="The column of texts.")] = "text",
    about: Annotated[str, typer.Option(help='The column of phrases, or "" if there is none.')] = "about",
    label: Annotated[str, typer.Option(help="The column of labels: better, same or worse.")] = "outlook",
    knowledge: Knowledge = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: AsJson = False,
) -> None:
    """Refit the reader's outlook to your own labels."""
    from cprm.api.outlook import learn_outlook

    learned = learn_outlook(files, output, knowledge=knowledge or (), columns=(text, about, label), seed=seed)
    if as_json:
        print_json(learned.to_dict())
    else:
        print(f"Wrote {output}. Give it to `cprm read` with --knowledge.")
        print(
            f"Of {learned.labels:,} labels, the reader had {learned.before:.0%} right, "
            f"and now has {learned.after:.0%} by cross-validation."
        )
