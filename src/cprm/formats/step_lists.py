"""Step lists, as JSON: each has a `scenario`, its `steps`, and perhaps a label for each in `events`."""

import re
from collections import Counter

from cprm import limits
from cprm.errors import Error, Location, located
from cprm.formats import json_values
from cprm.formats.files import PathLike
from cprm.json_fields import Fields
from cprm.limits.step_lists import CHARACTERS, FILE_STEPS, LIST_STEPS, SCENARIO_STEPS, SCENARIOS
from cprm.reading.plans.learning.results import StepList

_LAYOUT = 'Write each list like {"scenario": "making tea", "steps": ["boil water", "pour it"]}.'
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f]")


def read(path: PathLike) -> dict[str, list[StepList]]:
    """The lists of each scenario. Names of fields and scenarios match in any letter case."""
    found: dict[str, list[StepList]] = {}
    sizes, total = Counter[str](), 0
    for where, entry in json_values.entries(path):
        with located(where):
            example = _example(Fields(entry, "a step list", "scenario steps events"), where)
            key = key_of(example.scenario)
            found.setdefault(key, []).append(example)
            sizes[key] += len(example.steps)
            total += len(example.steps)
            limits.check("steps for one scenario", sizes[key], SCENARIO_STEPS, "Learn from a sample.")
            limits.check("steps in a file", total, FILE_STEPS, "Split it by scenario.")
            limits.check("scenarios", len(found), SCENARIOS, "Split the file.")
    if not found:
        raise Error("the file holds no step lists", _LAYOUT, Location(str(path)))
    return found


def key_of(scenario: str) -> str:
    return " ".join(scenario.lower().replace("_", " ").split())


def _example(fields: Fields, where: Location) -> StepList:
    scenario, steps = fields.get("scenario", str).strip(), fields.get("steps")
    if not scenario:
        raise Error("the field 'scenario' holds no text", _LAYOUT)
    if not (isinstance(steps, list) and all(isinstance(each, str) for each in steps)):
        raise Error("the field 'steps' is not a list of texts", _LAYOUT)
    limits.check("steps in a list", len(steps), LIST_STEPS, "Make some of them a scenario of their own.")
    labels = fields.get("events", default=[]) or [None] * len(steps)
    if not (isinstance(labels, list) and all(isinstance(each, str | int | None) for each in labels)):
        raise Error("the field 'events' is not a list of labels", "Give a text or null for each step.")
    if len(labels) != len(steps):
        cause = f"there are {len(steps)} steps but {len(labels)} events"
        raise Error(cause, "Label each step, or give null.")
    labels = ["" if each is None else key_of(str(each)) for each in labels]
    longest = max(map(len, [scenario, *steps, *labels]))
    limits.check("characters in a step, label or scenario", longest, CHARACTERS, "Keep each to a phrase.")
    steps = [" ".join(_UNSEEN.sub(" ", each).split()) for each in steps]
    if not any(steps):
        raise Error("the list has no steps", "Give it some, or remove the line.")
    return StepList(scenario, tuple(steps), tuple(labels), where)
