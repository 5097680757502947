"""Everyday stories.

A plan counts if its probability is above 50%.
"""

import json
import re
from collections import Counter

import cprm
from benchmarks.accuracy.scoring import f1, f1_cells, show_miss
from benchmarks.measuring import DATA, HERE, records
from benchmarks.rows import at_least, count, figure

TYPES = {
    *("shopping", "supermarket_shopping", "liquor_shopping", "robbery", "air_trip", "bus_trip", "taxi_trip"),
    *("train_trip", "park_trip", "eating_out", "straw_drinking", "taking_bath", "fixing_flat_tire"),
    *("baking_cake", "getting_haircut", "borrowing_book", "planting_tree"),
}
THIRD = {"he", "him", "his", "she", "her", "it", "its", "they", "them", "their"}
PRONOUNS = THIRD | {"i", "me", "my", "we", "us", "our", "you", "your"}
PAPER = {
    "SUPERMING": "supermarket_shopping",
    "LIQUOR-SHOP": "liquor_shopping",
    "ROB-": "robbery",
    "EAT-OUT": "eating_out",
    "STRAW-DRINK": "straw_drinking",
    "SUPER-M": "supermarket",
    "AIRPLANE-": "plane",
}
MAPPING = json.loads((HERE / "stories" / "inscript_steps.json").read_text())


def believed(reading):
    return [plan for plan in reading.plans if plan.probability > 0.5]


def squeezed(name):
    return re.sub(r"[-_ ]|^air(?=plane)", "", (name or "nil").lower())


def paper_category(text):
    plans = (each.split() for each in re.findall(r"\(([A-Z][^()]*)\)", text))
    return sorted(tuple(squeezed(PAPER.get(word, word)) for word in plan) for plan in plans)


def has_category(story):
    found = sorted(tuple(map(squeezed, each)) for each in cprm.read(story["text"]).category)
    return found == paper_category(story["wimp3_category"])


def entity_at(reading, offset):
    covering = [
        (end - start, each)
        for each in reading.entities
        for start, end in each.mentions
        if start <= offset < end
    ]
    return min(covering, key=lambda each: each[0])[1] if covering else None


def tally(path):
    counts = Counter()
    for story in records(path):
        text = story["text"]
        reading = cprm.read(text)
        plans = believed(reading)
        top = [
            (each.type, each.agent.name.lower() if each.agent else "") for each in plans if not each.parent
        ]
        wanted = [(kind, agent.lower()) for kind, agent in story["top"]]
        named = all(any(k == kind and a and a in agent for k, a in top) for kind, agent in wanted)
        whole = named and len(top) == len(wanted)
        if "activity" in story:
            whole = activity(plans) == story["activity"]
        found, gold = {each.type for each in plans}, set(story["all"])
        found &= TYPES if gold else found
        counts.update(stories=1, whole=whole, right=len(found & gold), found=len(found), wanted=len(gold))
        wrong = []
        for pronoun, number, antecedent in story["pronouns"]:
            place = [*re.finditer(rf"\b{pronoun}\b", text, re.IGNORECASE)][number - 1].start()
            entity = entity_at(reading, place)
            said = " ".join(text[start:end] for start, end in entity.mentions) if entity else ""
            right = antecedent.lower() in said.lower()
            counts.update(pronouns=1, resolved=right)
            wrong += [] if right else [f"{text[max(0, place - 50) : place + 20]!r}: {antecedent}, not {said}"]
        if wrong or not (whole and found == gold):
            show_miss(
                "tuning" in path.stem, text, f"wanted {story['top']} {story['all']}", reading.plans, *wrong
            )
    return counts


