"""What a tracker knows before a dialogue begins. None of it names a service or a slot."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cprm.errors import Error

VERSION = 1


class GoalModel(NamedTuple):
    request: Mapping[str, float]
    """The weight of each cue, for what the user is asking for now."""
    goal: Mapping[str, float]
    """The same, for the call that will end the task."""
    calibration: tuple[float, float]
    """From the log odds of a confidence to those of the concept being right: slope and intercept."""
    places: Mapping[str, str]
    """How people write places, in lower case, and the values that they mean."""

    def to_dict(self) -> dict[str, Any]:
        tables = {"request": dict(self.request), "goal": dict(self.goal), "places": dict(self.places)}
        return {"version": VERSION, "calibration": list(self.calibration), **tables}

    @classmethod
    def of(cls, saved: Any) -> "GoalModel":
        try:
            request, goal = ({str(k): float(v) for k, v in saved[key].items()} for key in ("request", "goal"))
            slope, intercept = map(float, saved["calibration"])
            places = {str(name): str(value) for name, value in saved["places"].items()}
            numbers = *request.values(), *goal.values(), slope, intercept
            if saved["version"] == VERSION and all(abs(each) <= 30 for each in numbers):
                return cls(request, goal, (slope, intercept), places)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            pass
        raise Error(f"these are not goal weights of version {VERSION}", "Learn them with `cprm learn goals`.")

    def __repr__(self) -> str:
        return f"<GoalModel: {len(self.request) + len(self.goal):,} weights>"
