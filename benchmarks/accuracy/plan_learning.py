"""Learning plans.

A plan is learned for each of the 40 activities of DeScript (Wanzare and others, 2016), from three fifths of
the lists. One fifth served to choose settings, and the last is scored here. Nothing learned from DeScript is
kept or shipped.
"""

import json
import shutil
import tempfile
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

from benchmarks.accuracy.scoring import f1_cells
from benchmarks.measuring import DATA, HERE
from benchmarks.measuring import records as read_records
from benchmarks.rows import at_least, count
from cprm.api import BUNDLED, plans
from cprm.api.plan_learning import learn_plan
from cprm.api.reading import reader
from cprm.reading.plans.learning.deeds import imperative

FIFTHS = ("learning", "learning", "learning", "tuning", "test")
BARE = 'import "things.cprm"\nimport "acts.cprm"\nplan trip\n  abstract\n  slot destination: Place\n'
NO_PLAN = HERE / "stories" / "none_tuning.jsonl"
BUNDLED_TYPES = {
    "baking a cake": "baking_cake",
    "borrowing a book from the library": "borrowing_book",
    "changing batteries in an alarm clock": "changing_battery",
    "checking in at an airport": "air_trip",
    "cleaning up a flat": "cleaning_home",
    "cooking pasta": "cooking_pasta",
    "doing laundry": "doing_laundry",
    "eating in a fast food restaurant": "eating_out",
    "flying in an airplane": "air_trip",
    "fueling a car": "fuelling_car",
    "getting a hair cut": "getting_haircut",
    "going bowling": "bowling",
    "going grocery shopping": "shopping",
    "going on a train": "train_trip",
    "going to the dentist": "dentist_visit",
    "going to the swimming pool": "swimming",
    "going to the theater": "seeing_show",
    "having a barbecue": "having_barbecue",
    "ironing laundry": "ironing",
    "making a bonfire": "making_campfire",
    "making coffee": "making_coffee",
    "making scrambled eggs": "scrambling_eggs",
    "ordering a pizza": "ordering_pizza",
    "planting a tree": "planting_tree",
    "playing tennis": "playing_tennis",
    "renovating a room": "painting_room",
    "repairing a flat bicycle tire": "fixing_flat_tire",
    "riding on a bus": "bus_trip",
    "sewing a button": "sewing_button",
    "taking a bath": "taking_bath",
    "taking a child to bed": "putting_child_to_bed",
    "taking a shower": "taking_shower",
    "taking the underground": "train_trip",
    "washing dishes": "washing_dishes",
    "washing one's hair": "washing_hair",
}


def story(record):
    """The text, and for each of its characters the step that it belongs to."""
    sentences = [f"I {imperative(each)}. " for each in record["steps"]]
    return "".join(sentences), [at for at, each in enumerate(sentences) for _ in each]


def learned_from(records, folder, labelled):
    source, output = (folder / f"{labelled}.{extension}" for extension in ("jsonl", "cprm"))
    lines = (json.dumps(each if labelled else each | {"events": None}) for each in records)
    source.write_text("\n".join(lines))
    return {each.scenario: each for each in learn_plan(source, output)}, output


def without_library(output, folder):
    """A reader that has the library's things and acts, but only the learned plans."""
    shutil.copytree(BUNDLED / "plans", folder / "plans", dirs_exist_ok=True)
    (folder / "plans" / "all.cprm").write_text(BARE)
    with mock.patch.object(plans, "BUNDLED", folder):
        return reader(shutil.copy(output, output.with_suffix(".alone.cprm")))


def longest(reading):
    """The believed plan that explains the most."""
    believed = [each for each in reading.plans if each.probability > 0.5]
    return max(believed, key=lambda plan: sum(len(each.events) for each in plan.steps), default=None)


def recognition(name, readings, records, wanted):
    found = [longest(each) for each in readings]
    right = [bool(plan and wanted(each) & set(plan.types)) for plan, each in zip(found, records, strict=True)]
    return count(f"The activity, by {name}; {found.count(None) / len(found):.1%} get no plan", right)


