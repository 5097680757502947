"""What the names in a class's conditions mean: attributes, slot chains, aggregates and external names."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cprm import limits
from cprm.errors import Error, located, unknown
from cprm.limits.relational import LARGEST_COUNT
from cprm.logic.expressions import Apply, Expression, Name, fold, names, parse, quote, unquote, write
from cprm.relational.classes import PREVIOUS, Class, Classes, Slot
from cprm.relational.tables import (
    BOOLEAN,
    COMPARISONS,
    Aggregate,
    External,
    Parent,
    Read,
    Rule,
    Table,
    Term,
    Type,
    cases,
    numbered,
    numerals,
    tabulate,
    value_numbers,
)
from cprm.sheets.cells import true_position

TESTS = ("exists", "all", "count")
"""The aggregates of conditions. The others take attributes."""
AGGREGATES = (*TESTS, "sum", "min", "max", "mode", "median", "amplitude")
_TOTALS = ("count", "sum", "amplitude")
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_INSIDE = rf'(?:[^()"]++|{_QUOTED}|\((?:[^()"]++|{_QUOTED}|\([^()]*+\))*+\))*+'
_CALL = rf"\b({'|'.join(AGGREGATES)})\s*+\(({_INSIDE})\)(?:\s+up\s+to\s+(\d{{1,9}}))?"
_ARGUMENT = re.compile(rf'(?:[^,()"]++|{_QUOTED}|\({_INSIDE}\))++')
_CAST = re.compile(rf"([\w.]++)\s++as\s++([\w.]++|{_QUOTED})")


def condition(text: str) -> Expression:
    """A rule's condition, in which each aggregate and each `CHAIN as TYPE` is one name."""

    def named(found: re.Match[str]) -> str:
        arguments = _ARGUMENT.findall(found[2] or "")
        plain = all(re.fullmatch(r"\s*[^\W\d][\w.]*\s*", each) or _CAST.search(each) for each in arguments)
        if found[0].startswith('"') or (found[1] in ("min", "max") and not plain):
            return found[0]
        return quote(" ".join(found[0].split()))

    return parse(re.sub(rf"{_QUOTED}|{_CALL}|\b{_CAST.pattern}", named, text))


def definition(text: str, aggregate: Aggregate) -> Table:
    """The table of an attribute that is an aggregate: the identity, in memory linear in its size."""
    size = len(aggregate.type.values)
    identity = sliding_window_view(np.eye(1, 2 * size - 1, size - 1)[0], size)[::-1]
    return Table((text,), identity, (aggregate,), defined=True)


