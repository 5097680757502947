"""Everyday stories, learning plans, dialogues, frames and UNL relations."""

import json
from random import Random

import cprm
from benchmarks.growth.features import Ways, feature

NAMES = {"Ines": "She", "Tariq": "He", "Greta": "She", "Hugo": "He", "Noor": "She", "Felix": "He"}
GOODS = ["cheese", "rice", "soap", "apples", "coffee", "lentils", "butter", "pears"]
ERRANDS = [
    "{who} caught a bus to the supermarket. {they} found some {goods} on a shelf. {they} paid and went home.",
    "{who} walked to a restaurant. A waiter brought the menu. {they} ordered soup and left a tip.",
    "{who} went to the library. {they} looked for a novel. The librarian stamped it.",
    "{who} packed a suitcase. {they} took a taxi to the airport. The plane was late.",
    "{who} filled the tub with warm water. {they} washed with soap. {they} pulled the plug.",
    "It rained all morning. {who} thought about an old friend. The street was quiet.",
    "The police arrested {who} near the harbour. {they} had sold {goods} from a van. A judge set a fine.",
]
VERBS = ["wash", "fold", "cut", "open", "paint", "lift", "check", "dry", "sort", "wrap", "weigh", "label"]
NOUNS = ["basket", "lid", "rope", "frame", "panel", "jar", "strap", "tray", "brush", "crate", "hinge"]


def story(sentences, folder):
    random, told = Random(sentences), []
    while len(told) < sentences:
        who = random.choice(list(NAMES))
        errand = random.choice(ERRANDS).format(who=who, they=NAMES[who], goods=random.choice(GOODS))
        told += errand.removesuffix(".").split(". ")
    (path := folder / "story.txt").write_text(text := ". ".join(told[:sentences]) + ".")
    return text, path


def written(entries, path):
    path.write_text("".join(f"{json.dumps(each)}\n" for each in entries))
    return path


@feature("Find the plans of a story", "sentences", 4, 40)
def plans(size, folder):
    text, path = story(size, folder)
    return Ways(lambda: cprm.read(text).to_dict(), ["read", path], lambda post: post("/api/read", text=text))


@feature("Learn plans from step lists", "lists", 8, 80)
def learn_plan(size, folder):
    random, lists = Random(size), []
    for number in range(size // 8):
        steps = [f"{random.choice(VERBS)} the {random.choice(NOUNS)}" for _ in range(10)]
        title = f"{VERBS[number % len(VERBS)]} a {NOUNS[number // len(VERBS)]}"
        for _ in range(8):
            kept = [
                each + random.choice(["", " well", " by hand"]) for each in steps if random.random() < 0.8
            ]
            lists.append({"scenario": title, "steps": kept})
    path = written(lists, folder / "lists.jsonl")
    return Ways(lambda: cprm.learn_plan(path), ["learn", "plan", path])


def booking(random):
    """One stay at the bundled hotel service, heard with some doubt."""
    city, hotel, nights = f"Town{random.randrange(50)}", f"Inn{random.randrange(50)}", random.randint(1, 9)
    day = f"2025-03-{random.randint(10, 28)}"
    turns = [
        [("INFORM_INTENT", "intent", "FindHotel"), ("INFORM", "city", city)],
        [("OFFER", "hotel_name", hotel), ("OFFER", "stars", random.randint(1, 5))],
        [("INFORM_INTENT", "intent", "BookHotel"), ("INFORM", "arrival_date", day)],
        [("REQUEST", "number_of_nights")],
        [("INFORM", "number_of_nights", nights)],
        [("CONFIRM", "hotel_name", hotel), ("CONFIRM", "arrival_date", day)],
        [("AFFIRM",)],
        [("NOTIFY_SUCCESS",)],
    ]
    return [
        {
            "speaker": ("user", "system")[at % 2],
            "acts": [["Hotels", *each] for each in acts],
            "confidences": [1 if at % 2 else round(random.uniform(0.5, 1), 2) for _ in acts],
        }
        for at, acts in enumerate(turns)
    ]


@feature("Follow a dialogue's goal", "turns", 8, 80)
def dialogue(size, folder):
    random = Random(size)
    turns = [turn for _ in range(size // 8) for turn in booking(random)]

    def python():
        tracker = cprm.GoalTracker()
        return [tracker.observe(each).to_dict() for each in turns]

    def http(post):
        route = f"/api/dialogues/{post('/api/dialogues')['id']}/turns"
        return [post(route, **each) for each in turns]

    return Ways(python, ["dialogue", written(turns, folder / "turns.jsonl")], http)


@feature("Find frames and roles", "sentences", 4, 60)
def frames(size, folder):
    text, path = story(size, folder)
    return Ways(lambda: cprm.frames(text).to_dict(), ["frames", path])


@feature("Find what frames imply", "sentences", 4, 40)
def implications(size, folder):
    text, path = story(size, folder)
    return Ways(lambda: cprm.frames(text, infer=True).to_dict(), ["frames", path, "--infer"])


@feature("Find UNL relations", "sentences", 4, 40)
def relations(size, folder):
    text, path = story(size, folder)
    return Ways(lambda: cprm.relations(text).to_dict(), ["relations", path])
