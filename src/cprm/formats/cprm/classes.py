"""The `type` and `class` blocks of the model language."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from cprm import limits
from cprm.errors import Error, located, unknown
from cprm.formats.cprm import rows
from cprm.formats.cprm.outline import Statement, dispatch, items
from cprm.logic.expressions import quote, unquote
from cprm.relational.classes import Class, Slot
from cprm.relational.drafts import Declared, Draft, Recipe, resolve
from cprm.relational.scope import Scope, condition
from cprm.relational.tables import BOOLEAN, Rule, Table, Type

KEYWORDS = ("attribute", "dynamic", "reference")
"""The statements of a class block."""

Extras = Mapping[str, Callable[[str, tuple[str, ...], Statement], None]]
"""Readers for further statements under an attribute. Each is given the attribute's name and values."""
InClass = Mapping[str, Callable[[Draft, Statement], None]]
"""Readers for further statements in a class block. They may add to the class."""
UnderAttribute = Mapping[str, Callable[[Draft, str, tuple[str, ...], Statement], None]]
"""Like `Extras`, and given the class too."""

_GATE = re.compile(r"noisy\s+(?:or|max|min)\b", re.IGNORECASE)
_ARROW = re.compile(r'((?:[^"-]++|-(?!>)|"(?:[^"\\]|\\.)*+")++)->(.+)')


def read_class(statement: Statement, extras: Extras) -> Class:
    """A class that stands alone."""

    def extra(_: Draft, name: str, values: tuple[str, ...], line: Statement) -> None:
        extras[line.keyword](name, values, line)

    draft = read_draft(statement, {}, {}, dict.fromkeys(extras, extra))
    for each in draft.attributes.values():
        if not each.initial and not each.later:
            raise Error(f"no probabilities are given for {each.name}", "Add `otherwise: ...`.", each.where)
    return resolve([draft])[draft.name]


def read_types(statements: Sequence[Statement]) -> dict[str, Type]:
    """Each may extend one that comes before it."""
    types = {BOOLEAN.name: BOOLEAN}

    def declare(statement: Statement) -> None:
        name, extended, listed = statement.fields("type NAME [extends NAME]: VALUES")
        if name in types:
            raise Error(f"the type {name!r} is declared twice", "Rename or remove one.")
        if not extended:
            types[name] = Type(names(listed), name)
            return
        if extended not in types:
            raise unknown("type", extended, types)
        base, values, up = types[extended], [], []
        limits.check("levels of inheritance", base.depth + 1, limits.NESTING, "Flatten them.")
        for item in items(listed):
            if not (pair := _ARROW.fullmatch(item)):
                raise Error(
                    f"{item} stands for no value of {extended}", f"Write `{item} -> {base.values[0]}`."
                )
            if (meaning := unquote(pair[2].strip())) not in base.values:
                raise unknown(f"value of {extended},", meaning, base.values)
            values.append(unquote(pair[1].strip()))
            up.append(base.values.index(meaning))
        types[name] = Type(tuple(values), name, base, tuple(up))

    dispatch(statements, {"type": declare})
    return types


def read_draft(
    statement: Statement, types: Mapping[str, Type], in_class: InClass, under_attribute: UnderAttribute
) -> Draft:
    name, bases = statement.fields("class NAME [extends BASES]", block=True)
    draft = Draft(name, names(bases), statement.where)
    read_members(draft, statement.block, types, in_class, under_attribute)
    return draft


def read_members(
    draft: Draft,
    statements: Sequence[Statement],
    types: Mapping[str, Type],
    in_class: InClass,
    under_attribute: UnderAttribute,
) -> None:
    def declare(line: Statement, name: str, of: Type) -> None:
        own = [each for each in line.block if each.keyword not in under_attribute]
        readers = {key: partial(reader, draft, name, of.values) for key, reader in under_attribute.items()}
        dispatch([each for each in line.block if each.keyword in readers], readers)
        initial, later = read_recipes(name, of, own, list(readers), dynamic=line.keyword == "dynamic")
        if line.keyword == "reference" and not own:
            initial = _rules([Rule(1.0, (1.0,) * len(of.values))])
        draft.add(Declared(name, of, initial, later, line.where))

    def attribute(line: Statement) -> None:
        name, listed = line.fields(f"{line.keyword} NAME: VALUES", block=True)
        declare(
            line, name, types.get(unquote(listed) if len(items(listed)) == 1 else "") or Type(names(listed))
        )

    def reference(line: Statement) -> None:
        name, rest = line.fields("reference NAME: CLASS", block=True)
        target, slot = line._replace(text=rest), partial(Slot, name, where=line.where)
        if target.keyword == "inverse" and " " in rest:
            of, _, forward = target.fields("inverse of NAME")[0].rpartition(".")
            if not of:
                raise Error("an inverse names a class and its reference", "Write it like `Machine.shop`.")
            draft.add(slot(of, multiple=True, inverse=forward))
        elif target.keyword in ("many", "optional") and " " in rest:
            (of,) = target.fields(f"{target.keyword} NAME")
            draft.add(slot(of, multiple=target.keyword == "many", optional=target.keyword == "optional"))
        else:
            of, candidates = target.fields("NAME [among INSTANCES]", block=" among " in rest.lower())
            draft.add(slot(of, uncertain=bool(candidates)))
            if candidates:
                declare(line, name, Type(names(candidates)))

    readers = {"attribute": attribute, "dynamic": attribute, "reference": reference}
    dispatch(statements, readers | {key: partial(reader, draft) for key, reader in in_class.items()})


