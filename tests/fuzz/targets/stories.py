"""Plans, dialogues, frames and UNL relations."""

import json
from functools import cache
from pathlib import Path

from fuzz.trials import target

import cprm
from cprm.api import frames, lexical, plans, relations
from cprm.formats import arrays, framenet_annotations, json_values
from cprm.formats.files import read_text
from cprm.language.frames import learning
from cprm.language.unl import training
from cprm.reading.dialogue.clerk import Clerk
from cprm.show.dialogue import show

ERRANDS = (
    "Ada took a bus to the shop. She bought flour. She kneaded the dough, chose a pot and added compost."
)
SCHEMA, TURNS = "examples/travel_schema.json", "examples/travel_turns.jsonl"


def written(name, *texts):
    def samples():
        for at, text in enumerate(texts):
            Path(f"{at}{name}").write_text(text)
        return [f"{at}{name}" for at in range(len(texts))]

    return samples


@cache
def errands():
    return cprm.read(ERRANDS)


def plan_files():
    Path("own.cprm").write_text(
        """cprm 1
thing Digger: spade, Money
  such as trowel, fork
case means of Digger: with, by
act Dig
  alongside
  said dig/turn [over] {object}(Digger), sense:dig.v.01, frame:Placing in {to}
plan potting extends shopping: pot a plant
  prior 0.1
  slots tools: Digger
  topic pot, compost
  step fill: fill the pot, optional, after go
    cue 300: Dig/add compost/tools [with tools(trowel)], clerk: Give agent pot
    by trip: destination = store
"""
    )
    return ["own.cprm", "examples/bread.cprm", "stored/learned_plan.cprm"]


@target(plan_files)
def plan_library(path):
    reading = cprm.read(ERRANDS, [path])
    reading.to_dict(), [plan.why() for plan in reading.plans]


@target(written(".txt", "inst(?s, shopping), goods(?s, ?x), inst(?x, flour)", "go(?s, ?e) & parent(?t, ?s)"))
def story_query(path):
    [each.to_dict() for each in errands().query(read_text(path))]


@target(["examples/repotting.jsonl"])
def step_lists(path):
    cprm.learn_plan(path, "learned.cprm").to_dict()
    try:
        plans.markers(["learned.cprm"], lambda _: True)
    except cprm.Error as error:
        raise AssertionError(f"a learned plan cannot be read: {error}") from error


def followed(tracker, turns):
    for turn in turns:
        show(goal := tracker.observe(turn)), goal.to_dict()
    assert cprm.GoalTracker.from_json(tracker.to_json()).memory == tracker.memory
    return tracker


def entries(path):
    return (each for _, each in json_values.entries(path))


@target([SCHEMA])
def dialogue_schema(path):
    tracker = cprm.GoalTracker(json_values.read(path))
    for name in tracker.services:
        typist = cprm.GoalTracker(json_values.read(path), name, today="2025-03-03")
        followed(typist, ["Book 2 rooms at Fjord House in Bergen from Friday for 3 nights", "yes"])
    followed(tracker, entries(TURNS)).theory(), tracker.evidence()


