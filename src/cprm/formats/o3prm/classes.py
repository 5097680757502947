"""The types and classes of O3PRM files, as drafts."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.formats.o3prm import formulas
from cprm.formats.o3prm.modules import Entry, Library
from cprm.formats.o3prm.syntax import ClassText, Link, Member, Row, TypeText, Values
from cprm.inference.graph import Floats
from cprm.limits.networks import STATES
from cprm.logic.expressions import quote
from cprm.networks.definitions import check_shape
from cprm.networks.lowering import certain
from cprm.networks.rows import normalised
from cprm.relational.classes import Slot
from cprm.relational.drafts import Declared, Draft
from cprm.relational.scope import Scope
from cprm.relational.tables import BOOLEAN, Table, Type, numerals
from cprm.sheets.cells import true_position

_TESTS = {"exists": "exists", "forall": "all", "count": "count", "or": "exists", "and": "all"}
_FUNCTIONS = (*_TESTS, "min", "max", "median", "amplitude", "sum", "mode")


class Classes:
    """Setting a parameter, in a subclass or an instance, declares again the attributes that use it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.types = {BOOLEAN.name: BOOLEAN}
        self.drafts: dict[str, Draft] = {}
        self._parameters: dict[str, dict[str, float]] = {}
        self._members: dict[str, dict[str, tuple[Member, Entry]]] = {}
        for entry in library.entries.values():
            self._define(entry, ())

    def named(self, written: str, file: str, settings: Mapping[str, float], where: Location) -> str:
        """The class of an instance with these parameters."""
        entry = self._library.lookup(written, file, where)
        if not isinstance(entry.text, ClassText):
            raise Error(f"{written} is a type", "Make instances of a class.", where)
        parameters = self._parameters[entry.name]
        for name in settings.keys() - parameters.keys():
            raise unknown(f"parameter of {written},", name, parameters, where)
        if not (
            changed := {name: value for name, value in sorted(settings.items()) if value != parameters[name]}
        ):
            return entry.name
        name = f"{entry.name}({', '.join(f'{name}={value!r}' for name, value in changed.items())})"
        if name not in self.drafts:
            self.drafts[name] = Draft(name, (entry.name,), where)
            self._redeclare(self.drafts[name], self._members[entry.name], parameters | changed, changed)
        return name

    def _define(self, entry: Entry, path: tuple[str, ...]) -> None:
        if entry.name in self.types or entry.name in self.drafts:
            return
        text = entry.text
        if entry.name in path:
            raise Error(
                f"{entry.name} extends itself, through {' -> '.join(path)}", "Remove one.", text.where
            )
        limits.check("levels of inheritance", len(path), limits.NESTING, "Flatten them.", text.where)
        if isinstance(text, TypeText):
            self.types[entry.name] = self._type(text.values, entry, text.where, (*path, entry.name))._replace(
                name=entry.name
            )
            return
        bases = [
            self._library.lookup(each, entry.file, text.where) for each in (*text.implements, *text.extends)
        ]
        parameters: dict[str, float] = {}
        members: dict[str, tuple[Member, Entry]] = {}
        for base in bases:
            if not isinstance(base.text, ClassText):
                raise Error(
                    f"{base.name} is a type", "Extend a class, or implement an interface.", text.where
                )
            self._define(base, (*path, entry.name))
            parameters, members = parameters | self._parameters[base.name], members | self._members[base.name]
        parameters |= text.parameters
        draft = Draft(entry.name, tuple(each.name for each in bases), text.where)
        for member in text.members:
            members.pop(member.name, None)
            draft.add(self._member(member, entry, parameters))
        self._redeclare(draft, members, parameters, text.parameters)
        self._members[entry.name] = members | {each.name: (each, entry) for each in text.members}
        self.drafts[entry.name], self._parameters[entry.name] = draft, parameters

    def _redeclare(
        self,
        draft: Draft,
        members: Mapping[str, tuple[Member, Entry]],
        parameters: Mapping[str, float],
        changed: Mapping[str, float],
    ) -> None:
        for member, entry in members.values() if changed else ():
            if any(
                word in changed for row in member.rows for cell in row.cells for word in formulas.words(cell)
            ):
                draft.add(self._member(member, entry, parameters))

    def _type(self, written: str | Values, entry: Entry, where: Location, path: tuple[str, ...] = ()) -> Type:
        if isinstance(written, Values):
            with located(where):
                values = _spelled(written)
            if not written.base:
                return Type(values)
            base = self._type(written.base, entry, where, path)
            limits.check("levels of inheritance", base.depth + 1, limits.NESTING, "Flatten them.", where)
            for meaning in (each for each in written.meanings if each not in base.values):
                raise unknown(f"label of {written.base},", meaning, base.values, where)
            return Type(values, "", base, tuple(map(base.values.index, written.meanings)))
        if written == BOOLEAN.name:
            return BOOLEAN
        found = self._library.lookup(written, entry.file, where)
        if isinstance(found.text, ClassText):
            raise Error(f"{written} is a class", "Name a type here.", where)
        self._define(found, path)
        return self.types[found.name]

    def _member(self, member: Member, entry: Entry, parameters: Mapping[str, float]) -> Slot | Declared:
        name, written, where = member.name, member.type, member.where
        if isinstance(written, str) and written != BOOLEAN.name and not (member.rows or member.function):
            found = self._library.lookup(written, entry.file, where)
            if isinstance(found.text, ClassText):
                return Slot(name, found.name, member.multiple, optional=not member.multiple, where=where)
        if member.multiple:
            raise Error(f"the attribute {name} cannot be an array", "Use an array of instances.", where)
        of = self._type(written, entry, where)
        chains = [self._chain(each, entry, where) for each in member.parents]

        def recipe(scope: Scope) -> Table:
            own = Scope(scope.classes, scope.classes[entry.name], scope.types)
            make = _aggregate if member.function else partial(_table, parameters=parameters)
            return make(own, member, chains, of)

        return Declared(name, of, recipe if member.rows or member.function else None, None, where)

    def _chain(self, link: Link, entry: Entry, where: Location) -> str:
        return (
            f"{link.chain} as {quote(self._type(link.cast, entry, where).name)}" if link.cast else link.chain
        )


