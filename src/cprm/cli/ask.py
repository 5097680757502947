"""`cprm ask`."""

from typing import Annotated

import typer

from cprm.cli.models import Knowledge
from cprm.cli.output import AsJson, print_json
from cprm.errors import Error
from cprm.formats.files import read_text

app = typer.Typer()


@app.command()
def ask(
    file: Annotated[str, typer.Argument(help="A UTF-8 text file, or - for standard input.")],
    statements: Annotated[
        list[str] | None, typer.Argument(help="Statements or yes/no questions, each in quotes.")
    ] = None,
    knowledge: Knowledge = None,
    as_json: AsJson = False,
) -> None:
    """Say yes, no or unknown to a statement about a text, and why."""
    if not statements:
        raise Error("no statement is given", 'Write it like `cprm ask story.txt "The door is open."`.')
    text = read_text(file)
    from cprm.api import reading as api
    from cprm.show.answers import account

    reading = api.read(text, knowledge or ())
    answers = [reading.ask(each) for each in statements]
    if not as_json:
        print("\n\n".join(map(account, answers)))
    elif len(answers) == 1:
        print_json(answers[0].to_dict())
    else:
        print_json({"answers": [each.to_dict() for each in answers]})
