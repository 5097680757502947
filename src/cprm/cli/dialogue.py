"""`cprm dialogue`: follow a user's goal through recorded turns, or at a prompt."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from cprm.cli.output import print_json_line
from cprm.errors import Error, Location, located

if TYPE_CHECKING:
    from cprm.api.dialogue import GoalTracker

app = typer.Typer()


@app.command()
def dialogue(
    turns: Annotated[
        str | None,
        Argument(help="Turns or whole dialogues as JSON lines, or -. With none, type at a prompt."),
    ] = None,
    schema: Annotated[str | None, Option(help="The services, as JSON; by default, one for hotels.")] = None,
    service: Annotated[str | None, Option(help="The service to follow; by default, the one in use.")] = None,
    say: Annotated[list[str] | None, Option(help="A user's words, in place of the prompt.")] = None,
    database: Annotated[str | None, Option(help="A CSV file in which the prompt looks requests up.")] = None,
    today: Annotated[str | None, Option(help="The day that typed dates count from, as 2025-03-01.")] = None,
    calibrated: Annotated[bool, Option("--calibrated", help="Take confidences at face value.")] = False,
    weights: Annotated[str | None, Option(help="Weights from `cprm learn goals`.")] = None,
    restore: Annotated[str | None, Option(help="Go on from a saved tracker.")] = None,
    save: Annotated[str | None, Option(help="Save the tracker at the end, as JSON.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the goal after each user turn as a JSON line.")
    ] = False,
) -> None:
    """Print the user's goal after each turn, and what is most worth asking next."""
    from cprm.api.dialogue import GoalTracker
    from cprm.formats import json_values
    from cprm.formats.files import write_text
    from cprm.reading.dialogue.model import GoalModel

    if restore and (schema or service or today or calibrated or weights):
        raise Error("a restored tracker has its own schema and settings", "Leave them out.")
    if turns and (say or database):
        raise Error("--say and --database are for typed turns", "Leave out the file of turns.")
    saved, services = (json_values.read(each) if each else None for each in (restore, schema))
    with located(Location(weights or "")):
        model = GoalModel.of(json_values.read(weights)) if weights else None
    if schema and services is None:
        raise Error("the schema is null", "List its services.", Location(schema))

    def start(own: Any = None) -> GoalTracker:
        if restore:
            return GoalTracker.from_dict(saved)
        return GoalTracker(services, service or own, calibrated=calibrated, today=today, model=model)

    with located(Location(file) if (file := restore or schema) else None):
        tracker = start()
    if turns:
        tracker = _follow(turns, tracker, start, as_json)
    else:
        _converse(tracker, say, database, as_json)
    if save:
        write_text(save, tracker.to_json() + "\n")


def _follow(
    file: str, tracker: "GoalTracker", start: Callable[[Any], "GoalTracker"], as_json: bool
) -> "GoalTracker":
    from cprm.formats import json_values
    from cprm.json_fields import Fields
    from cprm.reading.dialogue.turns import USER, fields_of, speaker_of
    from cprm.show.dialogue import show

    def observe(turn: Any, place: dict[str, Any]) -> None:
        goal = tracker.observe(turn)
        if speaker_of(fields_of(turn)) == USER:
            heading = ", ".join(f"{key} {value}" for key, value in place.items())
            print_json_line(place | goal.to_dict()) if as_json else print(f"{heading}: {show(goal)}")

    where = None
    for where, entry in json_values.entries(file):
        with located(where):
            if not isinstance(entry, dict) or "turns" not in map(str.lower, entry):
                observe(entry, {"line": where.line})
                continue
            whole = Fields(entry, "a dialogue", "turns id service services")
            tracker = start(whole.get("service", str, "") or None)
            for number, turn in enumerate(whole.get("turns", list)):
                observe(turn, {"dialogue": whole.get("id", default=where.line), "turn": number})
    if where is None:
        raise Error("the file holds no turns", "Write one on each line.", Location(file))
    return tracker


def _converse(tracker: "GoalTracker", said: list[str] | None, database: str | None, as_json: bool) -> None:
    from cprm.formats import table
    from cprm.reading.dialogue.clerk import Clerk
    from cprm.show.dialogue import show

    clerk = Clerk(tracker, list(table.read(database)) if database else None)
    prompt = "> " if not said and sys.stdin.isatty() else ""
    if prompt:
        print(
            f"{tracker.goal.next_question or 'Go on.'} (Ctrl-D ends.)\n{prompt}",
            end="",
            file=sys.stderr,
            flush=True,
        )
    for line in said or (raw.decode("utf-8-sig", "replace") for raw in sys.stdin.buffer):
        if line.strip():
            if line.lstrip().startswith("{"):
                raise Error("this is JSON, not a user's words", "Give - to read turns from standard input.")
            goal, reply = clerk.answer(line)
            if as_json:
                print_json_line(goal.to_dict() | {"reply": reply})
            else:
                print(f"{show(goal, question=False)}\n{reply}", flush=True)
        print(prompt, end="", file=sys.stderr, flush=True)
