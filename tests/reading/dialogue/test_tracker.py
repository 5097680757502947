import copy
import json
from pathlib import Path

import pytest

import cprm
from cprm.api.dialogue import learn_goals
from cprm.logic.terms import Term

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
SCHEMA = json.loads((EXAMPLES / "travel_schema.json").read_text())
INNS = [
    {"inn_name": "Fjord House", "town": "Bergen", "stars": 5, "price": 260},
    {"inn_name": "Quay Inn", "Town": "Oslo", "stars": 2.0, "price": 80},
]


def turn(speaker, *acts, service="Inns", **more):
    """Each act is written as `ACT slot value`."""
    split = [[service, *each.replace("WANT", "INFORM_INTENT intent").split(" ", 2)] for each in acts]
    return {"speaker": speaker, "acts": split, **more}


def user(*acts, **more):
    return turn("user", *acts, **more)


def system(*acts, **more):
    return turn("system", *acts, **more)


def after(*turns, **options):
    tracker = cprm.GoalTracker(SCHEMA, **options)
    for each in turns:
        tracker.observe(each)
    return tracker


SEARCH = user("WANT FindInn", "INFORM town Bergen")
OFFER = system("OFFER inn_name Fjord House", "OFFER stars 5")
BOOK = user("WANT BookInn", "INFORM arrival_date 2025-03-13")
READ_BACK = system("CONFIRM inn_name Fjord House", "CONFIRM arrival_date 2025-03-13", "CONFIRM rooms 1")
FERRY = user("WANT FindSailing", "INFORM to_port Bergen", "INFORM from_port Hirtshals", service="Ferries")


def test_missing_premises_are_asked_for_in_turn():
    assert after(service="Inns").goal.next_question.slot == "intent"
    goal = after(user("WANT FindInn")).goal
    assert (goal.intent, goal.slots, goal.next_question[:2]) == ("FindInn", {}, ("town", "missing"))
    assert goal.readiness < 0.1
    goal = after(SEARCH).goal
    assert (goal.intent, goal.slots, goal.next_question) == ("FindInn", {"town": "Bergen"}, None)
    assert goal.readiness > 0.95
    assert 0.2 < goal.probabilities["intent"]["FindInn"] < goal.request.probabilities["intent"]["FindInn"]
    assert after(SEARCH, OFFER, user("WANT BookInn")).goal.next_question.slot == "arrival_date"


def test_an_unspoken_intent_is_inferred():
    assert after(user("INFORM arrival_date 2025-03-13")).goal.intent == "BookInn"
    assert after(user("INFORM stars 3")).goal.intent == "FindInn"


def test_an_offer_counts_once_it_is_accepted():
    assert after(SEARCH, OFFER).goal.slots == {"town": "Bergen"}
    assert "inn_name" not in after(SEARCH, OFFER, user("REQUEST_ALTS")).goal.slots
    goal = after(SEARCH, OFFER, user("REQUEST_ALTS"), system("OFFER inn_name Quay Inn"), BOOK).goal
    assert goal.slots == {
        "town": "Bergen",
        "inn_name": "Quay Inn",
        "arrival_date": "2025-03-13",
        "rooms": "1",
    }
    origins = {slot: (each.turn, each.source) for slot, each in goal.distributions.items()}
    assert origins["inn_name"] == (3, "accepted")
    assert (origins["town"], origins["rooms"]) == ((0, "stated"), (None, "default"))
    assert all(sum(each.distribution.values()) == pytest.approx(1) for each in goal.distributions.values())


def test_an_offered_intent_is_taken_or_declined():
    start = SEARCH, OFFER, user("SELECT"), system("OFFER_INTENT intent BookInn")
    assert after(*start, user("AFFIRM_INTENT")).goal.intent == "BookInn"
    declined = after(*start, user("NEGATE_INTENT")).goal
    assert declined.request.intent == declined.intent == "FindInn"


def test_corrections():
    goal = after(SEARCH, OFFER, BOOK, READ_BACK, user("NEGATE", "INFORM rooms 3")).goal
    assert (goal.slots["rooms"], goal.slots["inn_name"], goal.distributions["rooms"].turn) == (
        "3",
        "Fjord House",
        4,
    )
    towns = [user(f"INFORM town {each}") for each in ["Oslo", "Bergen", "Oslo", "Oslo", "Molde"] * 5]
    assert after(SEARCH, *towns).goal.slots == {"town": "Molde"}
    assert after(SEARCH, user("INFORM stars 3"), user("INFORM stars dontcare")).goal.slots == {
        "town": "Bergen"
    }
    denied = after(SEARCH, system("CONFIRM town Bergen"), user("NEGATE")).goal
    assert (denied.request.slots.get("town"), denied.next_question.slot) == (None, "town")


