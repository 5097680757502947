"""How a command is told which model of a file, and what knowledge, to load."""

from typing import Annotated, Any

from typer import Option

System = Annotated[str | None, Option(help="The system of an O3PRM file.")]
Knowledge = Annotated[
    list[str] | None, Option("--knowledge", "-k", help="A further .cprm file. May be repeated.")
]


def load_model(file: str, system: str | None) -> Any:
    from cprm.formats import load

    return load(file, **load_options(system))


def load_options(system: str | None) -> dict[str, str]:
    return {"system": system} if system else {}