class Scope:
    """The names that the tables of one class may read. Only a `later` table may read the previous tick."""

    def __init__(
        self, classes: Classes, of: Class, types: Mapping[str, Type] | None = None, *, later: bool = False
    ) -> None:
        self.classes = classes
        self.of = of
        self.types = types or {}
        self.later = later

    def rules(self, rules: Sequence[Rule]) -> Table:
        parents: dict[str, Parent] = {}
        caps: dict[str, int] = {}
        for rule in rules:
            with located(rule.where):
                self._find_caps(rule.condition, caps)
        resolved = []
        for rule in rules:
            with located(rule.where):
                resolved.append(rule._replace(condition=self._test(rule.condition, parents, caps)))
        table = tabulate(resolved, {text: parent.type.values for text, parent in parents.items()})
        return table._replace(reads=tuple(parents[text] for text in table.parents))

    def table(self, parents: Iterable[str], values: NDArray[np.float64]) -> Table:
        parents = tuple(parents)
        return Table(parents, values, tuple(map(self.parent, parents)))

    def define(self, text: str, result: Type) -> Table:
        """The table of an attribute that is the aggregate `text`."""
        if not (call := re.fullmatch(_CALL, text.strip())) or call[3]:
            raise Error(f"{text[:60]!r} is no aggregate", f"Use one of {', '.join(AGGREGATES)}.")
        return definition(call[0], self._aggregate(call[1], call[2], result))

    def parent(self, text: str) -> Parent:
        """One of `Table.parents`: an attribute, an aggregate, or a condition on external names."""
        if call := re.fullmatch(_CALL, text):
            if call[1] not in _TOTALS:
                return self._aggregate(call[1], call[2], None)
            if not call[3]:
                raise Error(f"{text} has no largest value", "Compare it with a number, or add `up to 3`.")
            limits.check(
                "totals to tell apart", int(call[3]), LARGEST_COUNT, "Compare with a smaller number."
            )
            total = self._aggregate(call[1], call[2], Type(tuple(map(str, range(int(call[3]) + 1)))))
            if any(min(term.numbers) < 0 for term in total.terms):
                raise Error(f"{call[1]}({call[2]}) may be negative", "Make it an attribute, and read that.")
            return total
        _, end, rest = self._walk(text)
        if rest in end.attributes or _CAST.fullmatch(text):
            return self.read(text)
        expression = parse(text)
        if self._is_external(expression):
            for name in names(expression):
                self._single(name)
            return External(expression)
        return self.read(expression.text if isinstance(expression, Name) else text)

    def read(self, text: str, *, several: bool = False) -> Read:
        """The attribute at the end of a slot chain."""
        cast = _CAST.fullmatch(text)
        chain = cast[1] if cast else text
        slots, end, last, previous = self.follow(chain)
        if last not in end.attributes:
            if last in end.slots:
                raise Error(
                    f"{chain} is a reference, not an attribute", f"Add an attribute of {end.slots[last].of}."
                )
            raise unknown(
                f"attribute of {end.name}," if slots else "attribute", last, [*end.attributes, *end.externals]
            )
        if not several:
            self._single(chain)
        found = end.attributes[last].type
        if cast:
            if (wanted := unquote(cast[2])) not in self.types:
                raise unknown("type", wanted, self.types)
            if found.cast(self.types[wanted]) is None:
                raise Error(
                    f"{chain} cannot be read as {wanted}", "Name its own type, or one that it extends."
                )
            found = self.types[wanted]
        return Read(tuple(slot.name for slot in slots), last, found, previous)

    def follow(self, chain: str) -> tuple[list[Slot], Class, str, bool]:
        """A chain's slots, the class that they lead to, the rest of it, and whether it is `previous`."""
        previous = chain.startswith(PREVIOUS) and chain not in self.of.attributes
        previous &= PREVIOUS[:-1] not in self.of.slots
        if previous and not self.later:
            raise Error(
                f"{chain} has no value at the first tick",
                "Make the attribute `dynamic`, and add `initially: ...`.",
            )
        slots, end, rest = self._walk(chain.removeprefix(PREVIOUS) if previous else chain)
        if "." in rest and rest not in end.attributes and rest not in end.externals:
            known = [*end.slots, PREVIOUS[:-1]] if self.later and not slots else list(end.slots)
            raise unknown(f"reference of {end.title},", rest.partition(".")[0], known)
        return slots, end, rest, previous

    def _walk(self, rest: str) -> tuple[list[Slot], Class, str]:
        slots, end = [], self.of
        while rest not in end.attributes and (parts := rest.partition("."))[1] and parts[0] in end.slots:
            slots.append(end.slots[parts[0]])
            end, rest = self.classes[slots[-1].of], parts[2]
        return slots, end, rest

    def _single(self, chain: str) -> None:
        if any(slot.multiple for slot in self.follow(chain)[0]):
            raise Error(
                f"{chain} may reach several instances", f"Use an aggregate, such as `exists({chain} == ...)`."
            )

    def _is_external(self, expression: Expression) -> bool:
        ends = [self._walk(name.removeprefix(PREVIOUS)) for name in names(expression)]
        return bool(ends) and all(rest in end.externals for _, end, rest in ends)

    def _find_caps(self, expression: Expression, caps: dict[str, int]) -> None:
        """For each total that is compared with numbers, the one from which larger totals are all alike."""
        if not isinstance(expression, Apply):
            return
        for one, other in (expression.arguments[:2], expression.arguments[1::-1]) * (
            expression.operator in COMPARISONS
        ):
            if isinstance(one, Name) and isinstance(other, float) and math.isfinite(other):
                call = re.fullmatch(_CALL, one.text)
                if call and call[1] in _TOTALS and not call[3]:
                    above = expression.operator in (
                        (">=", "<") if one is expression.arguments[0] else ("<=", ">")
                    )
                    cap = math.ceil(other) if above else math.floor(other) + 1
                    caps[one.text] = max(caps.get(one.text, 1), cap)
        for argument in expression.arguments:
            self._find_caps(argument, caps)

    def _test(self, test: Expression, parents: dict[str, Parent], caps: Mapping[str, int]) -> Expression:
        """A condition over the names of `parents`, to which it adds."""
        match test:
            case Apply("not", (inner,)):
                return Apply("not", (self._test(inner, parents, caps),))
            case _ if self._is_external(test):
                parents[write(test)] = self.parent(write(test))
                return Name(write(test))
            case Apply("and" | "or" as sign, parts):
                return Apply(sign, tuple(self._test(part, parents, caps) for part in parts))
            case Name(text):
                name = self._quantity(test, parents, {})
                return _holds(text, name, parents[names(name)[0]].type.values)
        return self._quantity(test, parents, caps)

    def _quantity(self, value: Expression, parents: dict[str, Parent], caps: Mapping[str, int]) -> Expression:
        match value:
            case Name(text):
                text = f"{text} up to {caps[text]}" if text in caps else text
                parent = self.parent(text) if re.fullmatch(_CALL, text) else None
                if parent is None and self._is_external(value):
                    raise Error(f"{text} is used together with an attribute", "Compare each with a constant.")
                parents[text] = parent or self.read(text)
                return Name(text)
            case Apply(sign, (Name() as left, Name(right))) if sign in COMPARISONS:
                own = self._quantity(left, parents, {})
                _, end, rest = self._walk(right.removeprefix(PREVIOUS))
                if right not in parents[names(own)[0]].type.values and (
                    rest in end.attributes or rest in end.externals or re.search(r"[.( ]", right)
                ):
                    return Apply(sign, (own, self._quantity(Name(right), parents, {})))
                return Apply(sign, (own, Name(right)))
            case Apply(sign, arguments):
                # A total may be cut off only where it is compared with a number.
                bounded = sign in COMPARISONS and any(isinstance(each, float) for each in arguments)
                return Apply(
                    sign,
                    tuple(
                        self._quantity(each, parents, caps if bounded or isinstance(each, Apply) else {})
                        for each in arguments
                    ),
                )
        return value

    def _aggregate(self, kind: str, arguments: str, result: Type | None) -> Aggregate:
        texts = [each.strip() for each in _ARGUMENT.findall(arguments) if each.strip()]
        if not texts:
            raise Error(f"{kind} is given nothing", f"Write it like `{kind}(parts.state == ok)`.")
        if kind in TESTS:
            terms = tuple(map(self._tested, texts))
            if kind == "count":
                assert result
                return Aggregate(kind, terms, result, _totals(result))
            result = result or BOOLEAN
            if (true := true_position(result.values)) is None:
                raise Error(f"{kind} is false or true", "Give the attribute two values, such as `no, yes`.")
            return Aggregate(kind, terms, result, (1 - true, true))
        sources = [self.read(text, several=True) for text in texts]
        return _total(kind, sources, result) if kind in _TOTALS and result else _ranked(kind, sources, result)

    def _tested(self, text: str) -> Term:
        """A condition on the one attribute that it names first."""
        test = condition(text)
        if self._is_external(test) and len(names(test)) == 1:
            self.follow(names(test)[0])
            return Term(External(test), (0, 1))
        if not (read := names(test)):
            raise Error(f"{text!r} reads no attribute", "Write it like `parts.state == ok`.")
        source = self.read(read[0], several=True)
        domains = {read[0]: source.type.values}
        test = numbered(_spelled_out(test, source.type.values), domains)
        return Term(source, tuple(int(bool(fold(test, case))) for case in cases(read[:1], domains)))


