"""`cprm frames`."""

from typing import Annotated

import typer

from cprm.cli.output import AsJson, print_json
from cprm.errors import Error
from cprm.formats.files import read_text

app = typer.Typer()

Release = Annotated[str | None, typer.Option(help="The folder of your own FrameNet release.")]


@app.command()
def frames(
    file: Annotated[str | None, typer.Argument(help="A UTF-8 text file, or - for standard input.")] = None,
    target: Annotated[
        list[str] | None,
        typer.Option("--target", "-t", metavar="START:END", help="Only these characters. May be repeated."),
    ] = None,
    infer: Annotated[bool, typer.Option("--infer", help="Add what each frame implies.")] = False,
    frame: Annotated[str | None, typer.Option(help="Read no text: show what this frame implies.")] = None,
    save_net: Annotated[str | None, typer.Option(help="With --frame: write its x-schema here.")] = None,
    save_model: Annotated[
        str | None, typer.Option(help="With --frame: write its relational model here.")
    ] = None,
    framenet: Release = None,
    model: Annotated[str | None, typer.Option(help="A file from `cprm learn frames`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the FrameNet frames of a text, their roles, and what they imply."""
    if (file or target) if frame else (save_net or save_model):
        raise Error("these options do not go together", "Give either a text, or --frame and what to save.")
    text, spans = "" if frame else read_text(file or "-"), [_span(each) for each in target or ()]
    from cprm.api import frames as api
    from cprm.formats import save
    from cprm.show.frames import account, scenario_account

    if frame:
        scenario = api.scenario(frame, framenet=framenet, model=model)
        if save_net:
            save(scenario.net, save_net)
        if save_model:
            save(scenario.model, save_model)
        print_json(scenario.to_dict()) if as_json else print(scenario_account(scenario))
    else:
        found = api.frames(text, spans or None, infer=infer, framenet=framenet, model=model)
        print_json(found.to_dict()) if as_json else print(account(found))


def _span(text: str) -> tuple[int, int]:
    try:
        start, end = map(int, text.split(":"))
    except ValueError:
        raise Error(
            f"the target {text!r} is not START:END", "Give character offsets, such as 11:19."
        ) from None
    return start, end