def test_a_value_that_the_slot_cannot_take_is_asked_again():
    assert after(SEARCH, OFFER, BOOK, user("INFORM rooms 9")).goal.next_question[:2] == ("rooms", "missing")


def test_the_destination_is_carried_over_and_both_goals_are_kept():
    tracker = after(FERRY, user("WANT FindInn"))
    assert (tracker.goal.service, tracker.goal.slots) == ("Inns", {"town": "Bergen"})
    assert tracker.goal.distributions["town"].source == "carried from Ferries.to_port"
    assert tracker.goals["Ferries"].slots == {"from_port": "Hirtshals", "to_port": "Bergen"}
    assert tracker.observe(user("INFORM town Voss")).slots == {"town": "Voss"}
    assert after(FERRY, service="Inns").goal.intent is None


def test_confidences():
    def heard(confidence, **options):
        return after(SEARCH | {"confidences": [1, confidence]}, **options).goal

    chances = [heard(each).request.probabilities["town"]["Bergen"] for each in (0.1, 0.4, 0.7, 0.99)]
    assert chances == sorted(chances)
    assert heard(0.4).next_question[:3] == ("town", "doubtful", "Bergen")
    assert heard(0.6, calibrated=True).request.probabilities["town"]["Bergen"] == pytest.approx(0.6, abs=0.1)
    doubtful = SEARCH | {"confidences": [1, 0.4]}
    assert (
        after(doubtful, system("CONFIRM town Bergen"), user("AFFIRM")).goal.request.intents["FindInn"] > 0.9
    )
    assert after(doubtful, system("CONFIRM town Bergen"), user("AFFIRM")).goal.ready


def test_competing_hypotheses():
    rivals = [
        user("WANT FindInn", f"INFORM town {town}", confidence=p)
        for town, p in (("Bergen", 0.6), ("Berlin", 0.4))
    ]
    goal = after({"speaker": "user", "hypotheses": rivals}).goal
    towns = goal.request.probabilities["town"]
    assert towns == pytest.approx({"Bergen": 0.6, "Berlin": 0.4}, abs=0.07)
    assert goal.next_question[:3] == ("town", "doubtful", "Bergen")
    listed = user("WANT FindInn", "INFORM town Berlin", "INFORM town Bergen", confidences=[1, 0.4, 0.6])
    assert after(listed).goal.request.probabilities["town"] == pytest.approx(towns)


def test_a_stray_doubtful_value_does_not_undo_a_sure_one():
    goal = after(SEARCH, user("INFORM town Berlin", confidences=[0.2])).goal
    assert (goal.slots, goal.next_question[:3]) == ({"town": "Bergen"}, ("town", "doubtful", "Bergen"))
    corrected = user("NEGATE", "INFORM town Berlin", confidences=[1, 0.2])
    assert after(SEARCH, corrected).goal.request.slots.get("town") != "Bergen"


def test_a_concept_with_next_to_no_confidence_is_not_heard():
    faint = system("OFFER_INTENT intent BookInn", "OFFER inn_name Quay Inn", confidences=[1e-12, 1e-12])
    assert after(faint, user("NEGATE", "INFORM town Oslo")).goal.request.slots == {"town": "Oslo"}


def test_a_bare_no_to_several_values_is_asked_about():
    tracker = after(SEARCH, OFFER, BOOK, READ_BACK, user("NEGATE"))
    asked = []
    while (question := tracker.goal.next_question) and len(asked) < 5:
        asked.append(question.slot)
        tracker.observe(system(f"CONFIRM {question.slot} {question.value}"))
        tracker.observe(user("AFFIRM"))
    assert sorted(asked) == ["arrival_date", "inn_name", "rooms"]
    assert after(SEARCH, OFFER, BOOK, READ_BACK, user("NEGATE"), user("INFORM rooms 2")).goal.ready


def test_a_second_booking_starts_afresh():
    done = SEARCH, OFFER, BOOK, READ_BACK, user("AFFIRM"), system("NOTIFY_SUCCESS")
    goal = after(*done, user("WANT BookInn")).goal
    assert (goal.request.slots, goal.ready) == ({"town": "Bergen", "rooms": "1"}, False)


