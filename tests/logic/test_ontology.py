import random

import pytest

import cprm
from cprm.api import lexical
from cprm.logic.ontology import Hierarchy


@pytest.mark.parametrize("seed", range(5))
def test_is_a_is_the_closure_of_parents(seed):
    draw = random.Random(seed)
    parents = {f"t{n}": [f"t{m}" for m in range(n) if draw.random() < 0.2] for n in range(12)}
    hierarchy = Hierarchy(parents)

    def below(kind, general):
        return kind == general or any(below(each, general) for each in parents[kind])

    for kind in parents:
        for general in parents:
            assert hierarchy.is_a(kind, general) == below(kind, general)
            narrower = kind if below(kind, general) else general if below(general, kind) else None
            assert hierarchy.narrower(kind, general) == narrower


def test_own_types_hang_from_several_sources():
    own = {"smoothie": ["beverage.n.01"], "Haggling": ["Commerce_buy"]}
    types = Hierarchy(own, lexical.wordnet(), lexical.framenet())
    assert types.is_a("smoothie", "food.n.01") and types.is_a("Haggling", "Getting")
    assert types.fit("smoothie", "beverage.n.01") == 1
    assert types.fit("lemonade", "beverage.n.01") == 1
    assert types.fit("qwzx", "beverage.n.01") == 0


def test_mistakes_are_named():
    with pytest.raises(cprm.Error, match="cycle"):
        Hierarchy({"a": ["b"], "b": ["a"]})
    with pytest.raises(cprm.Error, match="Did you mean 'animal'"):
        Hierarchy({"animal": [], "dog": ["aminal"]})
    with pytest.raises(cprm.Error, match="unknown type 'cat'"):
        Hierarchy({"dog": []}).is_a("dog", "cat")