def labels_of(step, records):
    return [events[at] for line, at in step.examples if (events := records[line - 1]["events"])]


def b_cubed(pairs):
    """The F1 of clusters against labels, from (cluster, label) for each item."""
    both, clusters, labels = Counter(pairs), Counter(c for c, _ in pairs), Counter(k for _, k in pairs)
    precision = sum(n * n / clusters[c] for (c, _), n in both.items()) / len(pairs)
    recall = sum(n * n / labels[k] for (_, k), n in both.items()) / len(pairs)
    return 2 * precision * recall / (precision + recall)


def clustering(learned, records):
    """A step that is left out counts as a cluster of its own."""
    steps = {one: step.name for plan in learned.values() for step in plan.steps for one in step.examples}
    ours, by_word = defaultdict(list), defaultdict(list)
    for line, record in enumerate(records, 1):
        for at, label in enumerate(record["events"] or ()):
            ours[record["scenario"]].append((steps.get((line, at), (line, at)), label))
            by_word[record["scenario"]].append((imperative(record["steps"][at]).split(" ")[0], label))
    mean, baseline = (sum(map(b_cubed, each.values())) / len(each) for each in (ours, by_word))
    return at_least(f"B-cubed F1 of the clusters, where grouping by first word has {baseline:.3f}", mean)


def agreement(name, learned, records, readings, held_out):
    counts = Counter()
    for record, reading in zip(held_out, readings, strict=True):
        if record["events"]:
            plan, places = learned[record["scenario"]], story(record)[1]
            votes = {each.name: Counter(labels_of(each, records)).most_common(1) for each in plan.steps}
            found = {
                (places[event.span[0]], label)
                for each in reading.plans
                if each.type == plan.type and each.probability > 0.5
                for step in each.steps
                for event in step.events
                for label, _ in votes[step.name]
            }
            gold = set(enumerate(record["events"]))
            counts.update(right=len(found & gold), found=len(found), wanted=len(gold), lists=1)
    score, detail = f1_cells(counts["right"], counts["found"], counts["wanted"])
    return at_least(f"Step F1 in {counts['lists']} lists, by {name}; {detail}", score)


def descript():
    """A held-out list is read as a story, with "I" before each step and without its title. Its activity is
    that of the believed plan that explains the most. DeScript's experts labelled the steps of some lists for
    ten activities. A learned step stands for the label that most of its examples have, and a held-out step is
    right if reading matches it to a learned step with its label. Clusters are measured on the lists learned
    from, and their settings were chosen on five of the ten activities."""
    parts = defaultdict(list)
    for record in read_records(DATA / "narrative/descript/esds.jsonl"):
        parts[FIFTHS[zlib.crc32(record["id"].encode()) % len(FIFTHS)]].append(record)
    records, held_out = parts["learning"], parts["test"]
    texts = [story(each)[0] for each in held_out]
    with tempfile.TemporaryDirectory() as folder:
        for name, labelled in ("plans learned with labels", True), ("plans learned without", False):
            learned, output = learned_from(records, Path(folder), labelled)

            def own(record, learned=learned):
                return {learned[record["scenario"]].type}

            alone = without_library(output, Path(folder))
            readings = alone.read_all(texts)
            yield recognition(name, readings, held_out, own)
            yield agreement(name, learned, records, readings, held_out)
        yield clustering(learned, records)
        idle = alone.read_all([each["text"] for each in read_records(NO_PLAN)])
        yield count("Stories with no plan that get a learned one", [bool(each.category) for each in idle])
        readings = reader(output).read_all(texts)
        yield recognition(
            "those and the bundled library",
            readings,
            held_out,
            lambda r: own(r) | {BUNDLED_TYPES.get(r["scenario"])},
        )
    covered = [each for each in held_out if each["scenario"] in BUNDLED_TYPES]
    readings = reader().read_all([story(each)[0] for each in covered])
    yield recognition(
        "the library alone, on its 35 activities", readings, covered, lambda r: {BUNDLED_TYPES[r["scenario"]]}
    )


PARTS = (descript,)
