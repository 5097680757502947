"""Relational models in the model language: types, classes, and instances with their references.

    class Machine extends Equipment
      reference shop: Shop                    # or `many Shop`, `optional Shop`, `inverse of Shop.machines`
      dynamic wear: low, high
        initially: 0.8 0.2
        when previous.wear == high: 0 1
        when shop.climate == dry and exists(shop.machines.noise == loud): 0.9 0.1
        otherwise: 0.7 0.3

    instance m1, m2, spares[3]: Machine
      shop = main

`read_skeleton(statements, Extensions(...))` gives a `Skeleton`, and hands the statements that it does not
know to the readers in `Extensions`. A reader in a class gets the class's `Draft`; conditions may read the
names that it adds to `draft.externals`. A class statement in an instance's block makes a subclass for that
instance, so those readers see it too. `Class.lineage` tells whose statements apply to a class, bases first.

`skeleton.instances` gives each instance's class, `skeleton.reach("m1", ["shop"])` follows a slot chain,
and `Grounding(skeleton, later=...).nodes()` gives the named variables of the first tick or a later one.
`write_skeleton(skeleton, ...)` is the inverse, with hooks for the lines of an extension.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cprm.errors import Error, Location, located
from cprm.formats.cprm.classes import (
    InClass,
    UnderAttribute,
    names,
    read_draft,
    read_members,
    read_types,
)
from cprm.formats.cprm.outline import Statement, dispatch, items
from cprm.formats.files import beside
from cprm.formats.source import rows_of
from cprm.inference.graph import Integers
from cprm.logic.expressions import quote, unquote
from cprm.relational.classes import Attribute, Class, Classes, Slot, reads
from cprm.relational.drafts import Draft, resolve
from cprm.relational.population import Batch, Population
from cprm.relational.skeleton import Skeleton
from cprm.relational.tables import BOOLEAN, Table, Type

if TYPE_CHECKING:
    from cprm.relational.model import RelationalModel

_SETTING = re.compile(r'([\w.]++|"(?:[^"\\]|\\.)*+")\s*+[:=]\s*+(.*)')
_ARRAY = re.compile(r'([\w.]++|"(?:[^"\\]|\\.)*+")\s*+\[\s*+(\d{1,18})\s*+\]')


class Extensions(NamedTuple):
    """Readers of further statements, by keyword."""

    top_level: Mapping[str, Callable[[Statement], object]] = MappingProxyType({})
    in_class: InClass = MappingProxyType({})
    under_attribute: UnderAttribute = MappingProxyType({})


def read(statements: Sequence[Statement]) -> "RelationalModel":
    from cprm.relational.model import RelationalModel

    return RelationalModel(read_skeleton(statements), Path(statements[-1].where.file).name.partition(".")[0])


def read_skeleton(statements: Sequence[Statement], extensions: Extensions | None = None) -> Skeleton:
    top_level, in_class, under_attribute = extensions or Extensions()
    types = read_types([each for each in statements if each.keyword == "type"])
    drafts: list[Draft] = []
    population = Population()
    settings: list[tuple[Integers, str, Statement]] = []
    sources: list[Statement] = []

    def instance(statement: Statement) -> None:
        listed, of = statement.fields("instance NAMES: NAME", block=True)
        if not items(listed):
            raise Error("the instance has no name", f"Write it as `instance NAME: {of}`.")
        if own := [line for line in statement.block if not _SETTING.fullmatch(line.text)]:
            drafts.append(Draft(f"{of} of {unquote(items(listed)[0])}", (of,), statement.where))
            read_members(drafts[-1], own, types, in_class, under_attribute)
            of = drafts[-1].name
        added = np.concatenate([population.add(_batch(item, of, statement.where)) for item in items(listed)])
        settings.extend((added, of, line) for line in statement.block if _SETTING.fullmatch(line.text))

    readers = {
        "type": lambda _: None,
        "class": lambda statement: drafts.append(read_draft(statement, types, in_class, under_attribute)),
        "instance": instance,
        "data": sources.append,
    }
    dispatch(statements, {**readers, **top_level})
    classes = resolve(drafts, types)
    population.check_classes(classes)
    finish = _read_data(sources, classes, population)
    population.check_names()
    for instances, of, line in settings:
        with located(line.where):
            _set(population, classes[of], instances, line)
    finish()
    return Skeleton(classes, population)


def _batch(item: str, of: str, where: Location) -> Batch:
    if array := _ARRAY.fullmatch(item):
        return Batch(of, int(array[2]), unquote(array[1]), lambda _: where)
    if not item.startswith('"') and not re.fullmatch(r"[\w.-]+", item):
        raise Error(
            f"an instance cannot be named {item!r}", "Part names with commas, or put this one in quotes."
        )
    return Batch(of, 1, [unquote(item)], lambda _: where)


def _set(population: Population, of: Class, instances: Integers, line: Statement) -> None:
    """A line under an instance gives what a slot refers to, or the observed value of an attribute."""
    line.fields("SETTING")
    name, text = _SETTING.findall(line.text)[0]
    population.settle(of, instances, unquote(name), names(text), line.where)


def _read_data(
    statements: Sequence[Statement], classes: Classes, population: Population
) -> Callable[[], None]:
    """Add the instances in the files of `data` statements. What is returned then sets their references."""
    if not statements:
        return lambda: None
    from cprm.formats import load
    from cprm.relational.records import Records

    records = Records(classes)
    for statement in statements:
        with located(statement.where):
            of, file = statement.fields("data [CLASS] from NAME")
            found = load(beside(statement.where.file, file))
            records.add({unquote(of): found} if of else found)
    return records.declare(population)


Lines = Callable[[Class], Iterable[str]]


def write(thing: object) -> Iterator[str]:
    from cprm.relational.model import RelationalModel

    if not isinstance(thing, RelationalModel):
        raise Error(f"a {type(thing).__name__} cannot be saved as .cprm", "Save the model itself.")
    if not thing.classes:
        raise Error("the model has no classes to save", "Declare one or more.")
    return write_skeleton(thing.skeleton)


def write_skeleton(
    skeleton: Skeleton,
    in_class: Lines = lambda _: (),
    under_attribute: Callable[[Class, Attribute], Iterable[str]] = lambda *_: (),
) -> Iterator[str]:
    """The hooks give further lines, not indented, for what a class declares itself."""
    classes = skeleton.classes
    yield from _write_types(classes)
    for of in classes.values():
        yield f"class {quote(of.name)}{' extends ' * bool(of.bases)}{', '.join(map(quote, of.bases))}"
        for name, slot in of.slots.items():
            if not slot.uncertain and not any(classes[base].slots.get(name) is slot for base in of.bases):
                yield f"  reference {quote(name)}: {_range(slot)}"
        for attribute in (each for each in of.attributes.values() if each.owner == of.name):
            yield f"  {_heading(of, attribute)}"
            yield from (f"    {line}" for line in (*write_tables(attribute), *under_attribute(of, attribute)))
        yield from (f"  {line}" for line in in_class(of))
        yield ""
    yield from _write_instances(skeleton)


def _write_types(classes: Classes) -> Iterator[str]:
    written = {BOOLEAN.name, ""}

    def declare(each: Type) -> Iterator[str]:
        if each.name not in written:
            written.add(each.name)
            values = [_value(value) for value in each.values]
            if each.base:
                yield from declare(each.base)
                values = [
                    f"{value} -> {_value(each.base.values[at])}"
                    for value, at in zip(values, each.up, strict=True)
                ]
            extends = f" extends {quote(each.base.name)}" if each.base else ""
            yield f"type {quote(each.name)}{extends}: {', '.join(values)}"

    for attribute in (each for of in classes.values() for each in of.attributes.values()):
        yield from declare(attribute.type)
        for table in filter(None, (attribute.initial, attribute.later)):
            for each in reads(table):
                yield from declare(each.type)
    yield from [""] * (len(written) > 2)


def _value(value: str) -> str:
    """Quoted unless it is a word or a numeral that cannot be taken for a keyword."""
    bare = re.fullmatch(r"\d+(\.\d+)?", value) or quote(value) == value
    return (
        value
        if bare and value.lower() not in ("otherwise", "initially")
        else json.dumps(value, ensure_ascii=False)
    )


def _range(slot: Slot) -> str:
    if slot.inverse:
        return f"inverse of {quote(f'{slot.of}.{slot.inverse}')}"
    return f"{'many ' if slot.multiple else 'optional ' if slot.optional else ''}{quote(slot.of)}"


def _heading(of: Class, attribute: Attribute) -> str:
    name, values = quote(attribute.name), ", ".join(map(_value, attribute.values))
    if attribute.name in of.slots:
        return f"reference {name}: {quote(of.slots[attribute.name].of)} among {values}"
    listed = quote(attribute.type.name) if attribute.type.name else values
    return f"{'dynamic' if attribute.later else 'attribute'} {name}: {listed}"


def write_tables(attribute: Attribute) -> Iterator[str]:
    if attribute.initial and attribute.later and attribute.later is not attribute.initial:
        yield "initially"
        yield from (f"  {line}" for line in _write_table(attribute.initial, attribute.type))
    if table := attribute.later or attribute.initial:
        yield from _write_table(table, attribute.type)


def _write_table(table: Table, of: Type) -> Iterator[str]:
    if table.defined and table.reads[0].type == of:
        yield f"is {table.parents[0]}"
    elif not table.parents:
        yield rows_of(table.values, ", ")[0]
    else:
        yield f"given {', '.join(table.parents)}"
        labels = product(*([_value(value) for value in each.type.values] for each in table.reads))
        for label, row in zip(labels, rows_of(table.values, ", "), strict=True):
            yield f"{', '.join(label)}: {row}"


def _write_instances(skeleton: Skeleton) -> Iterator[str]:
    written = [quote(name) for name in skeleton.instances]
    observed, first = skeleton.observed.tolist(), skeleton.first.tolist()
    links = {name: (each.starts.tolist(), each.targets.tolist()) for name, each in skeleton.links.items()}
    for number, of in enumerate(skeleton.instances.values()):
        yield f"instance {written[number]}: {quote(of.name)}"
        for name, slot in of.slots.items():
            starts, targets = links[name]
            if not (slot.inverse or slot.uncertain) and (own := targets[starts[number] : starts[number + 1]]):
                yield f"  {quote(name)} = {', '.join(written[each] for each in own)}"
        for attribute, state in zip(
            of.attributes.values(), observed[first[number] : first[number + 1]], strict=True
        ):
            if state >= 0:
                yield f"  {quote(attribute.name)} = {_value(attribute.values[state])}"
