"""O3PRM, the object-oriented language of relational models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cprm import limits
from cprm.errors import Error, Location, unknown
from cprm.formats.files import PathLike
from cprm.formats.o3prm.classes import Classes
from cprm.formats.o3prm.modules import Library
from cprm.formats.o3prm.syntax import Assignment, Declaration, SystemText
from cprm.formats.source import stem
from cprm.limits.relational import INSTANCES, LINKS
from cprm.networks import BayesianNetwork
from cprm.relational.drafts import resolve
from cprm.relational.model import RelationalModel
from cprm.relational.population import Batch, Population, Stated
from cprm.relational.skeleton import Skeleton


def read(
    path: PathLike, system: str | None = None, paths: PathLike | Sequence[PathLike] = ()
) -> RelationalModel | BayesianNetwork:
    """One system of a file: by default the one named like the file, or else its last.

    A file with no system gives its classes. But if it has only one, or one named like the file, and that
    refers to no other, it is a Bayesian network. `paths` are further folders to look for imports in.
    """
    library = Library(path, paths if isinstance(paths, list | tuple) else [paths])  # type: ignore[list-item]
    classes, own, name = Classes(library), library.modules[str(path)], stem(path)
    if not library.entries:
        raise Error("the file declares nothing", "Start with `class NAME {`.")
    systems = {
        each.name: (each, file)
        for file, module in reversed(library.modules.items())
        for each in module.systems
    }
    for each in (each for each in own.systems if systems[each.name][0] is not each):
        raise Error(f"the system {each.name} is declared twice", "Rename or remove one.", each.where)
    named = [each.name for each in own.systems]
    wanted = str(system or (name if name in named or not named else named[-1])).rpartition(".")[2]
    if wanted in systems:
        population = _System(classes, *systems[wanted]).population
        return RelationalModel(Skeleton(resolve(classes.drafts.values(), classes.types), population), wanted)
    resolved, population = resolve(classes.drafts.values(), classes.types), Population()
    alone = resolved.get(own.classes[0].name if len(own.classes) == 1 and not system else wanted)
    if (
        alone
        and alone.attributes
        and not alone.slots
        and all(each.initial for each in alone.attributes.values())
    ):
        population.add(Batch(alone.name, 1, [""], lambda _: alone.where))
        return _without_prefix(RelationalModel(Skeleton(resolved, population), alone.name).ground())
    if system:
        raise unknown("system", system, systems)
    return RelationalModel(Skeleton(resolved, population), name)


def _without_prefix(network: BayesianNetwork) -> BayesianNetwork:
    definitions = {
        name.lstrip("."): replace(each, parents=tuple(parent.lstrip(".") for parent in each.parents))
        for name, each in network.definitions.items()
    }
    return BayesianNetwork(
        network.name, dict(zip(definitions, network.states.values(), strict=True)), definitions
    )


class _System:
    """An assignment to or from an array is one for each member, and each adds to the earlier ones."""

    def __init__(self, classes: Classes, text: SystemText, file: str) -> None:
        self.population = Population()
        self._members: dict[str, Sequence[int]] = {}
        self._arrays: set[str] = set()
        for each in text.statements:
            if isinstance(each, Declaration):
                self._declare(each, classes.named(each.of, file, each.parameters, each.where))
        assignments = [each for each in text.statements if isinstance(each, Assignment)]
        by_slot: dict[str, list[Assignment]] = {}
        for each in assignments:
            if each.slot:
                by_slot.setdefault(each.slot, []).append(each)
            elif each.left in self._arrays:
                self._extend(each)
            else:
                raise unknown("array", each.left, self._arrays, each.where)
        for slot, listed in by_slot.items():
            self._refer(slot, listed)

    def _declare(self, declared: Declaration, of: str) -> None:
        name, size = declared.name, declared.size
        if name in self._members:
            raise Error(f"the instance {name!r} is declared twice", "Rename or remove one.", declared.where)
        if size is not None:
            self._arrays.add(name)
        start = self.population.starts[-1]
        self.population.add(
            Batch(of, 1 if size is None else size, [name] if size is None else name, lambda _: declared.where)
        )
        self._members[name] = range(start, self.population.starts[-1])

    def _extend(self, assignment: Assignment) -> None:
        own, more = self._members[assignment.left], self._find(assignment.right, assignment.where)
        limits.check("members of an array", len(own) + len(more), INSTANCES, "Add fewer.", assignment.where)
        self._members[assignment.left] = listed = own if isinstance(own, list) else list(own)
        listed.extend(more)

    def _find(self, name: str, where: Location, referrer: str = "") -> Sequence[int]:
        if name in self._members:
            return self._members[name]
        array, _, index = name.rstrip("]").partition("[")
        if array not in self._members:
            error = unknown("instance", array, self._members)
            raise Error(
                f"{referrer} refers to the {error.cause}" if referrer else error.cause, error.remedy, where
            )
        if array not in self._arrays or int(index) >= len(self._members[array]):
            size = f"has {len(self._members[array])} members" if array in self._arrays else "is no array"
            raise Error(f"there is no {name}, as {array} {size}", "Count from 0.", where)
        return [self._members[array][int(index)]]

    def _refer(self, slot: str, assignments: list[Assignment]) -> None:
        owners: list[int] = []
        targets: list[int] = []
        ends = []
        for left, _, right, where in assignments:
            these, those = self._find(left, where), self._find(right, where, f"{left}.{slot}")
            ends.append(len(owners) + len(these) * len(those))
            limits.check("links", ends[-1], LINKS, "Refer to fewer instances.", where)
            owners += [each for each in these for _ in those]
            targets += list(those) * len(these)

        def locate(link: int) -> Location:
            return assignments[int(np.searchsorted(ends, link, side="right"))].where

        self.population.references.append(
            Stated(slot, np.array(owners, np.int64), np.array(targets, np.int64), locate)
        )