def _spelled_out(test: Expression, values: tuple[str, ...]) -> Expression:
    """A condition on one attribute, with its bare name replaced by the comparison that it means."""
    if isinstance(test, Apply) and test.operator in ("and", "or", "not"):
        return Apply(test.operator, tuple(_spelled_out(each, values) for each in test.arguments))
    return _holds(test.text, test, values) if isinstance(test, Name) else test


def _holds(text: str, name: Expression, values: tuple[str, ...]) -> Expression:
    if (true := true_position(values)) is None:
        raise Error(f"{text} is not a condition", f"Compare it with a value: `{text} == {values[-1]}`.")
    return Apply("==", (name, Name(values[true])))


def _total(kind: str, sources: list[Read], result: Type) -> Aggregate:
    numbers = [value_numbers(each.type.values) for each in sources]
    for source, own in zip(sources, numbers, strict=True):
        if not all(abs(each) <= LARGEST_COUNT and each.is_integer() for each in own):
            remedy = f"Use whole numbers of at most {LARGEST_COUNT:,}."
            raise Error(f"the values of {source.attribute} have no {kind}", remedy)
    least = min(0, *map(min, numbers)) if kind == "amplitude" else 0
    lowest = min(0, math.floor(min(value_numbers(result.values)))) if kind == "sum" else 0
    terms = (
        Term(each, tuple(int(n - least) for n in own)) for each, own in zip(sources, numbers, strict=True)
    )
    return Aggregate(kind, tuple(terms), result, _totals(result, lowest), lowest)


