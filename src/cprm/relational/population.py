"""Instances as they are being declared, with their references and stated values."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.inference.graph import Integers
from cprm.limits.relational import INSTANCES, LINKS, VARIABLES
from cprm.networks.variables import state_index
from cprm.relational.classes import Class, Classes

Locate = Callable[[int], Location | None]
"""Where the item at some position of a batch was written."""


def nowhere(_: int) -> None:
    """The `Locate` of what was given in Python."""


class Batch(NamedTuple):
    """Instances of one class that are declared together."""

    of: str
    size: int
    names: Sequence[str] | str
    """Their names, or the name of their array: `printers` for `printers[0]`, `printers[1]`..."""
    locate: Locate


class Stated(NamedTuple):
    """What some instances' slot refers to, or the position of their attribute's value."""

    name: str
    instances: Integers
    values: Integers
    locate: Locate


class Population:
    """Instances as they are being declared. They are numbered in that order."""

    def __init__(self) -> None:
        self.batches: list[Batch] = []
        self.starts = [0]
        self.references: list[Stated] = []
        self.observations: list[Stated] = []
        self._numbers: dict[str, int] = {}
        self._arrays: dict[str, range] = {}
        self._indexed = 0

    def copy(self) -> "Population":
        other = Population()
        other.batches, other.starts = self.batches.copy(), self.starts.copy()
        other.references, other.observations = self.references.copy(), self.observations.copy()
        return other

    def __getstate__(self) -> dict[str, object]:
        """What another process needs, which is not where things were written."""
        batches = [
            Batch(of, size, names if isinstance(names, str) else list(names), nowhere)
            for of, size, names, _ in self.batches
        ]
        stated = {
            key: [each._replace(locate=nowhere) for each in vars(self)[key]]
            for key in ("references", "observations")
        }
        return vars(self) | stated | {"batches": batches}

    def add(self, batch: Batch) -> Integers:
        start = self.starts[-1]
        if start + batch.size > INSTANCES:
            limits.check("instances", start + batch.size, INSTANCES, "Split the model.", batch.locate(0))
        self.batches.append(batch)
        self.starts.append(start + batch.size)
        return np.arange(start, start + batch.size)

    def refer(self, owners: Integers, slot: str, targets: Integers, where: Location | None) -> None:
        """Let each owner's slot refer to all the targets."""
        limits.check("links", len(owners) * len(targets), LINKS, "Refer to fewer instances.", where)
        pairs = owners.repeat(len(targets)), targets[None].repeat(len(owners), 0).ravel()
        self.references.append(Stated(slot, *pairs, lambda _: where))

    @property
    def numbers(self) -> dict[str, int]:
        """Each instance's number, in order."""
        self.check_names()
        return self._numbers

    def check_classes(self, classes: Classes) -> None:
        """It is quick, unlike `check_names`, and so comes first."""
        variables = 0
        for batch in self.batches:
            _check_class(classes, batch)
            if (variables := variables + batch.size * len(classes[batch.of].attributes)) > VARIABLES:
                limits.check("variables", variables, VARIABLES, "Split the model.", batch.locate(0))

    def check_names(self) -> None:
        """Index the names of new instances, and refuse any that is taken."""
        for batch in self.batches[self._indexed :]:
            start, names = self.starts[self._indexed], batch.names
            if isinstance(names, str):
                if names in self._arrays or names in self._numbers:
                    raise _twice(names, batch.locate(0))
                self._arrays[names] = range(start, start + batch.size)
                names = [f"{names}[{index}]" for index in range(batch.size)]
            new = dict(zip(names, range(start, start + batch.size), strict=True))
            taken = self._numbers.keys(), self._arrays.keys()
            if len(new) < batch.size or not all(each.isdisjoint(new.keys()) for each in taken):
                seen = {*self._numbers, *self._arrays}
                for position, name in enumerate(names):
                    if name in seen:
                        raise _twice(name, batch.locate(position))
                    seen.add(name)
            self._numbers |= new
            self._indexed += 1

    def settle(
        self, of: Class, instances: Integers, name: str, values: Sequence[object], where: Location | None
    ) -> None:
        """State what these instances' slot refers to, or the one value of their attribute."""
        if name not in of.attributes and name not in of.slots:
            raise unknown(f"attribute or reference of {of.name},", name, [*of.attributes, *of.slots], where)
        full = f"{self.name(instances.item(0)) if len(instances) else of.name}.{name}"
        with located(where):
            if name not in of.attributes:
                targets = [self.find(str(each), full) for each in values]
                self.refer(instances, name, np.concatenate([instances[:0], *targets]), where)
                return
            if len(values) != 1:
                raise Error(f"{full} is given {len(values)} values", "Give one.")
            positions = {value: position for position, value in enumerate(of.attributes[name].values)}
            states = np.full_like(instances, state_index(full, positions, values[0]))
        self.observations.append(Stated(name, instances, states, lambda _: where))

    def find(self, name: str, referrer: str = "") -> Integers:
        """The instance, or the array of instances, with this name."""
        if name in self.numbers:
            return np.array([self._numbers[name]])
        if name in self._arrays:
            return np.arange(self._arrays[name].start, self._arrays[name].stop)
        error = unknown("instance", name, [*self._arrays, *list(self._numbers)[:10_000]])
        raise Error(f"{referrer} refers to the {error.cause}", error.remedy) if referrer else error

    def batch_of(self, instance: int) -> tuple[Batch, int]:
        position = bisect_right(self.starts, instance) - 1
        return self.batches[position], instance - self.starts[position]

    def name(self, instance: int) -> str:
        batch, index = self.batch_of(instance)
        return f"{batch.names}[{index}]" if isinstance(batch.names, str) else batch.names[index]

    def where(self, instance: int) -> Location | None:
        batch, index = self.batch_of(instance)
        return batch.locate(index)


def _twice(name: str, where: Location | None) -> Error:
    return Error(f"the instance {name!r} is declared twice", "Rename or remove one.", where)


def _check_class(classes: Classes, batch: Batch) -> None:
    if batch.of not in classes:
        raise unknown("class", batch.of, classes, batch.locate(0))
    for name, attribute in classes[batch.of].attributes.items():
        if attribute.initial is None and batch.size:
            first = batch.names if isinstance(batch.names, str) else batch.names[0]
            cause = f"{first} is a {batch.of}, which gives no table for {name}"
            raise Error(cause, "Add the table, or use a subclass that has one.", batch.locate(0))