def written():
    """The paper's test is that the 25 stories of Goldman and Charniak's Appendix A get the categories of
    their Appendix C. The library was written with those in view. The sets of `benchmarks/stories/` were
    written by a model that had not seen the library; of the unseen ones, one miss was read and mended. They
    hold twelve paraphrases of each of the 25, where Wimp3 got 18; stories that combine plans; and stories
    with the places and objects of plans, but no plan. A story is right if its top-level plans and their
    agents are. Most misses in the tuning sets come from wrong parses, or from a place that only a noun or
    "there" gives."""
    yield count(
        "The paper's stories", list(map(has_category, records(DATA / "narrative/ng_mooney/stories.jsonl"))), 1
    )
    tallies = {path.stem: tally(path) for path in sorted(HERE.glob("stories/*.jsonl"))}
    paraphrases, combined = tallies["paraphrases_unseen"], tallies["combined_unseen"]
    yield at_least(
        "Unseen paraphrases right, of 25", 25 * paraphrases["whole"] / paraphrases["stories"], 24, "{:.1f}"
    )
    score = f1(combined["right"], combined["found"], combined["wanted"])
    yield at_least("Unseen combinations, F1 of the plans' types", score, 0.9)
    for name, counts in tallies.items():
        yield figure(f"Stories right in `{name}`", f"{counts['whole']} of {counts['stories']}")


def activity(plans):
    """The most probable believed plan, of the ten that InScript has."""
    ten = {each["plan"] for each in MAPPING.values()}
    return next((kind for plan in plans for kind in plan.types if kind in ten), None)


def inscript():
    """InScript's 695 stories were written by people (Modi and others, 2016). Their totals were watched while
    the library grew, but one story alone was read. The names of their event labels were known when the ten
    plans were written. `benchmarks/stories/inscript_steps.json` maps steps to labels, and was fixed before
    the first measurement. Every script event but `other` counts toward recall, even those that no step maps
    to. A pronoun is right if the last noun before it in its entity is in its chain. The baseline takes the
    latest annotated mention, whatever its number."""
    counts = Counter()
    for story in records(DATA / "narrative/inscript/stories.jsonl"):
        text, mapping = story["text"], MAPPING[story["scenario"]]
        starts = [each.start() for each in re.finditer(r"[^ ]+", text)]
        token_at = {start: number for number, start in enumerate(starts)}
        reading = cprm.read(text)
        plans = believed(reading)
        counts.update(stories=1, activity=activity(plans) == mapping["plan"])
        found = {
            (token_at.get(event.span[0]), f"ScrEv_{label}")
            for plan in plans
            if mapping["plan"] in plan.types or plan.type == mapping.get("also")
            for step in plan.steps
            if (label := mapping["steps"].get(step.name))
            for event in step.events
        }
        gold = [each for each in story["events"] if each[2].startswith("ScrEv") and each[2] != "ScrEv_other"]
        right = sum(any((at, label) in found for at in range(start, end)) for start, end, label in gold)
        counts.update(right=right, found=len(found), wanted=len(gold))
        kinds, labels = {label for _, label in found}, {label for *_, label in gold}
        counts.update(right_kinds=len(kinds & labels), found_kinds=len(kinds), wanted_kinds=len(labels))
        counts.update(pronouns(story, reading, starts))
    yield at_least("The right one of the ten activities", counts["activity"] / counts["stories"], 0.9)
    score, detail = f1_cells(counts["right"], counts["found"], counts["wanted"])
    yield at_least(f"Step F1, word by word; {detail}", score, 0.6)
    by_story = f1(counts["right_kinds"], counts["found_kinds"], counts["wanted_kinds"])
    yield at_least("F1 of the set of steps that each story tells", by_story)
    for group in ("all", "third-person"):
        ours, latest = (counts[group, each] / counts[group, "asked"] for each in ("ours", "latest"))
        yield at_least(
            f"{group.capitalize()} pronouns, where the baseline has {latest:.3f}", ours, latest + 0.15
        )


def pronouns(story, reading, starts):
    counts, tokens = Counter(), story["text"].split(" ")
    chains = dict(sorted(map(tuple, story["coref"])))
    entities = {at: entity_at(reading, starts[at]) for at in chains if at < len(starts)}
    seen = []
    for at, chain in chains.items():
        word = tokens[at].lower()
        if word in PRONOUNS and chain in (chains[each] for each in seen):
            same = [each for each in seen if entities.get(at) and entities.get(each) is entities[at]]
            nouns = [each for each in same if tokens[each].lower() not in PRONOUNS] or same
            ours = bool(nouns) and chains[nouns[-1]] == chain
            for group in ("all", "third-person")[: 1 + (word in THIRD)]:
                counts.update({(group, "asked"): 1, (group, "ours"): ours})
                counts.update({(group, "latest"): chains[seen[-1]] == chain})
        seen.append(at)
    return counts


PARTS = (written, inscript)
