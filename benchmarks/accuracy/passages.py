"""Passages."""

import re

import cprm
from benchmarks.accuracy.scoring import likeliest, show_miss
from benchmarks.measuring import HERE, records
from benchmarks.rows import count


def answers(reading, check):
    """What the reader says to each question of a check."""
    if "event" in check:
        event = reading.event_at(re.search(rf"\b{re.escape(check['event'])}\b", reading.text).start())
        if event is None:
            return {"metaphor": False}
        return {
            "happened": event.happened > 0.5,
            "phase": likeliest(event.phase),
            "metaphor": bool(event.metaphor),
        }
    view = reading.about(check["about"])
    if view is None or not view.informed:
        return {"informed": False}
    levels = {name: "high" if getattr(view, name) > 0.5 else "low" for name in ("difficulty", "failure")}
    return {"informed": True, "outlook": likeliest(view.outlook), **levels}


def misses(case):
    if "text" not in case:
        higher, lower = (cprm.read(case[side]).about(case["about"]) for side in ("higher", "lower"))
        ordered = higher and lower and getattr(higher, case["measure"]) > getattr(lower, case["measure"])
        return [] if ordered else [(higher, lower)]
    reading = cprm.read(case["text"])
    given = [(check, answers(reading, check)) for check in case["expect"]]
    return [
        (check, said)
        for check, said in given
        if any(said.get(key) != value for key, value in check.items() if key not in ("about", "event"))
    ]


def passages():
    """The passages of `benchmarks/passages/` and their expectations were written without sight of the
    knowledge files. A passage counts if all of its checks hold. A pair differs only in aspect, negation or a
    later recovery, and counts if it comes out in the right order. The passages are short and their
    expectations clear-cut, so expect less of real news. Many misses come from a wrong parse, or from a
    description tied to the wrong actor."""
    for name in ("unseen", "tuning"):
        right = {"Passages": [], "Pairs": []}
        for case in records(HERE / "passages" / f"{name}.jsonl"):
            if wrong := misses(case):
                show_miss(name == "tuning", case.get("text") or case, *wrong)
            right["Passages" if "text" in case else "Pairs"].append(not wrong)
        for kind, marks in right.items():
            yield count(f"{kind}, {name}", marks, 0.8 if (kind, name) == ("Passages", "unseen") else None)


PARTS = (passages,)