def _totals(result: Type, lowest: int = 0) -> tuple[int, ...]:
    numbers = value_numbers(result.values)
    limits.check("totals to tell apart", max(max(numbers), -lowest), LARGEST_COUNT, "Use smaller values.")
    return _rounded(range(lowest, max(math.ceil(max(numbers)), 0) + 1), result)


def _rounded(numbers: Sequence[float], result: Type) -> tuple[int, ...]:
    """For each number, the largest value that is not above it, or the least. Words count by position."""
    own = np.array(value_numbers(result.values))
    order = own.argsort()
    return tuple(order[np.maximum(np.searchsorted(own[order], numbers, side="right") - 1, 0)].tolist())


def _ranked(kind: str, sources: list[Read], result: Type | None) -> Aggregate:
    """An aggregate that picks one of its sources' values. Numerals go by size, and words as listed."""
    listed = [each.type.values for each in sources]
    if all(map(numerals, listed)) and (result is None or numerals(result.values)):
        spelled = {
            number: value for own in listed for value, number in zip(own, value_numbers(own), strict=True)
        }
        ranked = sorted(spelled)
        result = result or Type(tuple(spelled[each] for each in ranked))
        ranks = {number: rank for rank, number in enumerate(ranked)}
        terms = [Term(each, tuple(ranks[n] for n in value_numbers(each.type.values))) for each in sources]
        return Aggregate(kind, tuple(terms), result, _rounded(ranked, result))
    result = result or sources[0].type
    if len(set(listed)) > 1 or not set(listed[0]) <= set(result.values):
        raise Error(f"the values of this {kind} do not agree", f"Give each attribute {', '.join(listed[0])}.")
    terms = [Term(each, tuple(range(len(listed[0])))) for each in sources]
    return Aggregate(kind, tuple(terms), result, tuple(map(result.values.index, listed[0])))
