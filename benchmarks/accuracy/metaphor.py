"""Metaphor."""

import zlib
from collections import defaultdict

import cprm
from benchmarks.accuracy.scoring import show_miss
from benchmarks.measuring import DATA, HERE, records
from benchmarks.rows import count

MARGIN = 0.005


def measured(pair, side):
    view = cprm.read(pair[side]).about(pair["about"])
    return (
        view.outlook[pair["measure"]] if pair["measure"] in view.outlook else getattr(view, pair["measure"])
    )


def contrasts():
    """The two texts of a pair in `benchmarks/contrasts/` differ only in aspect, negation, manner or who does
    what to whom. A pair counts if the actor's difficulty, failure or outlook comes out in the right order by
    more than 0.005. The misses of the untuned pairs have never been listed, but the model that wrote them
    then wrote the knowledge, so they share a vocabulary. Of 72 pairs written after the knowledge, 89% were
    right before it was corrected for them. Expect that of new pairs, and least of those about who does
    what."""
    for name in ("untuned", "tuning"):
        right = defaultdict(list)
        for pair in records(HERE / "contrasts" / f"{name}.jsonl"):
            higher, lower = measured(pair, "higher"), measured(pair, "lower")
            right[pair["contrast"]].append(ordered := higher > lower + MARGIN)
            show_miss(
                name == "tuning" and not ordered,
                f"{pair['higher']} {higher:.3f}",
                f"{pair['lower']} {lower:.3f}",
            )
        yield count(f"All {name} pairs", [each for marks in right.values() for each in marks], 0.9)
        if name == "untuned":
            yield from (count(f"Those of {contrast}", marks) for contrast, marks in sorted(right.items()))


def verbs():
    """A verb counts as a metaphor if `reading.event_at(offset).metaphor` is not `None`. MOH-X (Mohammad,
    Shutova and Turney) is split by verb into two halves. Misses in the open half guided the word lists; of
    the closed half only totals were seen, and its standard error is 3 points. The metaphors that the reader
    misses are chiefly those in which every participant is concrete. It leaves worn verbs such as "take" and
    "go" literal on purpose, so it finds far fewer of the metaphors that a linguist would mark in running
    text. The sense chooser weighs on ambiguous nouns only: for the verb, its choice of an abstract sense
    finds no more metaphors than it invents.

    The last row reads a quarter of InScript's stories of everyday life. They have no labels for metaphor, so
    the rest include both mistakes and real ones. Mistakes in another quarter guided the lists of nouns."""
    right = defaultdict(list)
    for case in records(DATA / "narrative/mohx/sentences.jsonl"):
        half = "closed" if zlib.crc32(case["verb"].encode()) % 2 else "open"
        offset = sum(len(word) + 1 for word in case["text"].split(" ")[: case["index"]])
        event = cprm.read(case["text"]).event_at(offset)
        right[half, case["label"]].append(agrees := bool(event and event.metaphor) == bool(case["label"]))
        show_miss(
            half == "open" and not agrees, "{label} {verb}: {text}".format(**case), event and event.schema
        )
    for half, target in ("closed", 0.72), ("open", None):
        yield count(f"MOH-X, {half} half", right[half, 0] + right[half, 1], target)
        yield count("Its literal uses", right[half, 0])
        yield count("Its metaphors", right[half, 1])
    readings = cprm.read_many(
        each["text"] for each in records(DATA / "narrative/inscript/stories.jsonl")[1::4]
    )
    yield count(
        "Everyday events taken literally", [e.metaphor is None for each in readings for e in each.events]
    )


PARTS = (contrasts, verbs)
