"""The `network` block: attributes with their tables, or with factors over them."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from cprm.errors import Error, Location, unknown
from cprm.formats.cprm import outline
from cprm.formats.cprm.outline import Statement, items, number
from cprm.formats.source import rows_of
from cprm.inference.graph import Floats, Integers
from cprm.logic.expressions import unquote
from cprm.networks import BayesianNetwork, MarkovNetwork, NetworkBuilder
from cprm.networks.definitions import COMBINE, Aggregate, Definition, Deterministic, NoisyMax, check_shape
from cprm.networks.network import Network
from cprm.networks.rows import normalised

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ROW = re.compile(rf'((?:[^":-]++|-(?!>)|{_QUOTED})*+)(:|->)(.*)')
_CONDITION = re.compile(rf'((?:[^"=]++|{_QUOTED})++)(?:=(.+))?')
_ALTERNATIVES = re.compile(rf'(?:[^"|]++|{_QUOTED})++')
_RESERVED = frozenset({"otherwise", "leak", "given", "noisy", *COMBINE})
_LINE = 100


def read(statements: list[Statement]) -> Network:
    first, *others = statements
    for other in others:
        raise Error(
            "a file holds one network and nothing else", "Indent this under the network.", other.where
        )
    (name,) = first.fields("network NAME", block=True)
    builder = NetworkBuilder(name)
    declared: list[tuple[str, Statement]] = []
    factors: list[Statement] = []

    def declare(statement: Statement) -> None:
        variable, states = statement.fields("attribute NAME: VALUES", block=True)
        _at(builder, statement).variable(variable, _names(states))
        declared.append((variable, statement))

    outline.dispatch(first.block, {"attribute": declare, "factor": factors.append})
    with builder.locating():
        for variable, statement in declared:
            if statement.block:
                define(builder, variable, statement.block)
        for statement in factors:
            variables = _names(statement.fields("factor [ATTRIBUTES]", block=True)[0])
            order, rows = _rows(_at(builder, statement), variables, statement.block, statement)
            builder.factor(variables, _numbers(builder, rows, 1, order, statement).ravel())
    return builder.build()


def _at(builder: NetworkBuilder, statement: Statement) -> NetworkBuilder:
    return builder.at(lambda _: statement.where)


def _names(text: str) -> list[str]:
    return [unquote(each) for each in items(text)]


def define(builder: NetworkBuilder, name: str, block: list[Statement]) -> None:
    """Give a variable the table, gate or aggregate that is written under it."""
    head, *rest = block
    for line in block:
        if line.block:
            raise Error("this line is indented too far", "Align it with the line above.", line.block[0].where)
    _at(builder, head)
    if head.keyword == "noisy":
        _noisy(builder, name, head, rest)
    elif head.keyword in COMBINE:
        for extra in rest:
            raise Error(
                "an aggregate takes one line", "End the line above with a comma to go on.", extra.where
            )
        terms, true = head.fields(f"{head.keyword} of ATTRIBUTES [-> VALUE]")
        conditions = [_condition(each) for each in items(terms)]
        if len(dict(conditions)) < len(conditions):
            raise Error("an attribute is listed twice", "Join its values with `|`.")
        builder.aggregate(name, head.keyword, dict(conditions), true=unquote(true) or None)
    else:
        parents = _names(head.fields("given ATTRIBUTES")[0]) if head.keyword == "given" else []
        check_shape([len(builder.states(each)) for each in parents])
        order, rows = _rows(builder, parents, rest if parents else block, head)
        if all(arrow for arrow, _, _ in rows):
            results = [
                builder.states(name)[_at(builder, line).index(name, unquote(text))] for _, text, line in rows
            ]
            _at(builder, head).deterministic(name, [results[each] for each in order.tolist()], parents)
        else:
            check_shape([len(order), len(builder.states(name))])
            for position, (arrow, text, line) in enumerate(rows):
                if arrow:
                    state = _at(builder, line).index(name, unquote(text))
                    certain = ("1" if each == state else "0" for each in range(len(builder.states(name))))
                    rows[position] = (False, ",".join(certain), line)
            builder.table(name, _numbers(builder, rows, len(builder.states(name)), order, head), parents)


_Row = tuple[bool, str, Statement]
"""Whether it names a value with `->`, the text after its label, and its line."""


def _rows(
    builder: NetworkBuilder, variables: list[str], lines: list[Statement], head: Statement
) -> tuple[Integers, list[_Row]]:
    """The rows, and which is the first to fit each combination of the variables' values."""
    shape = [len(builder.states(each)) for each in variables]
    check_shape(shape)
    order, rows, indexes = np.full(shape, -1), [], list(map(builder.indexes, variables))
    for position, line in enumerate(lines):
        _at(builder, line)
        found = _ROW.fullmatch(line.text)
        label, arrow, text = found.groups() if found else ("", ":", line.text)
        values = ["*"] * len(variables) if label.strip().lower() == "otherwise" else items(label)
        if len(values) != len(variables):
            remedy = f"Start it with a value for each of {', '.join(variables)}, and a colon."
            raise Error("this row does not fit", remedy if variables else "Put `given ATTRIBUTES` above it.")
        key: tuple[Any, ...] = tuple(map(dict.get, indexes, values))
        if None in key or "*" in values or '"' in label or order[key] >= 0:
            pairs = zip(variables, values, strict=True)
            cells = order[*(slice(None) if s == "*" else builder.index(v, unquote(s)) for v, s in pairs), ...]
            if not (free := cells < 0).any():
                raise Error("the rows above already cover this one", "Remove it, or move it up.")
            cells[free] = position
        else:
            order[key] = position
        rows.append((arrow == "->", text.strip(), line))
    if order.min() < 0:
        missing = np.unravel_index(order.argmin(), shape)
        label = ", ".join(builder.states(each)[index] for each, index in zip(variables, missing, strict=True))
        raise Error(
            f"there is no row for {label or 'this table'}", "Add it, or an `otherwise` row.", head.where
        )
    return order.ravel(), rows


