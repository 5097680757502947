"""Corrections to FrameNet's role bindings, as JSON."""

from cprm.formats import json_values
from cprm.formats.files import PathLike
from cprm.language.scenarios.episodes import Amendments


def read(path: PathLike) -> Amendments:
    content = json_values.read(path)
    return Amendments(
        {(each["frame"], each["parent"]): each["roles"] for each in content["rebound"]},
        frozenset((each["frame"], each["parent"]) for each in content["denied"]),
    )
