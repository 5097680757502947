import pytest

import cprm
from cprm.networks.notation import parse_evidence

STATES = {"a=b": ("x:1", "y"), "c": ("p,q", "r")}


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("a=b = x:1", {"a=b": "x:1"}),
        ("a=b=x:1:0.2, y : .8", {"a=b": {"x:1": 0.2, "y": 0.8}}),
        ("c=p,q:1,r:3", {"c": {"p,q": 1, "r": 3}}),
        ("c=" + "(" * 200_000, {"c": "(" * 200_000}),
    ],
    ids=range(4),
)
def test_readings(text, evidence):
    assert parse_evidence(STATES, [text]) == evidence


def test_a_state_has_one_weight():
    with pytest.raises(cprm.Error, match="two weights"):
        parse_evidence(STATES, ["c=r:1,r:2"])