def names(text: str) -> tuple[str, ...]:
    return tuple(map(unquote, items(text)))


def read_recipes(
    name: str, of: Type, lines: Sequence[Statement], others: Sequence[str] = (), *, dynamic: bool
) -> tuple[Recipe | None, Recipe | None]:
    """An attribute's `initial` and `later` tables, from the lines under it."""
    opening = [line for line in lines if line.keyword == "initially" and not _is_row(line, lines)]
    rest = [line for line in lines if line not in opening]
    if not dynamic:
        return _recipe(name, of, [*opening, *rest], others), None
    if not rest:
        raise Error(
            f"{name} has no table for later ticks", "Add `otherwise: ...`, or make it an `attribute`."
        )
    if len(opening) == 1 and opening[0].text.lower() == "initially":
        opening = opening[0].block
    return _recipe(name, of, opening, others), _recipe(name, of, rest, others)


def _is_row(line: Statement, lines: Sequence[Statement]) -> bool:
    """Whether it stands under `given`, where a line starts with values, which may be any words."""
    return not line.block and any(each.keyword == "given" for each in lines[: lines.index(line)])


def _recipe(name: str, of: Type, lines: Sequence[Statement], others: Sequence[str]) -> Recipe | None:
    if not lines:
        return None
    head = lines[0]
    if head.keyword == "given":
        return partial(_listed, name, of, lines)
    if head.keyword == "is":
        for extra in lines[1:]:
            raise Error(f"{name} is already defined", "Remove this line.", extra.where)
        return partial(_defined, of, head)
    rules: list[Rule] = []

    def rule(line: Statement) -> None:
        usage = "when CONDITION: ROW" if line.keyword == "when" else f"{line.keyword} [when CONDITION]: ROW"
        test, text = line.fields(usage)
        scales = line.keyword == "times"
        given = rows.likelihoods(text, of.values) if scales else rows.distribution(text, of.values)
        row = tuple(given.get(value, float(scales)) for value in of.values)
        rules.append(Rule(condition(test) if test else 1.0, row, scales, line.where))

    def misplaced(line: Statement) -> None:
        raise Error(f"`{line.keyword}` cannot follow rules", "Write the table in one way.")

    if len(lines) == 1 and (head.text[0] in "0123456789." or head.text.split()[0].strip('"') in of.values):
        lines = [head if ":" in head.text else head._replace(text=f"otherwise: {head.text}")]
    readers = dict.fromkeys(("initially", "when", "otherwise", "times"), rule)
    dispatch(lines, readers | dict.fromkeys(("given", "is", *others), misplaced))
    return _rules(rules)


def _rules(rules: Sequence[Rule]) -> Recipe:
    return lambda scope: scope.rules(rules)


def _defined(of: Type, line: Statement, scope: Scope) -> Table:
    with located(line.where):
        return scope.define(line.fields("is AGGREGATE")[0], of)


def _listed(name: str, of: Type, lines: Sequence[Statement], scope: Scope) -> Table:
    """A row for each combination of the parents, or a noisy gate, read as the table of a small network."""
    from cprm.formats.cprm.networks import define
    from cprm.networks import BayesianNetwork, NetworkBuilder

    head, *rest = lines
    builder, own = NetworkBuilder().at(lambda _: head.where), f"{scope.of.name}.{name}"
    with builder.locating():
        parents = [" ".join(each.split()) for each in items(head.fields("given PARENTS")[0])]
        for parent in parents:
            values = scope.parent(parent).type.values
            builder.variable(parent, values).deterministic(parent, values[0])
        builder.variable(own, of.values)
        if not (rest and _GATE.match(rest[0].text)):
            rest.insert(0, head._replace(text=f"given {', '.join(map(quote, parents))}"))
        define(builder, own, rest)
        network = builder.build()
        assert isinstance(network, BayesianNetwork)
        for unused in (each for each in parents if each not in network.parents(own)):
            raise Error(
                f"{unused} is no cause of {name}", "Give it a line, or remove it from `given`.", head.where
            )
        return scope.table(network.parents(own), network.table(own))