@pytest.mark.parametrize("confidence", [1, 0.9])
def test_the_user_switches_among_many_intents(confidence):
    needs = {"Find": ["town"], "List": [], "Book": ["day"], "Cancel": ["code"], "Renew": ["drug"]}
    intents = [
        {"name": name, "required_slots": slots, "is_transactional": name not in ("Find", "List")}
        for name, slots in needs.items()
    ]
    intents[0]["optional_slots"] = {"day": "dontcare"}
    slots = [{"name": each} for each in ("town", "day", "code", "drug")]
    tracker = cprm.GoalTracker({"service_name": "Inns", "slots": slots, "intents": intents})
    tracker.observe(user("WANT Find", "INFORM town Voss"))
    assert tracker.observe(system("REQUEST day")).request.intent == "Find"
    for name in "Book", "Cancel", "List", "Renew", "Find", "List", "Book":
        goal = tracker.observe(user(f"WANT {name}", confidences=[confidence]))
        assert goal.intent == name
        assert goal.request.intents[name] > (0.95 if confidence == 1 else 0.5)
        for slot in needs[name]:
            assert tracker.observe(user(f"INFORM {slot} X")).request.intent == name
        if name not in ("Find", "List"):
            for each in system(f"CONFIRM {needs[name][0]} X"), user("AFFIRM"), system("NOTIFY_SUCCESS"):
                assert tracker.observe(each).request.intent == name


def test_lookups():
    tracker = after(SEARCH, user("INFORM stars 2"))
    assert tracker.lookup(INNS)[2:5] == (False, {}, {"town": "Bergen", "stars": "2"})
    tracker.observe(user("INFORM town Rome"))
    assert tracker.goal.outcome is None
    assert tracker.lookup(INNS).blocking == {"town": "Rome"}
    tracker.observe(user("INFORM town oslo"))
    assert tracker.lookup(INNS).facts["inn_name"] == "Quay Inn"
    assert (Term("HOLDS", (3, "Inns", "FindInn", "price", "80")), 1.0) in tracker.memory


def test_outcomes_that_the_system_reports():
    start = SEARCH, OFFER, BOOK, READ_BACK, user("AFFIRM")
    done = after(*start, system("NOTIFY_SUCCESS", "INFORM price 260")).goal.outcome
    assert (done.succeeded, done.intent, done.facts["price"], done.facts["town"]) == (
        True,
        "BookInn",
        "260",
        "Bergen",
    )
    failed = after(
        *start, system("NOTIFY_FAILURE", "OFFER inn_name Fjord House", "OFFER arrival_date 2025-03-14")
    )
    assert failed.goal.outcome.blocking == {"arrival_date": "2025-03-13"}
    assert failed.goal.request.probabilities["arrival_date"]["2025-03-13"] > 0.95
    assert failed.observe(user("AFFIRM")).slots["arrival_date"] == "2025-03-14"


def test_saving():
    tracker = after(FERRY, SEARCH | {"confidences": [0.9, 0.7]}, OFFER)
    tracker.lookup(INNS)
    for twin in cprm.GoalTracker.from_json(tracker.to_json()), copy.deepcopy(tracker):
        assert (twin.goal, twin.memory) == (tracker.goal, tracker.memory)
        expected = copy.deepcopy(tracker).observe(BOOK).to_dict()
        assert json.loads(json.dumps(twin.observe(BOOK).to_dict())) == expected
    for damaged in "{", "[]", json.dumps(tracker.to_dict() | {"events": [{"succeeded": 1}]}):
        with pytest.raises(cprm.Error):
            cprm.GoalTracker.from_json(damaged)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (user("INFORM stars 2", "INFORM twon Oslo"), "Did you mean 'town'"),
        (user("INFORM town Oslo", service="Ins"), "unknown service"),
        (user("OFFER town Oslo"), "act of the user"),
        (user("INFORM town"), "needs a slot and a value"),
        (user("WANT Sleep"), "intent of Inns"),
        (user("INFORM town Oslo", confidences=[1.5]), "no confidence"),
        (user("INFORM town Oslo", confidences=[]), "1 acts but 0"),
        ({"speaker": "cat", "acts": []}, "speaker"),
        ({"speaker": "user", "acts": [[1, 2]]}, "not an act"),
        ({"speaker": "user"}, "acts"),
        (None, "JSON object"),
        (user("INFORM town Oslo", confidence=0.2), "'confidences' is missing from a turn, which has"),
        ({"speakr": "system", "acts": []}, "'speaker' is missing"),
        (user(*["AFFIRM"] * 1001), "too many acts"),
        ({"hypotheses": [user(*["AFFIRM"] * 501, confidence=0.5)] * 2}, "too many acts"),
        ({"hypotheses": [{}] * 1001}, "too many hypotheses"),
        pytest.param("a" * 10_001, "too many characters", id="long"),
    ],
)
def test_a_rejected_turn_changes_nothing(bad, message):
    tracker = after(SEARCH)
    before = tracker.to_json(), tracker.goal
    with pytest.raises(cprm.Error, match=message):
        tracker.observe(bad)
    assert (tracker.to_json(), tracker.goal) == before


@pytest.mark.parametrize(
    "schema", ["a.json", [], [{}], [SCHEMA[0] | {"slots": []}], [SCHEMA[0] | {"intents": []}]]
)
def test_bad_schemas(schema):
    with pytest.raises(cprm.Error):
        cprm.GoalTracker(schema)