def _spelled(written: Values) -> tuple[str, ...]:
    if written.kind == "labels":
        if len(set(written.items)) < len(written.items):
            raise Error("a label is listed twice", "Keep one.")
        return tuple(written.items)
    bounds = list(map(float, written.items))
    if len(bounds) < 2 or not all(low < high for low, high in pairwise(bounds)):
        raise Error(f"{written.kind}({', '.join(written.items)}) has no values", "Give rising numbers.")
    if written.kind == "real":
        spans = [f"[{low};{high}" for low, high in pairwise(repr(each).removesuffix(".0") for each in bounds)]
        return (*(f"{each}[" for each in spans[:-1]), f"{spans[-1]}]")
    if len(bounds) != 2 or not all(each.is_integer() for each in bounds):
        raise Error("an int type takes two whole numbers", "Write it like int(0, 9).")
    limits.check("values of a type", bounds[1] - bounds[0], STATES, "Narrow it.")
    return tuple(map(str, range(int(bounds[0]), int(bounds[1]) + 1)))


def _table(
    scope: Scope, member: Member, chains: list[str], of: Type, parameters: Mapping[str, float]
) -> Table:
    reads = tuple(map(scope.read, chains))
    shape = (*(len(each.type.values) for each in reads), len(of.values))
    check_shape(shape, "Use an aggregate.")
    name, values = f"{scope.of.name}.{member.name}", np.full(shape, np.nan)

    def describe(row: int) -> str:
        states = zip(chains, reads, np.unravel_index(row, shape[:-1]), strict=True)
        given = ", ".join(f"{chain}={read.type.values[state]}" for chain, read, state in states)
        return f"{name} given {given}" if given else name

    for row in member.rows:
        with located(row.where):
            if row.labels is None:
                values[...] = (
                    _numbers(row, values.size, name, parameters).reshape(shape[-1], -1).T.reshape(shape)
                )
                continue
            if len(row.labels) != len(reads) and (reads or row.labels != ["*"]):
                raise Error(
                    f"a rule of {name} has {len(row.labels)} labels", f"Give {len(reads)}, one a parent."
                )
            index = [
                _position(label, chain, read.type)
                for label, chain, read in zip(row.labels, chains, reads, strict=False)
            ]
            values[(*index, ...)] = normalised(_numbers(row, shape[-1], name, parameters), lambda _: name)
    for gap in np.flatnonzero(np.isnan(values[..., 0]))[:1].tolist():
        raise Error(f"no rule covers {describe(gap)}", "Start with a rule that has * for every parent.")
    return Table(tuple(chains), normalised(values, describe), reads)


