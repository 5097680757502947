"""An ontology as the classes, slots and instances of a relational model.

OWL says what may be inferred, and a relational model what must be declared. So an individual is put in every
class that the domains and ranges of its facts imply, and a slot is required only if no individual lacks it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from cprm import limits
from cprm.errors import unknown
from cprm.limits.rdf import ANCESTORS
from cprm.logic.ontology import Hierarchy
from cprm.prose import some
from cprm.relational.owl import OwlOntology, Property, Restriction, Union

if TYPE_CHECKING:
    from cprm.relational.builder import RelationalBuilder

THING = "Thing"
"""Above all classes, if some slot can be on or to anything."""


class Import:
    def __init__(self, ontology: OwlOntology, *, individuals: bool = True) -> None:
        self._ontology = ontology
        self._individuals = ontology.individuals if individuals else {}
        for kind in ontology:
            limits.check(
                "classes above one", len(ontology.lineage(kind)), ANCESTORS, f"Flatten those of {kind}."
            )
        order = {kind: rank for rank, kind in enumerate(ontology)}
        self._same = {THING: THING} | {
            kind: min(
                (e for e in ontology.lineage(kind) if kind in ontology.lineage(e)), key=order.__getitem__
            )
            for kind in ontology
        }
        """Equivalent classes become the first of them."""
        self._parents: dict[str, dict[str, None]] = {kind: {} for kind in self._same.values()}
        for kind, same in self._same.items():
            above = [self._same[each] for each in ontology.parents(kind)] if kind in ontology else []
            self._parents[same] |= dict.fromkeys(each for each in above if each != same)
        for kind, above_it in self._parents.items():
            above_it |= {} if above_it or kind in (THING, *self._lineage_of_thing()) else {THING: None}
        self._types = Hierarchy({kind: tuple(above) for kind, above in self._parents.items()})
        merged = [f"{kind} as {same}" for kind, same in self._same.items() if kind != same]
        unfit = [name for name, each in ontology.properties.items() if each.literal and not each.values]
        self._properties = {
            name: each for name, each in ontology.properties.items() if each.values or not each.literal
        }
        self._stated: dict[str, dict[str, list[Restriction]]] = {name: {} for name in self._properties}
        """The restrictions on each property, by their class."""
        for name, each in self._properties.items():
            for restriction in each.restrictions:
                self._stated[name].setdefault(self._same[restriction.of], []).append(restriction)
        self._owners = {name: self._domain(each) for name, each in self._properties.items()}
        self._ranges = {name: self._range(each.ranges) for name, each in self._properties.items()}
        self.notes = [
            f"in a relational model, {what}: {some(names, 20)}"
            for what, names in (
                ("equivalent classes are one", merged),
                ("these properties are left out, since their values are not listed", unfit),
            )
            if names
        ]

    def builder(self, tables: Mapping[str, Any]) -> "RelationalBuilder":
        from cprm.relational.builder import RelationalBuilder  # A summary needs no engine.

        facts = self._facts()
        classes = self._classes(facts)
        self._types = Hierarchy({kind: tuple(above) for kind, above in self._parents.items()})
        builder = RelationalBuilder(self._ontology.name)
        used = {*self._ontology, *classes.values(), *(e for owners in self._owners.values() for e in owners)}
        used |= {self._ranges[name] for name, each in self._properties.items() if not each.values}
        dropped = {THING} - used
        for kind, above in self._parents.items():
            if kind not in dropped:
                builder.add_class(kind, [each for each in above if each not in dropped])
        self._add_attributes(builder, tables)
        below: dict[str, list[str]] = {}
        for kind in self._parents:
            for each in self._types.lineage(kind):
                below.setdefault(each, []).append(kind)
        members: dict[str, list[Mapping[str, Sequence[str]]]] = {}
        for name, kind in classes.items():
            builder.instance(name, kind, **facts[name])
            for each in self._types.lineage(kind):
                members.setdefault(each, []).append(facts[name])
        for name, of in self._properties.items():
            owners = self._owners[name]
            if not of.values and (forward := self._forward(of)):
                builder.inverse(f"{owners[0]}.{name}", f"{self._owners[forward][0]}.{forward}")
            elif not of.values:
                kinds = dict.fromkeys(kind for owner in owners for kind in below[owner])
                self._add_slots(builder, of, list(kinds), members)
        return builder

    def _add_attributes(self, builder: "RelationalBuilder", tables: Mapping[str, Any]) -> None:
        listed = (each for each in self._properties.values() if each.values)
        attributes = {
            f"{owner}.{each.name}": each.values for each in listed for owner in self._owners[each.name]
        }
        for name in tables.keys() - attributes.keys():
            raise unknown("attribute", name, attributes)
        for name, values in attributes.items():
            builder.attribute(name, values, tables.get(name, [1 / len(values)] * len(values)))

    def _lineage_of_thing(self) -> Sequence[str]:
        return [self._same[each] for each in self._ontology.lineage(THING)] if THING in self._ontology else []

    def _narrowest(self, kinds: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(kinds))
        wider = {above for each in found for above in self._types.lineage(each)[1:]}
        return [each for each in found if each not in wider]

    def _join(self, union: Union) -> str:
        """The narrowest class that holds them all."""
        first, *rest = (self._types.lineage(self._same[each]) for each in union)
        return self._narrowest(kind for kind in first if all(kind in each for each in rest))[0]

    def _range(self, unions: Iterable[Union]) -> str:
        return self._narrowest([*map(self._join, unions), THING])[0]

    def _domain(self, of: Property) -> list[str]:
        """The classes that declare it, none of them below another."""
        if len(of.domains) > 1:
            return [self._range(of.domains)]
        stated = of.domains[0] if of.domains else [each.of for each in of.restrictions] or [THING]
        kinds = dict.fromkeys(self._same[each] for each in stated)
        return [each for each in kinds if kinds.keys().isdisjoint(self._types.lineage(each)[1:])]

    def _is_single(self, of: Property) -> bool:
        """A slot has one multiplicity throughout, so each class that declares it must bound it."""
        bounding = {
            self._same[each.of] for each in of.restrictions if each.most is not None and each.most <= 1
        }
        return of.functional or all(
            not bounding.isdisjoint(self._types.lineage(e)) for e in self._owners[of.name]
        )

    def _forward(self, of: Property) -> str | None:
        """The property that this one is only the inverse of. Of two, a single-valued one is the reference."""
        other = self._properties.get(of.inverse or "")
        if other is None or other.values or other.inverse != of.name:
            return None
        if (self._is_single(of), other.name) >= (self._is_single(other), of.name):
            return None
        mirrored = self._owners[other.name] == [self._ranges[of.name]] and self._owners[of.name] == [
            self._ranges[other.name]
        ]
        return other.name if mirrored else None

    def _add_slots(
        self,
        builder: "RelationalBuilder",
        of: Property,
        kinds: Sequence[str],
        members: Mapping[str, Sequence[Mapping[str, Sequence[str]]]],
    ) -> None:
        """Declare it on its owners, and again wherever a restriction narrows it."""
        single, slots = self._is_single(of), {}
        stated = self._stated[of.name]
        for kind in kinds:
            held = [each for above in self._types.lineage(kind) for each in stated.get(above, ())]
            targets = self._narrowest([self._ranges[of.name], *(self._join(e.only) for e in held if e.only)])
            required = any(each.least for each in held) and all(of.name in e for e in members.get(kind, ()))
            slots[kind] = (targets, single and not required)
        if any(len(targets) > 1 for targets, _ in slots.values()):  # No one class is both.
            slots = {kind: ([self._ranges[of.name]], optional) for kind, (_, optional) in slots.items()}
        for kind, slot in slots.items():
            inherited = [slots[each] for each in self._parents[kind] if each in slots]
            if not inherited or any(each != slot for each in inherited):
                builder.reference(f"{kind}.{of.name}", slot[0][0], many=not single, optional=slot[1])

    def _facts(self) -> dict[str, dict[str, list[str]]]:
        """Each fact holds in both directions, and is kept in those that are slots of their own."""
        found: dict[str, dict[str, dict[str, None]]] = {name: {} for name in self._individuals}
        derived = {name for name, each in self._properties.items() if self._forward(each)}
        for name, individual in self._individuals.items():
            for each in (self._properties[key] for key in individual.facts if key in self._properties):
                other = None if each.values else self._properties.get(each.inverse or "")
                for value in individual.facts[each.name]:
                    if each.name not in derived:
                        found[name].setdefault(each.name, {})[value] = None
                    if other and not other.values and other.name not in derived:
                        found[value].setdefault(other.name, {})[name] = None
        return {name: {key: list(values) for key, values in said.items()} for name, said in found.items()}

    def _classes(self, facts: Mapping[str, Mapping[str, Sequence[str]]]) -> dict[str, str]:
        """The class of each individual. One that is of several gets a class that extends them all."""
        kinds = {
            name: {THING: None} | dict.fromkeys(map(self._same.__getitem__, each.classes))
            for name, each in self._individuals.items()
        }
        waiting = dict.fromkeys(kinds)
        while waiting:
            name, _ = waiting.popitem()
            for key in facts[name]:
                if not any(
                    self._types.is_a(kind, owner) for kind in kinds[name] for owner in self._owners[key]
                ):
                    kinds[name][self._owners[key][0]] = None
            lineage = dict.fromkeys(above for kind in kinds[name] for above in self._types.lineage(kind))
            for key, values in facts[name].items():
                of = self._properties[key]
                held = (each for above in lineage for each in self._stated[key].get(above, ()))
                narrowed = [self._join(each.only) for each in held if each.only]
                implied = dict.fromkeys([self._ranges[key], *narrowed])
                for value in () if of.values else values:
                    if not implied.keys() <= kinds[value].keys():
                        kinds[value] |= implied
                        waiting[value] = None
        classes = {}
        for name, found in kinds.items():
            narrowest = sorted(self._narrowest(found))
            classes[name] = "_and_".join(narrowest)
            self._parents.setdefault(classes[name], dict.fromkeys(narrowest))
        return classes
