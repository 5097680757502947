"""`cprm learn relations`."""

from typing import Annotated

import typer

from cprm.cli.output import AsJson, print_json
from cprm.prose import counted

app = typer.Typer()


@app.command()
def relations(
    files: Annotated[list[str], typer.Argument(help="Labels files, or - for standard input.")],
    output: Annotated[str, typer.Option("--output", "-o", help="Where to write the model.")],
    alone: Annotated[bool, typer.Option("--alone", help="Leave the bundled corpus out.")] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="The sentences have more relations than are listed.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: AsJson = False,
) -> None:
    """Learn to find and label relations from labelled sentences."""
    from cprm.api import relations as api

    api.check_output(output)
    model = api.learn_relations(files, alone=alone, partial=partial, seed=seed)
    api.save_model(model, output)
    if as_json:
        print_json(model.to_dict())
    else:
        print(f"Wrote {output}, which knows {counted(len(model.labels), 'label')}.")