def _numbers(row: Row, count: int, name: str, parameters: Mapping[str, float]) -> Floats:
    if len(row.cells) != count:
        raise Error(f"{name} is given {len(row.cells):,} probabilities", f"Give {count:,}.")
    return np.array([formulas.evaluate(cell, parameters) for cell in row.cells])


def _position(label: str, chain: str, of: Type) -> int | slice:
    """That of a label, or of the interval that a number lies in."""
    if label == "*":
        return slice(None)
    if label in of.values:
        return of.values.index(label)
    if _is_real(of) and (number := numerals((label,))):
        for position, value in enumerate(of.values):
            low, high = map(float, value[1:-1].split(";"))
            if low <= number[0] < high or (number[0] == high and value.endswith("]")):
                return position
    raise unknown(f"label of {chain},", label, of.values)


def _is_real(of: Type) -> bool:
    return of.values[0].startswith("[")


def _aggregate(scope: Scope, member: Member, chains: list[str], of: Type) -> Table:
    """Numerals go by their size. Labels, and whatever is counted, go by position, up to the last."""
    if (function := member.function.lower()) not in _FUNCTIONS:
        raise unknown("aggregate", member.function, _FUNCTIONS)
    labels = ("true",) if function in ("or", "and") and not member.arguments else member.arguments
    if len(labels) != (function in _TESTS):
        raise Error(
            f"{function} takes {'one' if function in _TESTS else 'no'} label", "Correct its arguments."
        )
    if function in ("or", "and"):
        chains = [each if " " in each else f"{each} as boolean" for each in chains]
    types = [scope.read(each, several=True).type for each in chains]
    if function in _TESTS:
        positions = [
            _position(labels[0].replace("*", "**"), *pair) for pair in zip(chains, types, strict=True)
        ]
        chains = [
            f"{quote(chain)} == {quote(str(own.values[at]))}"
            for chain, own, at in zip(chains, types, positions, strict=True)
        ]
    elif any(map(_is_real, (*types, of))) and (
        function in ("sum", "amplitude") or {of.values} != {each.values for each in types}
    ):
        raise Error(f"{function} is not taken over intervals of reals", "Use int types.")
    text = f"{_TESTS.get(function, function)}({', '.join(chains)})"
    if function == "count":
        plain = numerals(of.values) in (None, tuple(range(len(of.values))))
    elif function in _TESTS:
        plain = true_position(of.values) == 1
    else:
        plain = (
            function in ("sum", "amplitude")
            or of.values == types[0].values
            or all(numerals(each.values) for each in (*types, of))
        )
    if plain:
        return scope.define(text, of)
    text += f" up to {len(of.values) - 1}" * (function == "count")
    parent = scope.parent(text)
    states = np.minimum(np.arange(len(parent.type.values)), len(of.values) - 1)
    return Table((text,), certain(states, len(of.values)), (parent,), defined=True)
