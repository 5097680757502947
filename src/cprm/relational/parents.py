"""The search for each attribute's parents along slot chains, with no cycle among the classes' attributes."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError

import numpy as np

from cprm import limits
from cprm.errors import Error
from cprm.inference.graph import Integers
from cprm.inference.learning.counting import States
from cprm.inference.learning.fitting import Settings
from cprm.inference.learning.search import Candidate, Target, find_parents
from cprm.limits.relational import CANDIDATES, MODE_VALUES
from cprm.logic.expressions import quote
from cprm.relational.classes import Attribute, Class, Classes, reads
from cprm.relational.drafts import with_tables
from cprm.relational.grounding import Column
from cprm.relational.scope import Scope
from cprm.relational.skeleton import Skeleton
from cprm.relational.tables import Aggregate, Parent, Table


class ParentSearch:
    """A node is an attribute together with all that override it. `free` are the tables to search for."""

    def __init__(self, skeleton: Skeleton, free: Mapping[str, Attribute], settings: Settings) -> None:
        limits.check("slots in a chain", settings.max_slots, limits.NESTING, "Lower max_slots.")
        self.skeleton, self._settings = skeleton, settings
        self._classes = classes = skeleton.classes
        self._nodes = _nodes(classes)
        self._members: dict[str, Integers] = {}
        for name, attribute in free.items():
            own = [
                rows
                for of, rows in skeleton.members.items()
                if of.attributes.get(attribute.name) is attribute
            ]
            if own:
                self._members[name] = np.concatenate(own)
        self._free = {name: free[name] for name in self._members}
        self._candidates = {name: self._candidates_of(each) for name, each in self._free.items()}
        distinct = {
            (self._members[name].tobytes(), parent): (self._members[name], parent)
            for name, candidates in self._candidates.items()
            for parent in candidates.values()
        }
        self._positions = {key: position for position, key in enumerate(distinct)}
        self.wanted = list(distinct.values())
        """What a grounding must give a column for."""

    def run(self, columns: Sequence[Column], states: States) -> tuple[Classes, object]:
        """The classes with the best parents and uniform tables, and which nodes are joined."""
        values = [
            np.array(_padded(casts), np.int32)[kinds[:, None], states[variables]].ravel()
            for variables, kinds, casts in columns
        ]
        targets = []
        for name, attribute in self._free.items():
            of, members = self._classes[attribute.owner], self._members[name]
            node, key = self._nodes[of.name, attribute.name], members.tobytes()
            candidates = [
                Candidate(
                    values[self._positions[key, parent]],
                    len(parent.type.values),
                    self._sources(of, parent) & ~(1 << node),
                    _penalty(parent),
                )
                for parent in self._candidates[name].values()
            ]
            own = states[self.skeleton.variables(members, attribute.name)].ravel()
            targets.append(Target(node, own, len(attribute.values), candidates))
        try:
            found = find_parents(max(self._nodes.values()) + 1, targets, self._required(), self._settings)
        except CycleError:
            raise Error(
                "the tables that stay as they are form a cycle among classes", "Learn their tables only."
            ) from None
        changed, joined = [], set()
        for (name, attribute), target, chosen in zip(self._free.items(), targets, found, strict=True):
            texts = tuple(list(self._candidates[name])[each] for each in chosen)
            parents = tuple(self._candidates[name][each] for each in texts)
            uniform = np.full([*(len(each.type.values) for each in parents), target.size], 1 / target.size)
            changed.append(attribute._replace(initial=Table(texts, uniform, parents)))
            joined |= {target.candidates[each].sources | 1 << target.node for each in chosen}
        return with_tables(self._classes, changed), joined

    def _required(self) -> dict[int, int]:
        required, free = dict[int, int](), {id(each) for each in self._free.values()}
        for of in self._classes.values():
            for name, attribute in of.attributes.items():
                node = self._nodes[of.name, name]
                for parent in (
                    attribute.initial.reads if attribute.initial and id(attribute) not in free else ()
                ):
                    required[node] = required.get(node, 0) | self._sources(of, parent) & ~(1 << node)
        return required

    def _sources(self, of: Class, parent: Parent) -> int:
        """The nodes that it reads, with those of the uncertain slots on its way."""
        mask = 0
        for read in reads(Table((), np.empty(0), (parent,))):
            end = of
            for slot in (end.slots[name] for name in read.slots):
                for other in self._classes.values():
                    forward = slot.inverse or slot.name
                    if (slot.of if slot.inverse else end.name) in other.lineage and other.slots[
                        forward
                    ].uncertain:
                        mask |= 1 << self._nodes[other.name, forward]
                end = self._classes[slot.of]
            mask |= 1 << self._nodes[end.name, read.attribute]
        return mask

    def _candidates_of(self, attribute: Attribute) -> dict[str, Parent]:
        """Its present parents, and those along slot chains that do not read the attribute's own node."""
        of = self._classes[attribute.owner]
        scope, own = Scope(self._classes, of), 1 << self._nodes[of.name, attribute.name]
        assert attribute.initial
        found = dict(zip(attribute.initial.reads, attribute.initial.parents, strict=True))
        for text in self._chains(of, "", self._settings.max_slots, several=False):
            if not self._sources(of, parent := scope.parent(text)) & own:
                found.setdefault(parent, text)
            limits.check("candidates for one attribute's parents", len(found), CANDIDATES, "Lower max_slots.")
        return {text: parent for parent, text in found.items()}

    def _chains(self, end: Class, prefix: str, slots_left: int, *, several: bool) -> Iterator[str]:
        for name, attribute in end.attributes.items():
            chain, values = prefix + name, attribute.values
            heirs = (
                each.attributes.get(name) for each in self._classes.values() if end.name in each.ancestors
            )
            if len(values) < 2 or not all(each and each.type.cast(attribute.type) for each in heirs):
                continue
            if not several:
                yield chain
                continue
            if len(values) <= MODE_VALUES:
                yield from (f"exists({quote(chain)} == {quote(value)})" for value in values)
                yield f"mode({chain})"
            if len(values) > 2:
                yield from (f"{kind}({chain})" for kind in ("min", "max", "median"))
        for name, slot in end.slots.items() if slots_left else ():
            owners = np.flatnonzero(self.skeleton.is_a(np.arange(len(self.skeleton)), end.name))
            counts = np.diff(self.skeleton.links[name].starts)[owners]
            if counts.any():
                further = several or slot.multiple or not counts.all()
                yield from self._chains(
                    self._classes[slot.of], f"{prefix}{name}.", slots_left - 1, several=further
                )


def _nodes(classes: Classes) -> dict[tuple[str, str], int]:
    nodes: dict[tuple[str, str], int] = {}
    for of in classes.values():
        for name in of.attributes:
            same = {nodes[base, name] for base in of.bases if (base, name) in nodes}
            nodes[of.name, name] = min(same, default=len(nodes))
            if len(same) > 1:
                nodes = {key: min(same) if node in same else node for key, node in nodes.items()}
    numbers = {node: number for number, node in enumerate(dict.fromkeys(nodes.values()))}
    return {key: numbers[node] for key, node in nodes.items()}


def _penalty(parent: Parent) -> float:
    """A longer chain is less likely beforehand, and so is an aggregate."""
    longest = max(len(each.slots) for each in reads(Table((), np.empty(0), (parent,))))
    return longest + isinstance(parent, Aggregate)


def _padded(casts: list[Integers]) -> list[Integers]:
    return [np.resize(each, max(map(len, casts))) for each in casts]
