"""A coordinated model by the names of its variables: what every way of answering it starts from."""

import copy
from collections.abc import Iterable

import numpy as np

from cprm.coordinated.gaussians import ground_gaussians
from cprm.coordinated.specification import Specification, parents_first, public, visible
from cprm.coordinated.wiring import Wiring
from cprm.errors import Error, unknown
from cprm.logic.expressions import Apply, Expression, Name, fold, join, names, parse, substitute, write
from cprm.networks.definitions import Deterministic
from cprm.relational.classes import PREVIOUS
from cprm.relational.grounding import Grounding, Node
from cprm.relational.tables import BOOLEAN, COMPARISONS, cases, numbered
from cprm.sheets.cells import true_position

WATCHED = "(watched)"
"""The attribute that `Ground.watching` adds."""


class Ground:
    """`first` and `later` hold each tick's attributes and helpers, parents first.

    A condition reads flat places, now or as `previous.PLACE`. In `later` a static attribute has no
    definition.
    """

    def __init__(self, specification: Specification) -> None:
        skeleton = specification.skeleton
        self.clock = specification.clock
        self.wiring = Wiring(specification)
        self.states = {public(name): values for name, values in skeleton.states.items()}
        """The values of each attribute."""
        self.stated = {
            name: at for name, at in zip(self.states, skeleton.observed.tolist(), strict=True) if at >= 0
        }
        """What the model itself says was observed at the first tick."""
        self.owners = {public(name): name.rpartition(".")[0] for name in skeleton.states} | self.wiring.owners
        self.first, self.later = (self._renamed(Grounding(skeleton, later=later)) for later in (False, True))
        self.gaussians = ground_gaussians(specification)
        for name in self.gaussians.keys() & self.wiring.places.keys():
            raise Error(f"{name} is both a continuous attribute and a place", "Rename one.")
        if not self.states and not self.wiring.places:
            of = next(reversed(list(skeleton.classes)), "CLASS")
            remedy = (
                f"Declare an instance: `instance NAME: {of}`. For an event log, one stands for every case."
            )
            raise Error("the model has no variables", remedy)

    def is_static(self, attribute: str) -> bool:
        return self.later[attribute].definition is None

    def watching(self, text: str) -> "Ground":
        """A copy with one more attribute, `WATCHED`, which is true at the ticks when a condition holds."""
        if not isinstance(text, str):
            raise Error(f"a condition cannot be {text!r}", 'Write it as text, like "m1.broken >= 1".')
        added: dict[str, Node] = {}

        def split(test: Expression) -> Expression:
            read = names(test)
            if read and all(name in self.wiring.places for name in read):
                added[label := f"({write(test)})"] = Node(
                    BOOLEAN.values, (), None, condition=self._flat(test)
                )
                return Name(label)
            match test:
                case Name(name) if (true := true_position(self.states.get(name, ()))) is not None:
                    return Apply("==", (test, Name(self.states[name][true])))
                case Apply("and" | "or" | "not" as sign, parts):
                    return Apply(sign, tuple(map(split, parts)))
            for name in read[:1]:
                if name in self.gaussians:
                    raise Error(
                        f"a condition cannot read {name}, which is continuous", "Count in sampled runs."
                    )
                if name not in self.states and name not in self.wiring.places:
                    raise unknown("attribute or place", name, [*visible(self.states), *self.wiring.places])
            if (
                not isinstance(test, Apply)
                or test.operator not in COMPARISONS
                or (read[:1] and read[0] not in self.states)
            ):
                raise Error(
                    f"cannot test {write(test)}", "Compare an attribute with a value, or places with numbers."
                )
            return test

        test = split(parse(text.strip()))
        domains = self.states | dict.fromkeys(added, BOOLEAN.values)
        parents = tuple(names(test := numbered(test, domains)))
        shape = tuple(len(domains[name]) for name in parents)
        holds = np.array([bool(fold(test, case)) for case in cases(parents, domains)], np.int64).reshape(
            shape
        )
        added[WATCHED] = Node(BOOLEAN.values, parents, Deterministic(parents, (*shape, 2), holds))
        wider = copy.copy(self)
        wider.states, wider.first, wider.later = (
            self.states | {WATCHED: BOOLEAN.values},
            self.first | added,
            self.later | added,
        )
        wider.owners = self.owners | {WATCHED: WATCHED}
        return wider

    def _renamed(self, grounding: Grounding) -> dict[str, Node]:
        nodes = {
            public(name): node._replace(
                parents=tuple(map(public, node.parents)),
                condition=None if node.condition is None else self._flat(node.condition),
            )
            for name, node in grounding.nodes().items()
        }
        order = parents_first({name: now(node.parents) for name, node in nodes.items()}, self.states)
        return {name: nodes[name] for name in order}

    def _flat(self, condition: Expression) -> Expression:
        def total(name: str) -> Expression:
            place = public(name).removeprefix(PREVIOUS)
            when = PREVIOUS * name.startswith(PREVIOUS)
            return join("+", [Name(when + each) for each in self.wiring.places[place]], 0.0)

        return substitute(condition, total)


def now(parents: Iterable[str]) -> list[str]:
    """Those that are of the same tick."""
    return [name for name in parents if not name.startswith(PREVIOUS)]
