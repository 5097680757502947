"""A relational model put together in Python."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from cprm.errors import Error, whole
from cprm.networks.rows import as_numbers, normalised
from cprm.relational.classes import Slot
from cprm.relational.drafts import Declared, Draft, Recipe, resolve
from cprm.relational.model import RelationalModel
from cprm.relational.population import Batch, Population, nowhere
from cprm.relational.scope import Scope, condition
from cprm.relational.skeleton import Skeleton
from cprm.relational.tables import Rule, Table, Type
from cprm.sheets.cells import names_of

Names = str | Iterable[str]


class RelationalBuilder:
    """Declare classes, members and instances in any order. A member is named `Class.member`.

    Every method returns the builder, so that calls can be chained.
    """

    def __init__(self, name: str = "unnamed") -> None:
        self.name = name
        self._drafts: dict[str, Draft] = {}
        self._instances: list[tuple[Batch, Mapping[str, Any]]] = []

    def add_class(self, name: str, extends: Names = ()) -> Self:
        """Needed only for a class that extends others, or that declares nothing."""
        self._drafts.setdefault(name, Draft(name)).bases += names_of(extends)
        return self

    def attribute(
        self, name: str, values: Iterable[object] = ("no", "yes"), table: Any = None, parents: Names = ()
    ) -> Self:
        """`table` is an array with an axis for each of `parents` and one for the attribute; a dict from
        conditions, or `otherwise`, to rows; or an aggregate, as text. With none, subclasses must give it."""
        draft, member = self._member(name)
        of = Type(() if isinstance(values, str) else tuple(map(str, values)))
        draft.add(
            Declared(member, of, None if table is None else table_recipe(name, of, table, names_of(parents)))
        )
        return self

    def reference(self, name: str, to: str, *, many: bool = False, optional: bool = False) -> Self:
        draft, member = self._member(name)
        draft.add(Slot(member, to, many, optional and not many))
        return self

    def inverse(self, name: str, of: str) -> Self:
        """The instances whose reference `of`, such as `Machine.shop`, is to this one."""
        (draft, member), (other, slot) = self._member(name), _split(of)
        draft.add(Slot(member, other, multiple=True, inverse=slot))
        return self

    def uncertain_reference(
        self, name: str, to: str, among: Names, table: Any = None, parents: Names = ()
    ) -> Self:
        """A reference to one of some instances. Its `table` is an attribute's, and uniform by default."""
        (draft, member), candidates = self._member(name), names_of(among)
        draft.add(Slot(member, to, uncertain=True))
        uniform = np.ones(len(candidates)) / max(len(candidates), 1)
        return self.attribute(name, candidates, uniform if table is None else table, parents)

    def instance(self, names: Names, of: str, /, **settings: Any) -> Self:
        """One instance or several. A setting gives what a slot refers to, or an attribute's known value."""
        listed = names_of(names)
        self._instances.append((Batch(of, len(listed), listed, nowhere), settings))
        return self

    def array(self, name: str, of: str, size: int, /, **settings: Any) -> Self:
        """The instances `name[0]`, `name[1]`... A reference to `name` is to them all."""
        self._instances.append(
            (Batch(of, whole("the size of an array", size, least=0), name, nowhere), settings)
        )
        return self

    def build(self) -> RelationalModel:
        return RelationalModel(self._skeleton(), self.name)

    def _skeleton(self) -> Skeleton:
        classes, population = resolve(self._drafts.values()), Population()
        added = [population.add(batch) for batch, _ in self._instances]
        population.check_classes(classes)
        population.check_names()
        for instances, (batch, settings) in zip(added, self._instances, strict=True):
            for name, value in settings.items():
                population.settle(
                    classes[batch.of],
                    instances,
                    name,
                    names_of(value) if isinstance(value, Iterable) else [value],
                    None,
                )
        return Skeleton(classes, population)

    def _member(self, name: str) -> tuple[Draft, str]:
        of, member = _split(name)
        return self._drafts.setdefault(of, Draft(of)), member


def _split(name: str) -> tuple[str, str]:
    of, _, member = str(name).rpartition(".")
    if not (of and member):
        raise Error(f"{name!r} names no member of a class", "Write it like `Machine.wear`.")
    return of, member


def table_recipe(name: str, of: Type, table: Any, parents: tuple[str, ...]) -> Recipe:
    if isinstance(table, str | Mapping) and parents:
        raise Error(f"the rules or aggregate of {name} name its parents", "Leave out `parents`.")
    if isinstance(table, str):
        return lambda scope: scope.define(table, of)

    def checked(numbers: Any, shape: tuple[int, ...]) -> Any:
        return normalised(as_numbers(numbers, shape, name), lambda _: name)

    if isinstance(table, Mapping):
        rules = [
            Rule(1.0 if text == "otherwise" else condition(str(text)), tuple(checked(row, (len(of.values),))))
            for text, row in table.items()
        ]
        return lambda scope: scope.rules(rules)

    def listed(scope: Scope) -> Table:
        if len(set(parents)) < len(parents):
            raise Error(f"a parent of {name} is listed twice", "Keep one.")
        shape = (*(len(scope.parent(each).type.values) for each in parents), len(of.values))
        return scope.table(parents, checked(table, shape))

    return listed
