"""Classes as they are being declared, in any order, and their resolution into `Class` objects."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.limits.networks import ALL_ENTRIES
from cprm.limits.relational import ANCESTORS
from cprm.relational.classes import Attribute, Class, Slot
from cprm.relational.scope import Scope
from cprm.relational.tables import Table, Type

Recipe = Callable[[Scope], Table]
"""Makes a table once every class's attributes and slots are known."""


class Declared(NamedTuple):
    """An attribute. A dynamic one has `later`, which also serves the first tick if it has no `initial`."""

    name: str
    type: Type
    initial: Recipe | None = None
    later: Recipe | None = None
    where: Location | None = None


@dataclass
class Draft:
    """What one class declares itself."""

    name: str
    bases: tuple[str, ...] = ()
    where: Location | None = None
    attributes: dict[str, Declared] = field(default_factory=dict)
    slots: dict[str, Slot] = field(default_factory=dict)
    externals: set[str] = field(default_factory=set)

    def add(self, member: Declared | Slot) -> None:
        """An uncertain slot comes first, and then its attribute."""
        slot = self.slots.get(member.name)
        if member.name in self.attributes or (slot and not (slot.uncertain and isinstance(member, Declared))):
            raise Error(f"{self.name}.{member.name} is declared twice", "Rename or remove one.", member.where)
        if isinstance(member, Slot):
            self.slots[member.name] = member
            return
        if not 0 < len(set(member.type.values)) == len(member.type.values):
            raise Error(f"the values of {member.name} must differ", "List each once.", member.where)
        self.attributes[member.name] = member


def resolve(drafts: Iterable[Draft], types: Mapping[str, Type] | None = None) -> dict[str, Class]:
    """The classes by name, each after those that it extends. Of several bases, a later one overrides."""
    ordered = _in_order(drafts)
    outlines: dict[str, Class] = {}
    for draft in ordered:
        own = {
            name: Attribute(name, each.type, None, None, draft.name, each.where)
            for name, each in draft.attributes.items()
        }
        outlines[draft.name] = _inherit(draft, own, outlines)
    for slot in (each for draft in ordered for each in draft.slots.values() if each.of not in outlines):
        raise unknown("class", slot.of, outlines, slot.where)
    for draft in ordered:
        _check(draft, outlines)
    classes: dict[str, Class] = {}
    entries = 0
    for draft in ordered:
        outline, own = outlines[draft.name], {}
        for name, each in draft.attributes.items():
            with located(each.where):
                first = each.initial or each.later
                initial = first(Scope(outlines, outline, types)) if first else None
                later = initial if each.later else None
                if each.initial and each.later:
                    later = each.later(Scope(outlines, outline, types, later=True))
                entries += sum(table.values.size for table in (initial, later) if table and not table.defined)
                limits.check("entries in a model's tables", entries, ALL_ENTRIES, "Use smaller tables.")
            own[name] = outline.attributes[name]._replace(initial=initial, later=later)
        classes[draft.name] = _inherit(draft, own, classes)
    return classes


def with_tables(classes: Mapping[str, Class], changed: Iterable[Attribute]) -> dict[str, Class]:
    """The classes with these attributes in place of those with the same owner and name, inherited or not."""
    by_key = {(each.owner, each.name): each for each in changed}
    return {
        name: replace(
            of, attributes={key: by_key.get((each.owner, key), each) for key, each in of.attributes.items()}
        )
        for name, of in classes.items()
    }


def _in_order(drafts: Iterable[Draft]) -> list[Draft]:
    by_name: dict[str, Draft] = {}
    for draft in drafts:
        if by_name.setdefault(draft.name, draft) is not draft:
            raise Error(f"the class {draft.name!r} is declared twice", "Rename or remove one.", draft.where)
    for draft in by_name.values():
        for base in (each for each in draft.bases if each not in by_name):
            raise unknown("class", base, by_name, draft.where)
    try:
        order = TopologicalSorter({name: draft.bases for name, draft in by_name.items()}).static_order()
        return [by_name[name] for name in order]
    except CycleError as error:
        cycle = error.args[1]
        cause = f"classes extend each other: {' -> '.join(cycle)}"
        raise Error(cause, "Remove one `extends`.", by_name[cycle[0]].where) from None


def _inherit(draft: Draft, own: dict[str, Attribute], known: Mapping[str, Class]) -> Class:
    bases = [known[name] for name in draft.bases]
    ancestors = tuple(dict.fromkeys(name for base in bases for name in base.lineage))
    limits.check("ancestors of a class", len(ancestors), ANCESTORS, "Flatten them.", draft.where)
    attributes: dict[str, Attribute] = {}
    slots: dict[str, Slot] = {}
    for base in bases:
        for name, each in base.attributes.items():
            if (before := attributes.get(name)) is None or _overrides(each, before, known):
                attributes[name] = each
        slots |= base.slots
    for name, slot in draft.slots.items():
        if name in slots and slots[name].uncertain and not slot.uncertain:
            del attributes[name]
    externals = frozenset(draft.externals).union(*(base.externals for base in bases))
    return Class(
        draft.name, attributes | own, slots | draft.slots, draft.bases, ancestors, externals, draft.where
    )


def _overrides(later: Attribute, earlier: Attribute, known: Mapping[str, Class]) -> bool:
    """Whether a later base's attribute wins: not over a narrower type, nor a table over which it has none."""
    if later.owner in known[earlier.owner].ancestors or (earlier.initial and not later.initial):
        return False
    return later.type.cast(earlier.type) is not None


def _check(draft: Draft, outlines: Mapping[str, Class]) -> None:
    """A class may stand wherever one of its ancestors may."""
    own = outlines[draft.name]
    for slot in draft.slots.values():
        if slot.inverse:
            forward = outlines[slot.of].slots.get(slot.inverse)
            if forward is None or forward.inverse:
                known = [name for name, each in outlines[slot.of].slots.items() if not each.inverse]
                raise unknown(f"reference of {slot.of},", slot.inverse, known, slot.where)
            if forward.of not in own.lineage and own.name not in outlines[forward.of].lineage:
                cause = f"{slot.of}.{slot.inverse} refers to a {forward.of}, not a {own.name}"
                raise Error(cause, f"Declare its inverse in {forward.of}.", slot.where)
    for name in own.attributes.keys() & (own.slots.keys() | own.externals):
        if name not in own.slots or not own.slots[name].uncertain:
            raise Error(f"{own.name}.{name} is declared twice", "Rename one.", own.attributes[name].where)
    for base in (outlines[name] for name in own.bases):
        for name, slot in base.slots.items():
            mine = own.slots[name]
            if mine.multiple != slot.multiple or slot.of not in outlines[mine.of].lineage:
                cause = f"{own.name}.{name} does not fit {base.name}.{name}"
                number = "many" if slot.multiple else "one"
                raise Error(cause, f"Let it refer to {number} {slot.of}, or a subclass.", mine.where)
        for name, inherited in base.attributes.items():
            if name not in base.slots and own.attributes[name].type.cast(inherited.type) is None:
                cause = f"the values of {own.name}.{name} do not fit those of {base.name}.{name}"
                remedy = f"Give it {inherited.type.name or ', '.join(inherited.values)}, or a subtype."
                raise Error(cause, remedy, own.attributes[name].where)
