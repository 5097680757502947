"""Dialogue goals.

These are the 475 hotel dialogues of the Schema-Guided Dialogue corpus's development split. The weights were
learned from 947 of its training split. Half of the development dialogues use `Hotels_4`, which training never
saw. The development split did guide the choice of cues, thresholds and the weighting of turns, so it is not a
blind test. A goal's atoms are the intent and the slot values of the dialogue's last hotel call. They are
scored after the k-th user turn about the hotel, and after the last user turn before that call.
"""

import json
import random
from collections import Counter, defaultdict
from functools import cache

import numpy as np

import cprm
from benchmarks.accuracy.scoring import calibration_error, f1
from benchmarks.measuring import DATA, records
from benchmarks.rows import at_least, at_most, figure

FOLDER = DATA / "dialogue" / "sgd-hotels"
SCHEMA, DIALOGUES = json.loads((FOLDER / "dev.schema.json").read_text()), records(FOLDER / "dev.jsonl")
POINTS = {"turn 1": 1, "turn 2": 2, "turn 4": 4, "turn 6": 6, "the last turn": 10**6}
CITIES = {
    "city",
    "location",
    "destination",
    "to_location",
    "destination_city",
    "pickup_city",
    "city_of_event",
}
OPPOSITE = {"AFFIRM": "NEGATE", "AFFIRM_INTENT": "NEGATE_INTENT", "SELECT": "REQUEST_ALTS"}
OPPOSITE |= {b: a for a, b in OPPOSITE.items()}


def atoms(intent, slots):
    return {("intent", intent), *slots.items()} if intent else set()


def heard(dialogue):
    """The turns before the final call, with no labels."""
    return [
        {"speaker": t["speaker"], "acts": t["acts"]} for t in dialogue["turns"][: dialogue["goal"]["turn"]]
    ]


def scored_turns(dialogue):
    turns = heard(dialogue)
    users = [at for at, turn in enumerate(turns) if turn["speaker"] == "user"]
    first = next(at for at in users if any(act[0] == dialogue["service"] for act in turns[at]["acts"]))
    return [at for at in users if at >= first]


def tracked(dialogue, turns):
    tracker = cprm.GoalTracker(SCHEMA, service=dialogue["service"])
    goals = [tracker.observe(turn) for turn in turns]
    return [goals[at] for at in scored_turns(dialogue)]


def by_rules(dialogue, turns):
    """The `rules_carry` baseline, rebuilt from its description so that it can be run on corrupted turns."""
    name = dialogue["service"]
    intents = {each["name"]: each for s in SCHEMA if s["service_name"] == name for each in s["intents"]}
    intent, slots, offer, system, city, found = None, {}, {}, [], None, []
    for turn in turns:
        own = [act for act in turn["acts"] if act[0] == name]
        for service, act, slot, value, *_ in turn["acts"]:
            city = value if service != name and act in ("INFORM", "CONFIRM") and slot in CITIES else city
        if turn["speaker"] == "system":
            system, offer = own, {a[2]: a[3] for a in own if a[1] == "OFFER"} or offer
        else:
            acts = {act[1] for act in own}
            taken = {"CONFIRM"} if "NEGATE" in acts else {"CONFIRM", "OFFER"} if "AFFIRM" in acts else ()
            slots |= {a[2]: a[3] for a in system if a[1] in taken}
            said = [a[3] for a in system if a[1] == "OFFER_INTENT" and "AFFIRM_INTENT" in acts]
            said += [a[3] for a in own if a[1] == "INFORM_INTENT"]
            intent = said[-1] if said else intent
            if "SELECT" in acts or (said and intents[intent]["is_transactional"]):
                slots |= {slot: value for slot, value in offer.items() if slot.endswith("_name")}
            slots |= {a[2]: a[3] for a in own if a[1] in ("INFORM", "SELECT") and a[3]}
        values = {}
        if intent:
            required, optional = intents[intent]["required_slots"], intents[intent]["optional_slots"]
            carried = {slot: city for slot in required if city and slot in {*CITIES, "where_to"}}
            values = optional | carried | {s: v for s, v in slots.items() if s in required or s in optional}
        found.append(atoms(intent, {s: v for s, v in values.items() if v != "dontcare"}))
    return [found[at] for at in scored_turns(dialogue)]


def scores(guesses):
    """For each point: F1, recall, and the share of dialogues whose goal is found completely."""
    table = {}
    for point, k in POINTS.items():
        pairs = [(own[min(k, len(own)) - 1], truth(d)) for d, own in zip(DIALOGUES, guesses, strict=True)]
        hits, said, true = np.sum([(len(a & b), len(a), len(b)) for a, b in pairs], axis=0)
        table[point] = f1(hits, said, true), hits / true, np.mean([a >= b for a, b in pairs])
    return table


def truth(dialogue):
    return atoms(dialogue["goal"]["intent"], dialogue["goal"]["slots"])


def miscalibration(cases):
    pairs = [
        (p, (slot, value) in true)
        for estimate, true in cases
        for slot, values in estimate.probabilities.items()
        for value, p in values.items()
        if p >= 0.01
    ]
    return calibration_error(*zip(*pairs, strict=True))


def corrupted(act, values, rng, flips):
    if act[3] is None:
        return [act[0], OPPOSITE.get(act[1], act[1]) if flips else act[1], *act[2:]]
    rivals = [each for each in values[act[0], act[2]] if each != act[3]]
    return [*act[:3], rng.choice(rivals)] if rivals else act


