"""`cprm project`: what holds after some actions."""

from typing import Annotated, Any

import typer
from typer import Option

from cprm.cli.output import AsJson, print_json
from cprm.errors import Error

app = typer.Typer()
Texts = list[str] | None


@app.command()
def project(
    file: Annotated[str, typer.Argument(help="A .cprm file with an action theory, or -.")],
    actions: Annotated[Texts, typer.Argument(help="The actions, in order.")] = None,
    given: Annotated[
        Texts, Option("--given", "-g", help="Evidence: `initially FORMULA` or `FORMULA after ACTIONS`.")
    ] = None,
    history: Annotated[bool, Option("--history", help="The posterior at every step.")] = False,
    best: Annotated[bool, Option("--most-probable", help="The most probable sequence of states.")] = False,
    entails: Annotated[
        str | None, Option(help="A formula: must it hold after the actions? If not, show a counterexample.")
    ] = None,
    save_model: Annotated[
        str | None, Option(help="Save the compiled coordinated model as this .cprm file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the posterior of an action theory's fluents after some actions, or what must hold then."""
    from cprm.coordinated.actions import ActionTheory
    from cprm.formats import load, save
    from cprm.show.actions import show

    modes = {"--history": history, "--most-probable": best, "--entails": entails is not None}
    if len(chosen := [flag for flag, wanted in modes.items() if wanted]) > 1:
        raise Error(f"{' and '.join(chosen)} are different questions", "Ask one at a time.")
    theory = load(file)
    if not isinstance(theory, ActionTheory):
        raise Error(
            f"{file} holds a {type(theory).__name__}, not an action theory",
            "Give a file that starts with `fluent`.",
        )
    plan = [name for text in actions or () for name in theory.plan(text)]
    result: Any
    if entails is not None:
        result = theory.entails(entails, plan, given or ())
    else:
        result = (theory.most_probable if best else theory.project)(plan, given or ())
    if save_model is not None:
        save(theory.model, save_model)
    if as_json:
        print_json((result.history if history else result).to_dict())
    else:
        print(show(result, history=history), end="")