def turn_files():
    def act(*words):
        return ["Inns", *words]

    rivals = [{"acts": [act("INFORM", "town", town)], "confidence": 0.4} for town in ("Voss", "Moss")]
    turns = [
        {"hypotheses": rivals},
        {
            "speaker": "system",
            "acts": [act("OFFER_INTENT", "intent", "BookInn"), act("INFORM_COUNT", "count", 2)],
        },
        {"acts": [act("NEGATE_INTENT"), act("SELECT", "inn_name", "Quay Inn")], "confidences": [0.6, 1]},
        {"speaker": "system", "acts": [act("CONFIRM", "rooms", "2")]},
        {"acts": [act("NEGATE")]},
        {"speaker": "system", "acts": [act("NOTIFY_FAILURE"), act("OFFER", "town", "Oslo")]},
        {"text": "yes, 2 rooms"},
    ]
    Path("turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    return [TURNS, "turns.jsonl"]


@target(turn_files)
def dialogue_turns(path):
    followed(cprm.GoalTracker(json_values.read(SCHEMA)), entries(path)).lookup([{"town": "Voss"}])


@target(
    written(
        ".txt",
        "a 4 star hotel in Lyon with wifi, no pets\nwhat is the price?\nbook it\n2025-03-09 to the 12th\n"
        "no, twenty-one nights from March 3rd, 2026\nyes",
    )
)
def typed_turns(path):
    clerk = Clerk(cprm.GoalTracker(today="2025-03-03"), list(cprm.load("examples/hotels.csv")))
    for line in read_text(path).splitlines()[:20]:
        clerk.answer(line)


@target(["stored/tracker.json"])
def saved_tracker(path):
    followed(cprm.GoalTracker.from_json(read_text(path)), ["book it"])


@target(["stored/goal_weights.json"])
def goal_weights(path):
    followed(cprm.GoalTracker(json_values.read(SCHEMA), model=json_values.read(path)), entries(TURNS))


def dialogue_files():
    state = {"intent": "FindInn", "slots": {"town": "Voss"}}
    acts = [["Inns", "INFORM_INTENT", "intent", "FindInn"], ["Inns", "INFORM", "town", "Voss", "voss"]]
    turns = [{"acts": acts, "state": state}, {"speaker": "system", "acts": [["Inns", "OFFER", "stars", "2"]]}]
    first = json.dumps({"goal": {"service": "Inns", **state, "turn": 1}, "turns": turns})
    return written(".jsonl", f"{first}\n{first.replace('Voss', 'Moss')}")()


@target(dialogue_files)
def labelled_dialogues(path):
    schema = json_values.read(SCHEMA)
    followed(cprm.GoalTracker(schema, model=cprm.learn_goals(schema, path).to_dict()), entries(TURNS))


def unl_files():
    cprm.save(cprm.relations('The farmers did not sell "1,200" cows. Hello!'), "cows.unl")
    scoped = (
        "[D][S:a]\n{org:en}Go.{/org}\n{unl}\nagt:01(go(icl>do):2.@entry, :02)\n{/unl}{fr}Va.{/fr}\n[/S]\n"
    )
    return ["cows.unl", *written(".unl", scoped)()]


@target(unl_files)
def unl(path):
    cprm.save(document := cprm.load(path), "again.unl")
    assert cprm.load("again.unl").to_dict() == document.to_dict()


@target(["examples/kitchen.labels"])
def labels(path):
    cprm.save(corpus := cprm.load(path), "again.labels")
    assert [each[:2] for each in cprm.load("again.labels").sentences] == [
        each[:2] for each in corpus.sentences
    ]
    for lesson in training.lessons(corpus.sentences):
        [relations.cues().for_labelling(pair) for pair in lesson.relations]


@target(["examples/purchases.jsonl"])
def labelled_frames(path):
    parsed = list(learning.parsed(framenet_annotations.read(path, lexical.framenet())[:10]))
    lessons = learning.Lessons(lexical.framenet(), lexical.wordnet(), parsed, 0)
    for each in parsed:
        lessons.add(each, "text")


def release_files():
    Path("release/frame").mkdir(parents=True)
    for name, unit in ("Brewing", "brew up"), ("Mashing", "mash"), ("Bottling", "cork"):
        role = '<FE name="Agent" coreType="Core"><semType name="Human"/><excludesFE name="Cause"/></FE>'
        content = f'{role}\n<FE name="Cause" coreType="Peripheral"/>\n<lexUnit name="{unit}.v"/>'
        Path(f"release/frame/{name}.xml").write_text(f'<frame name="{name}">\n{content}\n</frame>')
    links = [
        f'<frameRelationType name="{kind}"><frameRelation superFrameName="{upper}" subFrameName="{lower}">'
        '\n<FERelation superFEName="Agent" subFEName="Agent"/>\n</frameRelation>\n</frameRelationType>\n'
        for kind, upper, lower in (
            ("Subframe", "Brewing", "Mashing"),
            ("Precedes", "Mashing", "Bottling"),
            ("Inheritance", "Brewing", "Bottling"),
            ("Perspective_on", "Brewing", "Bottling"),
        )
    ]
    Path("release/frRelation.xml").write_text(f"<frameRelations>\n{''.join(links)}</frameRelations>")
    types = '<semType name="Human">\n<superType superTypeName="Being"/>\n</semType>\n<semType name="Being"/>'
    Path("release/semTypes.xml").write_text(f"<semTypes>\n{types}\n</semTypes>")
    return [f"release/{each}.xml" for each in ("frRelation", "frame/Mashing", "frRelation", "semTypes")]


@target(release_files)
def framenet_release(_):
    release = frames.release("release")
    cprm.frames("Ann mashed the barley.", [(4, 10)], framenet=release, infer=True).to_dict()
    for name in release:
        scenario = cprm.scenario(name, framenet=release)
        cprm.save(scenario.net, "net.cprm"), cprm.save(scenario.model, "model.cprm")


def trained_tables():
    for name, kind in ("frames", "frame finder"), ("relations", "relations"):
        arrays.save(f"{name}.arrays", kind, 1, arrays.load(f"stored/{name}.arrays", kind, 1))
    return ["frames.arrays", "relations.arrays"]


@target(trained_tables)
def trained_table(path):
    (cprm.frames if path.stem == "frames" else cprm.relations)("Ann bagged a coat.", model=path).to_dict()
