"""A dialogue's goal as text."""

from cprm.reading.dialogue.results import Goal
from cprm.show.text import aligned, printable


def show(goal: Goal, *, question: bool = True) -> str:
    """The best guess, with each part's probability in the request and in the final call."""
    if goal.intent is None:
        return f"nothing is asked of {goal.service or 'any service'} yet"
    rows = [("", "", "now", "finally", "")]
    now, finally_ = goal.request.probabilities, goal.probabilities
    for slot, value in ("intent", goal.intent), *goal.slots.items():
        belief = goal.distributions.get(slot)
        origin = f"{belief.source}{f', turn {belief.turn}' * (belief.turn is not None)}" if belief else ""
        rows.append((slot, value, f"{now[slot][value]:.2f}", f"{finally_[slot][value]:.2f}", origin))
    lines = [f"{goal.service}", *(f"  {line}" for line in aligned(rows))]
    if question:
        lines.append(f"  Ask: {goal.next_question}" if goal.next_question else "  Ready.")
    return "\n".join(map(printable, lines))