def _numbers(
    builder: NetworkBuilder, rows: list[_Row], size: int, order: Integers, head: Statement
) -> Floats:
    """The table of the rows. From here on, a mistake in an entry is located at its row."""
    table = np.array([_row_of(builder, line, text, size) for _, text, line in rows])

    def locate(entry: int | None) -> Location:
        return (head if entry is None else rows[order[entry // size]][2]).where

    builder.at(locate)
    return table[order]


def _row_of(builder: NetworkBuilder, line: Statement, text: str, size: int) -> list[float]:
    _at(builder, line)
    values = list(map(number, text.replace(",", " ").split()))
    if len(values) != size:
        raise Error(f"the row has {len(values)} numbers", f"Give {size}, written like 0.25.")
    return values


def _condition(text: str) -> tuple[str, list[str] | None]:
    """`Flu`, `Flu = yes` or `Fever = mild | high`."""
    if not (found := _CONDITION.fullmatch(text.strip())):
        raise Error(f"cannot read {text[:60]!r}", "Write it as `ATTRIBUTE = VALUE`.")
    values = found[2] and [unquote(each.strip()) for each in _ALTERNATIVES.findall(found[2])]
    return unquote(found[1].strip()), values or None


def _noisy(builder: NetworkBuilder, name: str, head: Statement, lines: list[Statement]) -> None:
    kind, true = head.fields("noisy NAME [-> VALUE]")
    kind = kind.lower()
    if kind not in ("or", "max", "min"):
        raise unknown("noisy gate", kind, ("or", "max", "min"))
    if true and kind != "or":
        raise Error(f"noisy {kind} goes by the order of the values", "Remove the arrow.")
    causes: dict[str, dict[str, Any]] = {}
    leaks = []
    for line in lines:
        if not (found := _ROW.fullmatch(line.text)) or found[2] != ":":
            raise Error(
                "cannot read this cause", "Write `ATTRIBUTE = VALUE: 0.8` or `leak: 0.01`.", line.where
            )
        row = _row_of(builder, line, found[3], 1 if kind == "or" else len(builder.states(name)))
        # Each line is tried on its own, so that a mistake is found at its line.
        normalised(np.array([row[0], 1 - row[0]] if kind == "or" else row), lambda _: name)
        effect = row[0] if kind == "or" else row
        if found[1].strip().lower() == "leak":
            leaks.append(effect)
            repeated = len(leaks) > 1
        else:
            parent, values = _condition(found[1])
            states = builder.states(parent)
            values = [
                states[builder.index(parent, each)] for each in values or [states[builder.true_state(parent)]]
            ]
            repeated = not causes.setdefault(parent, {}).keys().isdisjoint(values)
            causes[parent] |= dict.fromkeys(values, effect)
        if repeated:
            raise Error("this cause is given twice", "Remove one.")
    if kind == "or":
        _at(builder, head).noisy_or(name, causes, *leaks, true=unquote(true) or None)  # type: ignore[arg-type]
    else:
        _at(builder, head).noisy_max(name, causes, *leaks, strongest_first=kind == "min")


def write(thing: object) -> Iterator[str]:
    if not isinstance(thing, BayesianNetwork | MarkovNetwork):
        raise Error(f"a {type(thing).__name__} cannot be saved as .cprm", "Save a table of results as .csv.")
    states = {name: [_written(each) for each in values] for name, values in thing.states.items()}
    yield f"network {_written(thing.name)}"
    for name in thing.variables:
        yield ""
        yield from _wrapped(f"  attribute {_written(name)}:", states[name])
        if isinstance(thing, BayesianNetwork):
            yield from _definition(thing.definitions[name], states[name], states)
    if isinstance(thing, MarkovNetwork):
        for variables, weights in thing.factors or [((), np.ones(()))]:
            yield ""
            yield from _wrapped("  factor", [_written(each) for each in variables])
            yield from _labelled(variables, states, ": ", rows_of(weights[..., None]))


def _definition(definition: Definition, own: list[str], states: dict[str, list[str]]) -> Iterator[str]:
    parents = definition.parents
    if isinstance(definition, NoisyMax):
        yield from _causes(definition, own, states)
    elif isinstance(definition, Aggregate):
        terms = [_written(each) for each in parents]
        if definition.kind in ("any", "all", "odd", "count"):
            for at, (parent, numbers) in enumerate(zip(parents, definition.numbers, strict=True)):
                terms[at] += " = " + " | ".join(
                    states[parent][each] for each in np.flatnonzero(numbers).tolist()
                )
            terms[-1] += "" if definition.kind == "count" else f" -> {own[definition.outcomes[1]]}"
        yield from _wrapped(f"    {definition.kind} of", terms)
    else:
        if parents:
            yield from _wrapped("    given", [_written(each) for each in parents])
        if isinstance(definition, Deterministic):
            results = [own[each] for each in definition.results.flat]
            yield from _labelled(parents, states, " -> ", results) if parents else [f"    -> {results[0]}"]
        else:
            yield from _labelled(parents, states, ": ", rows_of(definition.table(), ", "))


def _causes(gate: NoisyMax, own: list[str], states: dict[str, list[str]]) -> Iterator[str]:
    none = -1 if gate.strongest_first else 0
    rows = np.vstack([*gate.effects, gate.leak])
    # One number stands for a row only if the other comes back from it to the last bit.
    short = len(own) == 2 and np.array_equal(rows[:, none], 1 - rows[:, ~none])
    yield f"    noisy or -> {own[~none]}" if short else f"    noisy {'min' if none else 'max'}"
    shown = [~none] if short else slice(None)
    for parent, effect in zip(gate.parents, gate.effects, strict=True):
        causing = np.delete(effect, none, axis=1).sum(1) > 0
        causing[0] |= not causing.any()  # A parent with no effect stays a parent.
        for state, row in zip(
            np.flatnonzero(causing).tolist(), rows_of(effect[causing][:, shown], ", "), strict=True
        ):
            yield f"    {_written(parent)} = {states[parent][state]}: {row}"
    yield f"    leak: {rows_of(gate.leak[shown], ', ')[0]}"


def _labelled(
    variables: Sequence[str], states: dict[str, list[str]], joint: str, rows: list[str]
) -> Iterator[str]:
    for label, row in zip(product(*(states[each] for each in variables)), rows, strict=True):
        yield f"    {', '.join(label)}{joint if label else ''}{row}"


def _wrapped(line: str, parts: list[str]) -> Iterator[str]:
    for position, part in enumerate(parts):
        if position and len(line) + len(part) > _LINE:
            yield line
            line = " " * 7
        line += f" {part}{',' if position + 1 < len(parts) else ''}"
    yield line


def _written(name: str) -> str:
    bare = re.fullmatch(r"[\w.]+", name) and re.split(r"\W", name)[0].lower() not in _RESERVED
    return name if bare else json.dumps(name, ensure_ascii=not name.isprintable())