@cache
def settings():
    """For clean concepts and each kind of noise, each dialogue's turns and the goals that cprm finds."""
    values = defaultdict(set)
    for act in (act for each in DIALOGUES for turn in each["turns"] for act in turn["acts"] if act[3]):
        values[act[0], act[2]].add(act[3])
    values = {key: sorted(each) for key, each in values.items()}
    rng = random.Random(1)
    uniform = lambda wrong: rng.uniform(0.2, 0.7) if wrong else rng.uniform(0.6, 1)  # noqa: E731
    beta = lambda wrong: rng.betavariate(2, 3) if wrong else rng.betavariate(5, 2)  # noqa: E731
    found = {"Clean": list(map(heard, DIALOGUES))}
    for name, confidence, speakers, flips in (
        ("A", uniform, ["user"], False),
        ("B", beta, ["user"], True),
        ("C", uniform, ["user", "system"], True),
    ):
        found[name] = versions = list(map(heard, DIALOGUES))
        for turn in (turn for turns in versions for turn in turns if turn["speaker"] in speakers):
            acts = [corrupted(a, values, rng, flips) if rng.random() < 0.2 else a for a in turn["acts"]]
            turn["confidences"] = [confidence(a != b) for a, b in zip(acts, turn["acts"], strict=True)]
            turn["acts"] = acts
    return {name: (versions, list(map(tracked, DIALOGUES, versions))) for name, versions in found.items()}


def scores_of(goals):
    return scores([[atoms(each.intent, each.slots) for each in own] for own in goals])


def beside_rules():
    """F1 beside the data's best baseline, rules with carry-over. Those are rebuilt from their description so
    that they can run on corrupted turns, and come out a little stronger than the supplied figures. The
    targets are to be level with them at the last turn, above them at turns 2 and 4, and 5 points above them
    under noise. One turn holds nothing to repair a wrong value with: at turn 1 of A, even the clean score
    would not lead by 5.

    In A, a fifth of the user's values are another that the slot has somewhere in the data. In B, so are a
    fifth of the yeses and noes; in C, of both speakers' concepts. In A and C, confidences are uniform on 0.6
    to 1 for a right concept and 0.2 to 0.7 for a wrong one; in B they are Beta(5, 2) and Beta(2, 3). Training
    used other distributions."""
    for name, (versions, goals) in settings().items():
        ours, rules = scores_of(goals), scores(list(map(by_rules, DIALOGUES, versions)))
        for point in POINTS:
            lead = 0.05 if name != "Clean" else None if point in ("turn 1", "turn 6") else 0
            target = None if lead is None else rules[point][0] + lead
            yield at_least(f"{name}, F1 at {point}", ours[point][0], target, Rules=f"{rules[point][0]:.3f}")


def calibration():
    """The calibration error of every atom with a probability of 0.01 or more. The tracker cannot know that a
    turn is the last. After a search it keeps some probability for a booking, which counts as an error when
    only last turns are picked out; `goal.request` does not. Learning gives last turns extra weight, which was
    chosen with this table in view."""
    for name, (_, goals) in settings().items():
        cases = [(own, truth(each)) for each, own in zip(DIALOGUES, goals, strict=True)]
        for which, chosen in (
            ("all user turns", [(goal, true) for own, true in cases for goal in own]),
            ("the last turn", [(own[-1], true) for own, true in cases]),
            ("`goal.request` at the last turn", [(own[-1].request, true) for own, true in cases]),
        ):
            yield at_most(f"{name}, calibration error of {which}", miscalibration(chosen), 0.05)


def table_2():
    """Goals found, as in Table 2 of Meurs and others. Their figures are for 1,108 goals in the French MEDIA
    corpus, which is not open, so the columns are not comparable."""
    goals, column = settings()["Clean"][1], "Meurs and others"
    ours, total, causes = scores_of(goals), sum(len(truth(each)) for each in DIALOGUES), Counter()
    for point, theirs in ("turn 4", "244 (22%)"), ("turn 6", "302 (27%)"), ("the last turn", "855 (77%)"):
        _, recall, complete = ours[point]
        found = f"{recall * total:,.0f} of {total:,} atoms ({recall:.0%}); all in {complete:.0%} of dialogues"
        yield figure(f"Found at {point}", found, **{column: theirs})
    for dialogue, own in zip(DIALOGUES, goals, strict=True):
        said = {act[3] for turn in heard(dialogue) for act in turn["acts"]}
        for _, value in truth(dialogue) - atoms(own[-1].intent, own[-1].slots):
            causes["compositions" if value in said else "basic concepts"] += 1
    for cause, theirs in ("basic concepts", "197"), ("compositions", "53"):
        yield figure(f"Not found: missing {cause}", str(causes[cause]), **{column: theirs})


def text():
    """With the user's words in place of the acts, in every turn that is about the hotel alone. The system's
    acts are still given, and its confirmations repair many misreadings."""
    counts, guesses = Counter(), []
    for dialogue in DIALOGUES:
        tracker, own = cprm.GoalTracker(SCHEMA, dialogue["service"], today="2019-03-01"), []
        for turn, labelled in zip(heard(dialogue), dialogue["turns"], strict=False):
            if turn["speaker"] == "user" and all(act[0] == dialogue["service"] for act in turn["acts"]):
                found = tracker.understand(labelled["text"])
                said, true = set(found.concepts), {tuple(act[:4]) for act in turn["acts"]}
                counts.update(hits=len(said & true), said=len(said), true=len(true))
                turn = found.to_dict()
            goal = tracker.observe(turn)
            own.append(atoms(goal.intent, goal.slots))
        guesses.append([own[at] for at in scored_turns(dialogue)])
    yield at_least("F1 of the concepts", f1(counts["hits"], counts["said"], counts["true"]))
    yield at_least("F1 of the goal at the last turn", scores(guesses)["the last turn"][0])


PARTS = (beside_rules, calibration, table_2, text)
