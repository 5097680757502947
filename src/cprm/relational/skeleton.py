"""The instances of a model, which refers to which, and what is stated about them."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cprm import limits
from cprm.errors import Error, Location, unknown
from cprm.inference.graph import Integers
from cprm.limits.relational import LINKS
from cprm.relational.classes import Class, Classes
from cprm.relational.population import Population, Stated
from cprm.relational.rows import alike, spans

_Pairs = tuple[Integers, Integers, Integers, Integers]


class Links(NamedTuple):
    """The instances that one slot of each instance may refer to."""

    starts: Integers
    """[instance + 1] Where its links begin."""
    targets: Integers
    selectors: Integers
    """[link] The variable that decides whether it holds, or -1 if it is certain."""
    choices: Integers
    """[link] The state of that variable in which it holds."""


class Skeleton:
    """A checked population. Variables are numbered by instance, and then by attribute."""

    def __init__(self, classes: Classes, population: Population) -> None:
        self.classes = classes
        self.population = population
        self.by_kind = list(classes.values())
        positions = {name: position for position, name in enumerate(classes)}
        population.check_classes(classes)
        sizes = [batch.size for batch in population.batches]
        self.kinds: Integers = np.array([positions[each.of] for each in population.batches], np.int64).repeat(
            sizes
        )
        """[instance] The position of its class."""
        self.first: Integers = np.append(0, self.by_class(lambda of: len(of.attributes))[self.kinds].cumsum())
        """[instance + 1] Its first variable."""
        order = self.kinds.argsort(kind="stable")
        ends = np.bincount(self.kinds, minlength=len(classes)).cumsum().tolist()
        self.members = {
            of: order[start:end]
            for of, start, end in zip(self.by_kind, [0, *ends], ends, strict=False)
            if end > start
        }
        """The instances of each class that has any of its own."""
        self.observed = np.full(self.first[-1], -1, np.int32)
        """[variable] The position of its stated value, or -1."""
        for stated in population.observations:
            self._observe(stated)
        self.links = self._link()

    def __len__(self) -> int:
        return len(self.kinds)

    def with_classes(self, classes: Classes) -> "Skeleton":
        """The same instances, of classes that differ from these only in their tables."""
        other = copy(self)
        vars(other).pop("instances", None)
        other.classes, other.by_kind = classes, list(classes.values())
        other.members = {classes[of.name]: members for of, members in self.members.items()}
        return other

    @cached_property
    def instances(self) -> dict[str, Class]:
        """Each instance's class, in order."""
        return dict(
            zip(self.population.numbers, map(self.by_kind.__getitem__, self.kinds.tolist()), strict=True)
        )

    @cached_property
    def states(self) -> dict[str, tuple[str, ...]]:
        """The values of each variable, `instance.attribute`, in order."""
        parts = {
            of: [(f".{name}", each.values) for name, each in of.attributes.items()] for of in self.members
        }
        states = {name + end: values for name, of in self.instances.items() for end, values in parts[of]}
        if len(states) < self.first[-1]:
            raise Error(
                "two attributes have the same full name", "Remove the dots from the names of instances."
            )
        return states

    def reach(self, instance: str, slots: Iterable[str]) -> list[str]:
        """The instances that a chain of certain slots leads to."""
        found = self.population.find(instance)
        for slot in slots:
            for of in {self.class_of(each) for each in found.tolist()}:
                if slot not in of.slots:
                    raise unknown(f"reference of {of.name},", slot, of.slots)
            _, links = self.step(found, slot)
            if (self.links[slot].selectors[links] >= 0).any():
                raise Error(
                    f"it is uncertain what {slot} leads to from {instance}", "State it in the instance."
                )
            found = np.unique(self.links[slot].targets[links])
        return [self.population.name(each) for each in found.tolist()]

    def step(self, instances: Integers, slot: str) -> tuple[Integers, Integers]:
        """For each link of these instances' slot: the position of its instance, and its own."""
        starts = self.links[slot].starts
        counts = starts[instances + 1] - starts[instances]
        limits.check("links", counts.sum(), LINKS, f"Shorten the slot chains through {slot}.")
        return spans(starts[instances], counts)

    def variables(self, instances: Integers, attribute: str) -> Integers:
        offsets = self.by_class(lambda of: of.positions.get(attribute, -1))
        found: Integers = self.first[instances] + offsets[self.kinds[instances]]
        return found

    def owners(self, variables: Integers) -> Integers:
        return np.searchsorted(self.first, variables, side="right") - 1

    def name(self, variable: int) -> str:
        instance = int(self.owners(np.array(variable)))
        attribute = list(self.class_of(instance).attributes)[variable - self.first[instance]]
        return f"{self.population.name(instance)}.{attribute}"

    def class_of(self, instance: int) -> Class:
        return self.by_kind[self.kinds.item(instance)]

    def by_class(self, number: Callable[[Class], int]) -> Integers:
        """[class] A number for each, to be indexed by `kinds`."""
        return np.array([number(of) for of in self.by_kind], np.int64)

    def is_a(self, instances: Integers, name: str) -> Integers:
        """[instance] 1 if it is of this class or a subclass."""
        found: Integers = self.by_class(lambda of: name in of.lineage)[self.kinds[instances]]
        return found

    def _observe(self, stated: Stated) -> None:
        variables = self.variables(stated.instances, stated.name)
        before = self.observed[variables]
        for at in np.flatnonzero((before >= 0) & (before != stated.values))[:1].tolist():
            raise Error(f"{self.name(variables[at])} is given two values", "Keep one.", stated.locate(at))
        self.observed[variables] = stated.values

    def _link(self) -> dict[str, Links]:
        """For each slot name, links are gathered as (owners, targets, selectors, choices), then sorted."""
        none = np.empty(0, np.int64)
        rows: dict[str, list[_Pairs]] = {name: [] for of in self.by_kind for name in of.slots}
        grouped: dict[str, list[Stated]] = {}
        for stated in self.population.references:
            grouped.setdefault(stated.name, []).append(stated)
        for name, parts in grouped.items():
            owners, targets = self._checked(name, parts)
            certain = np.broadcast_to(-1, len(owners))
            rows[name].append((owners, targets, certain, certain))
        for of, members in self.members.items():
            for slot in (each for each in of.slots.values() if each.uncertain):
                rows[slot.name].append(self._candidates(of, members, slot.name))
        forward = {name: parts.copy() for name, parts in rows.items()}
        for position, of in enumerate(self.by_kind):
            for slot in (each for each in of.slots.values() if each.inverse and of in self.members):
                for owners, targets, selectors, choices in forward[slot.inverse]:
                    mine = (self.kinds[targets] == position) & (self.is_a(owners, slot.of) > 0)
                    rows[slot.name].append((targets[mine], owners[mine], selectors[mine], choices[mine]))
        return {
            name: self._sorted(
                name,
                *(parts[0] if len(parts) == 1 else map(np.concatenate, zip([none] * 4, *parts, strict=True))),
            )
            for name, parts in rows.items()
        }

    def _checked(self, name: str, parts: list[Stated]) -> tuple[Integers, Integers]:
        owners = np.concatenate([each.instances for each in parts])
        targets = np.concatenate([each.values for each in parts])
        pairs = self.kinds[owners] * len(self.by_kind) + self.kinds[targets]
        for at in sorted(alike(pairs[:, None])[0].tolist()):
            of, other = self.class_of(owners[at]), self.class_of(targets[at])
            slot, named = of.slots.get(name), f"{self.population.name(owners[at])}.{name}"
            if slot is None:
                raise unknown(f"reference of {of.name},", name, of.slots, _where(parts, at))
            if slot.inverse:
                raise Error(
                    f"{named} is an inverse", f"Set {slot.of}.{slot.inverse} instead.", _where(parts, at)
                )
            if slot.of not in other.lineage:
                cause = f"{named} refers to {self.population.name(targets[at])}, which is a {other.name}"
                raise Error(cause, f"Let it refer to a {slot.of}.", _where(parts, at))
        single = self.by_class(lambda of: name in of.slots and not of.slots[name].multiple)[
            self.kinds[owners]
        ]
        if (owners[1:] > owners[:-1]).all():
            return owners, targets
        earliest = np.empty(len(self), np.int64)
        earliest[owners[::-1]] = targets[::-1]
        for at in np.flatnonzero(single & (earliest[owners] != targets))[:1].tolist():
            cause = f"{self.population.name(owners[at])}.{name} refers to more than one instance"
            raise Error(cause, "Keep one, or declare that it refers to many.", _where(parts, at))
        return owners, targets

    def _candidates(self, of: Class, members: Integers, name: str) -> _Pairs:
        """The links of an uncertain slot. One whose value is stated has only that link."""
        slot, targets = of.slots[name], []
        for value in of.attributes[name].values:
            target = self.population.numbers.get(value)
            if target is None or slot.of not in self.class_of(target).lineage:
                cause = f"{of.name}.{name} may refer to {value!r}, which is no instance of {slot.of}"
                raise Error(cause, "Declare it, or remove it from the list.", slot.where)
            targets.append(target)
        selectors = self.variables(members, name)
        stated = self.observed[selectors]
        rows, choices = spans(np.maximum(stated, 0).astype(np.int64), np.where(stated < 0, len(targets), 1))
        deciding = np.where(stated < 0, selectors, -1)
        return members[rows], np.array(targets)[choices], deciding[rows], choices

    def _sorted(self, name: str, owners: Integers, *rest: Integers) -> Links:
        keys = owners * len(self) + rest[0]
        if not (keys[1:] > keys[:-1]).all():
            order = keys.argsort()
            order = order[np.diff(keys[order], prepend=-1) > 0]
            owners, rest = owners[order], tuple(each[order] for each in rest)
        counts = np.bincount(owners, minlength=len(self))
        needed = self.by_class(
            lambda of: (s := of.slots.get(name)) is not None and not (s.multiple or s.optional)
        )
        for instance in np.flatnonzero(needed[self.kinds] & (counts == 0))[:1].tolist():
            raise self.unset(instance, name)
        return Links(np.append(0, counts.cumsum()), *rest)

    def unset(self, instance: int, slot: str) -> Error:
        cause = f"{self.population.name(instance)}.{slot} refers to nothing"
        remedy = f"Give it an instance of {self.class_of(instance).slots[slot].of}."
        return Error(cause, remedy, self.population.where(instance))


def _where(parts: list[Stated], position: int) -> Location | None:
    for stated in parts:
        if position < len(stated.instances):
            return stated.locate(position)
        position -= len(stated.instances)
    return None
