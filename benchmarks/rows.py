"""Rows of the pages' tables. Each is a dict by column, whose last two are a figure and its target."""

import math

MISSED, LOST = "**missed**", "**lost**"


def number(value):
    """Three significant digits, or all of those before the point."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}" if value else "0"


def duration(seconds):
    return f"{number(seconds)} s" if seconds >= 0.9995 else f"{number(1000 * seconds)} ms"


def megabytes(size):
    return f"{size:,.0f} MB"


def verdict(target, met):
    return target if met else f"{target}, {MISSED}"


def ratio(job, ours, peer, theirs, figure, target):
    return {"Job": job, "cprm": ours, "Peer": peer, "Peer's": theirs, "Ratio": figure, "Target": target}


def faster(job, ours, peer, theirs, target=2):
    """Times, where the peer does the same job. With no target, a slower time is still marked."""
    times = theirs / ours
    wanted = verdict(f"{target:,}x", times >= target) if target else LOST * (times < 1)
    return ratio(job, duration(ours), peer, duration(theirs), f"{number(times)}x as fast", wanted)


def within(job, ours, peer, theirs, target=None, shown=duration):
    """Costs, where the peer does only a part of the job, or where the cost is memory."""
    wanted = verdict(f"at most {target}x", ours <= target * theirs) if target else ""
    return ratio(job, shown(ours), peer, shown(theirs), f"{number(ours / theirs)}x as much", wanted)


def figure(measure, value, target="", met=True, **beside):
    """What has no peer. `beside` gives further columns."""
    return {"Measure": measure, **beside, "cprm": value, "Target": verdict(target, met)}


def at_least(measure, value, target=None, shown="{:.3f}", **beside):
    wanted = shown.format(target) if target else ""
    return figure(measure, shown.format(value), wanted, not target or value >= target, **beside)


def at_most(measure, value, target=None, shown="{:.3f}", **beside):
    """`shown` is a format, or a function."""
    show = shown.format if isinstance(shown, str) else shown
    wanted = f"at most {show(target)}" if target else ""
    return figure(measure, show(value), wanted, not target or value <= target, **beside)


def count(measure, marks, target=None, **beside):
    """How many of the marks are true. The target is a share."""
    share = sum(marks) / len(marks)
    value, wanted = f"{sum(marks):,} of {len(marks):,} ({share:.1%})", f"{target:.0%}" if target else ""
    return figure(measure, value, wanted, not target or share >= target, **beside)
