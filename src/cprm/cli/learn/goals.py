"""`cprm learn goals`: the weights of the dialogue tracker."""

from typing import Annotated

import typer
from typer import Argument, Option

from cprm.cli.output import AsJson, print_json

app = typer.Typer()


@app.command()
def goals(
    schema: Annotated[str, Argument(help="The services, as JSON.")],
    dialogues: Annotated[
        str, Argument(help="Dialogues with their states and goals, one on each line, or -.")
    ],
    output: Annotated[str, Option("--output", "-o", help="Save the weights, as JSON.")],
    seed: Annotated[int, Option(min=0)] = 0,
    as_json: AsJson = False,
) -> None:
    """Learn the weights by which `cprm dialogue` finds goals."""
    import json

    from cprm.api.dialogue import learn_goals
    from cprm.errors import Location, located
    from cprm.formats import json_values
    from cprm.formats.files import write_text

    with located(Location(schema)):
        model = learn_goals(json_values.read(schema), dialogues, seed)
    write_text(output, json.dumps(model.to_dict(), indent=0) + "\n")
    print_json(model.to_dict()) if as_json else print(model)