def service(slots, intents, taken=0):
    names = [f"s{at}" for at in range(slots)]
    listed = [{"name": f"I{at}", "required_slots": names[:taken]} for at in range(intents)]
    return {"service_name": "S", "slots": [{"name": each} for each in names], "intents": listed}


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (service(501, 1), "too many slots in S"),
        (service(1, 201), "too many intents"),
        (service(51, 100, 51), "too many slots in all the intents"),
        (service(1, 1) | {"intents": [{"name": "I", "required": ["s0"]}]}, "'required_slots' is missing"),
        (service(0, 1) | {"slots": [{"name": "intent"}]}, "cannot be a name"),
        (service(0, 1) | {"slots": [{"name": "s", "possible_values": [[1]]}]}, "no value for a slot"),
    ],
)
def test_a_schemas_mistake_is_named(schema, message):
    with pytest.raises(cprm.Error, match=message):
        cprm.GoalTracker(schema)


def test_a_saved_dialogue_may_not_pass_the_limit_either():
    with pytest.raises(cprm.Error, match="too many turns"):
        cprm.GoalTracker.from_dict(after().to_dict() | {"events": [user()] * 10_001})


def test_spellings_of_fields_and_values_make_no_difference():
    def heard(town, stars):
        return [["Inns", "INFORM", "town", town], ["Inns", "INFORM", "stars", stars]]

    offer = {key.title(): value for key, value in OFFER.items()}
    typed = after({"ACTS": heard(" Besanc\u0327on", 3.0)}, offer)
    assert typed.goal == after({"acts": heard("Besan\xe7on", "3")}, OFFER).goal


@pytest.mark.parametrize(
    ("goal", "state", "message"),
    [
        ({"intent": "BookIn"}, {}, "unknown intent of Inns 'BookIn'"),
        ({}, {"intent": "FindIn"}, "unknown intent of Inns 'FindIn'"),
        ({}, {"slots": {"twon": "Bergen"}}, "unknown slot of Inns 'twon'"),
        ({"turn": -1}, {}, "cannot be -1"),
        ({"turn": 0}, {}, "no turn comes before"),
    ],
)
def test_bad_labels_are_not_learned_from(goal, state, message):
    call = {"intent": "FindInn", "slots": {"town": "Bergen"}}
    turns = [SEARCH | {"state": call | state}, user("INFORM town Voss")]
    with pytest.raises(cprm.Error, match=message):
        learn_goals(SCHEMA, [{"goal": {"service": "Inns", **call, **goal}, "turns": turns}])


@pytest.mark.parametrize("now", [False, True])
def test_the_general_engine_agrees_on_the_generated_theory(now):
    tracker = after(FERRY, SEARCH | {"confidences": [0.8, 0.5]}, OFFER, BOOK | {"confidences": [0.7, 0.6]})
    found = tracker.theory(request=now).query(tracker.evidence(), "Goal,Wants,Ready", open_world="Heard")
    assert found.exact
    estimate = tracker.goal.request if now else tracker.goal
    for slot, values in estimate.probabilities.items():
        for value, p in values.items():
            assert found[
                f'Goal("{value}")' if slot == "intent" else f'Wants("{slot}","{value}")'
            ] == pytest.approx(p)
    if now:
        assert found['Ready("BookInn")'] == pytest.approx(tracker.goal.readiness)


def test_labels_are_never_read(shared):
    folder = shared / "data" / "dialogue" / "sgd-hotels"
    schema = json.loads((folder / "dev.schema.json").read_text())
    for line in (folder / "dev.jsonl").read_text().splitlines()[::40]:
        dialogue = json.loads(line)
        bare, labelled = (cprm.GoalTracker(schema, dialogue["service"]) for _ in range(2))
        for each in dialogue["turns"][: dialogue["goal"]["turn"]]:
            assert bare.observe({"speaker": each["speaker"], "acts": each["acts"]}) == labelled.observe(each)
        assert (bare.goal.intent, bare.goal.slots) == (dialogue["goal"]["intent"], dialogue["goal"]["slots"])


def test_learning_follows_the_data():
    def dialogue(town, books):
        state = {"intent": "FindInn", "slots": {"town": town}}
        goal = {"service": "Inns", "intent": "BookInn" if books else "FindInn", "slots": {"town": town}}
        return {"goal": goal, "turns": [user("WANT FindInn", f"INFORM town {town}", state=state)]}

    model = learn_goals(SCHEMA, [dialogue(f"T{at}", at % 4 == 0) for at in range(80)])
    tracker = cprm.GoalTracker.from_json(after(SEARCH, model=model).to_json())
    assert tracker.goal.probabilities["intent"]["BookInn"] == pytest.approx(0.25, abs=0.04)
