"""A coordinated model put together in Python."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Self

import numpy as np

from cprm.coordinated.behaviours import Declarations, assemble
from cprm.coordinated.gaussians import declare
from cprm.coordinated.model import CoordinatedModel
from cprm.coordinated.specification import UNNAMED, Clock, Normal, Specification, Write
from cprm.errors import Error
from cprm.logic.expressions import Expression, parse
from cprm.relational.builder import Names, RelationalBuilder, table_recipe
from cprm.relational.drafts import Declared, Draft
from cprm.relational.tables import Type
from cprm.sheets.cells import names_of
from cprm.xschema.builder import Amount, Arcs, NetBuilder
from cprm.xschema.net import Net

Normals = tuple[Amount, Amount] | Mapping[str, tuple[Amount, Amount]]
"""A mean and a standard deviation, or a dict from conditions, or `otherwise`, to those."""
_Call = tuple[str, tuple[Any, ...], dict[str, Any]]


class CoordinatedBuilder(RelationalBuilder):
    """A relational builder with time. A member that is named without a class belongs to the model itself."""

    def __init__(self, name: str = "unnamed", *, clock: str = "timed", tick: float = 1.0) -> None:
        super().__init__(name)
        self._clock = Clock.of(clock, tick)
        self._shared = NetBuilder("shared")
        self._calls: dict[str, list[_Call]] = {}
        self._writes: dict[str, dict[str, tuple[Write, ...]]] = {}
        self._normals: dict[str, dict[str, tuple[Normal, ...]]] = {}

    def dynamic(
        self,
        name: str,
        values: Iterable[object],
        table: Any,
        parents: Names = (),
        *,
        initial: Any = None,
        initial_parents: Names = (),
    ) -> Self:
        """Tables are as for `attribute`, and may read `previous.NAME`. `initial` is that of the first
        tick."""
        (draft, member), of = self._member(name), Type(names_of(map(str, values)))
        first = None if initial is None else table_recipe(name, of, initial, names_of(initial_parents))
        draft.add(Declared(member, of, first, table_recipe(name, of, table, names_of(parents))))
        return self

    def continuous(self, name: str, normal: Normals, *, initial: Normals | None = None) -> Self:
        draft, member = self._member(name)
        rules = tuple(
            Normal(initially, "" if test == "otherwise" else test, *_moments(name, pair))
            for initially, given in ((True, initial or {}), (False, normal))
            for test, pair in (given if isinstance(given, Mapping) else {"": given}).items()
        )
        declare(draft, member, rules)
        self._normals.setdefault(draft.name, {})[member] = rules
        return self

    def parameter(self, name: str, default: Amount) -> Self:
        """One that is named without a class is shared by all."""
        if "." in name:
            self._call("parameter", name, default)
        else:
            self._shared.parameter(name, default)
        return self

    def colour(self, name: str, values: str | Iterable[str], *, cyclic: bool = False) -> Self:
        self._shared.colour(name, values, cyclic=cyclic)
        return self

    def place(self, name: str, tokens: Amount = 0, **options: Any) -> Self:
        """The options are those of `NetBuilder.place`."""
        draft, member = self._call("place", name, tokens, **options)
        draft.externals.add(member)
        return self

    def transition(
        self,
        name: str,
        inputs: Arcs = "",
        outputs: Arcs = "",
        *,
        sets: Mapping[str, object] | None = None,
        **options: Any,
    ) -> Self:
        """`sets` gives attributes their values when it fires. The options are those of
        `NetBuilder.transition`."""
        draft, member = self._call("transition", name, inputs, outputs, **options)
        writes = tuple(Write(chain, str(value)) for chain, value in (sets or {}).items())
        self._writes.setdefault(draft.name, {})[member] = writes
        return self

    def build(self) -> CoordinatedModel:  # type: ignore[override]
        skeleton, shared = self._skeleton(), self._shared.build()
        declared = {
            of: Declarations(
                partial(_replay, [each for each in calls if each[0] != "transition"]),
                partial(_replay, [each for each in calls if each[0] == "transition"]),
                [str(each) for _, arguments, options in calls for each in (*arguments, *options.values())],
                self._writes.get(of, {}),
            )
            for of, calls in self._calls.items()
        }
        behaviours = assemble(skeleton.classes, declared, shared)
        return CoordinatedModel(
            Specification(self.name, skeleton, behaviours, shared, self._clock, self._normals)
        )

    def _member(self, name: str) -> tuple[Draft, str]:
        if not isinstance(name, str):
            raise Error(f"{name!r} is no name", "Give text such as `Machine.wear`.")
        if "." not in name and UNNAMED not in self._drafts:
            self.instance(UNNAMED, UNNAMED)
        return super()._member(name if "." in name else f"{UNNAMED}.{name}")

    def _call(self, method: str, name: str, *arguments: Any, **options: Any) -> tuple[Draft, str]:
        draft, member = self._member(name)
        self._calls.setdefault(draft.name, []).append((method, (member, *arguments), options))
        return draft, member


def _moments(name: str, pair: object) -> tuple[Expression, Expression]:
    match pair.tolist() if isinstance(pair, np.ndarray) else pair:
        case (mean, deviation):
            return parse(str(mean)), parse(str(deviation))
    raise Error(f"{pair!r} is no normal for {name}", "Give a mean and a standard deviation, like (20, 2).")


def _replay(calls: list[_Call], base: Net) -> Net:
    builder = NetBuilder(base=base)
    for method, arguments, options in calls:
        getattr(builder, method)(*arguments, **options)
    return builder.build()
