import pytest

import cprm


def heard(text, *system):
    tracker = cprm.GoalTracker(today="2025-03-03")
    tracker.observe({"speaker": "system", "acts": [["Hotels", *each.split(" ", 2)] for each in system]})
    return {
        " ".join(filter(None, each[1:])).removeprefix("INFORM ") for each in tracker.understand(text).concepts
    }


@pytest.mark.parametrize(
    ("text", "system", "expected"),
    [
        ("I need a four-star hotel in Lyon", [], ["INFORM_INTENT intent FindHotel", "stars 4", "city Lyon"]),
        ("in new york, no pets, with wi-fi", [], ["city New York", "pets False", "wifi True"]),
        ("2 rooms at Les Traboules please", [], ["number_of_rooms 2", "hotel_name Les Traboules"]),
        ("from March 5th to the 9th", [], ["arrival_date 2025-03-05", "number_of_nights 4"]),
        ("tomorrow, for a week", [], ["arrival_date 2025-03-04", "number_of_nights 7"]),
        ("2 January", [], ["arrival_date 2026-01-02"]),
        ("this friday", [], ["arrival_date 2025-03-07"]),
        ("February 31st", [], []),
        ("London, not Paris", [], ["city London"]),
        ("in St. Louis for twenty-one nights", [], ["city St. Louis", "number_of_nights 21"]),
        ("IN BERGEN WITH WIFI", [], ["city Bergen", "wifi True"]),
        ("in May, in Voss", [], ["city Voss"]),
        ("Hotel Saone", ["REQUEST hotel_name"], ["hotel_name Hotel Saone"]),
        ("voss", ["REQUEST city"], ["city Voss"]),
        ("three", ["REQUEST number_of_nights"], ["number_of_nights 3"]),
        ("Yes, that's right", ["CONFIRM city Voss"], ["AFFIRM"]),
        ("No, 3 rooms", ["CONFIRM number_of_rooms 2"], ["NEGATE", "number_of_rooms 3"]),
        ("Do they take dogs? What's the price?", ["OFFER hotel_name A"], ["REQUEST pets", "REQUEST price"]),
        ("Anything else?", ["OFFER hotel_name A"], ["REQUEST_ALTS"]),
        ("Sounds good", ["OFFER hotel_name A"], ["SELECT"]),
        ("not now", ["OFFER_INTENT intent BookHotel"], ["NEGATE_INTENT"]),
        ("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE} ??? \0", [], []),
    ],
)
def test_concepts(text, system, expected):
    assert heard(text, *system) == set(expected)


@pytest.mark.parametrize("text", ["a 4.5 star hotel in Lyon", "in Lyon for 1,000 nights"])
def test_a_part_of_a_number_is_no_count(text):
    assert cprm.GoalTracker().observe(text).request.slots == {"city": "Lyon"}
