"""A reading as a short account."""

from collections import Counter

from cprm.prose import counted
from cprm.reading.knowledge import BASE
from cprm.reading.results import Inference, Reading, View
from cprm.show.plans import plan_lines
from cprm.show.text import percent, printable


def account(reading: Reading, *, why: bool = False) -> str:
    return "\n".join([_findings(reading, why=why), *skips(reading)])


def skips(reading: Reading) -> list[str]:
    reasons = Counter(each.reason for each in reading.skipped)
    return [f"Skipped {counted(count, 'part')} of the text: {why}." for why, count in reasons.items()]


def _findings(reading: Reading, *, why: bool) -> str:
    if not reading.text.strip():
        return "The text is empty, so nothing follows from it."
    plans = _joined(list(plan_lines(reading.plans, reading.choices, why=why))) if reading.plans else ""
    if parts := [*filter(None, [plans]), *(view_account(view, why=why) for view in reading.views)]:
        return "\n\n".join(parts)
    lines = ["Nothing in the text was understood to concern an economy, a policy, a firm or a plan."]
    if literal := [f'"{event.words}"' for event in reading.events if event.schema != BASE]:
        lines.append(f"Taken literally: {', '.join(literal[:5])}.")
    return _joined(lines)


def view_account(view: View, *, why: bool = False) -> str:
    if not view.informed:
        return _joined([view.why()])
    repeated = {(each.statement, each.tick) for each in view.conclusions}
    believed = [
        each
        for each in view.inferences
        if why or (each.probability > 0.5 and (each.statement, each.tick) not in repeated)
    ]
    width = max((len(each.statement) for each in (*believed, *view.conclusions)), default=0)
    lines = [view.entity.name[:1].upper() + view.entity.name[1:]]
    for each in believed:
        lines.append(_line(each, width))
        if why:
            lines += [f"        {line}" for line in each.events[0].why().splitlines()]
    if believed and view.conclusions:
        lines.append("  At the end")
    lines += [_line(each, width) for each in view.conclusions]
    if why:
        lines += [f"        {each.why()}" for each in view.hints]
    return _joined(lines)


def _joined(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))


def _line(inference: Inference, width: int) -> str:
    return f'  {percent(inference.probability)}  {inference.statement:{width}}  "{inference.words}"'
