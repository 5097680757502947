"""The classes, properties and individuals that triples state in OWL or RDFS."""

import re
from collections import Counter
from collections.abc import Iterator

from rdflib import OWL, RDF, RDFS, SKOS, XSD, BNode, Literal, URIRef
from rdflib.term import Node

from cprm import limits
from cprm.errors import Error
from cprm.formats.rdf.triples import Triples, local
from cprm.limits.rdf import ANCESTORS
from cprm.logic.graphs import reached
from cprm.prose import some
from cprm.relational.owl import Individual, OwlOntology, Property, Restriction, Union

_BUILT_IN = (str(OWL), str(RDF), str(RDFS), str(XSD))
_LITERAL = {RDFS.Literal, RDF.XMLLiteral, RDF.PlainLiteral, RDF.langString, OWL.real, OWL.rational}
_SWRL_RULE = URIRef("http://www.w3.org/2003/11/swrl#Imp")
_UNDERSTOOD = re.compile(
    r"Ontology|Class|Thing|Restriction|DataRange|NamedIndividual|Axiom|Annotation|imports|inverseOf"
    r"|(Object|Datatype|Annotation|Ontology|Functional|Symmetric|on)Property|(intersection|union|one)Of"
    r"|equivalentClass|allValuesFrom|onClass|onDataRange|(c|m(in|ax)C|qualifiedC|m(in|ax)QualifiedC)ardinality"
    r"|version\w+|priorVersion|backwardCompatibleWith|incompatibleWith|[dD]eprecated\w*|annotated\w+"
)
"""The terms of OWL that are read in full, or that say nothing of the things described."""
_IN_PART: dict[Node, str] = {
    OWL.someValuesFrom: "the class of a someValuesFrom",
    OWL.hasValue: "the value of a hasValue",
    OWL.disjointUnionOf: "the disjointness of a disjointUnionOf",
}
_COUNTS = (OWL.minCardinality, OWL.cardinality, OWL.maxCardinality)
_QUALIFIED = (OWL.minQualifiedCardinality, OWL.qualifiedCardinality, OWL.maxQualifiedCardinality)
_OF_CLASSES = {RDFS.subClassOf, OWL.equivalentClass}
_OF_PROPERTIES = {RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.inverseOf}
_BOOLEAN = ("false", "true")


def read(triples: Triples, name: str) -> OwlOntology:
    return _Reader(triples).ontology(name)


def _is_own(node: Node) -> bool:
    return isinstance(node, URIRef) and not str(node).startswith(_BUILT_IN)


class _Names:
    """The last parts of IRIs, as identifiers. Where two are alike, the later gets a number."""

    def __init__(self) -> None:
        self.of: dict[Node, str] = {}
        self._taken: Counter[str] = Counter()

    def __call__(self, node: Node) -> str:
        if node not in self.of:
            name = wanted = (
                "unnamed" if isinstance(node, BNode) else re.sub(r"[^\w-]+", "_", local(node)) or "unnamed"
            )
            while name in self._taken:
                self._taken[wanted] += 1
                name = f"{wanted}_{self._taken[wanted]}"
            self.of[node], self._taken[name] = name, 1
        return self.of[node]


class _Reader:
    def __init__(self, triples: Triples) -> None:
        self._triples, self._all = triples, triples.all
        self._class, self._property, self._individual = _Names(), _Names(), _Names()
        self._parents: dict[str, dict[str, None]] = {}
        self._properties: dict[Node, Property] = {}
        self._lineages: dict[Node, list[Node]] = {}
        self._unused: dict[str, None] = {}
        self._undeclared: dict[str, None] = {}

    def ontology(self, name: str) -> OwlOntology:
        about = self._triples.about
        for node in filter(_is_own, about):
            types = [each for each in self._all(node, RDF.type) if not _is_own(each)]
            said = about[node].keys()
            if RDFS.Datatype in types or OWL.AnnotationProperty in types or OWL.OntologyProperty in types:
                continue
            if any(str(each).endswith("Property") for each in types) or said & _OF_PROPERTIES:
                self._declare(node)
            elif OWL.Class in types or RDFS.Class in types or said & _OF_CLASSES:
                self._describe(self._kind(node), node)
        for node, each in list(self._properties.items()):
            self._complete(node, each)
        for node in list(self._properties):
            for other in filter(_is_own, self._all(node, OWL.inverseOf)):
                self._mirror(node, other)
        individuals = self._individuals()
        labels = {
            kind: [
                str(each)
                for label in (RDFS.label, SKOS.prefLabel, SKOS.altLabel)
                for each in self._all(node, label)
            ]
            for node, kind in self._class.of.items()
        }
        if not (self._parents or self._properties):
            raise Error("the file has no class, property or process", "Give an ontology or an OWL-S service.")
        lists = {
            "these axioms have no effect": dict.fromkeys([*self._unread(), *self._unused]),
            "these properties are not declared, so their facts are left out": self._undeclared,
        }
        notes = [
            *self._triples.notes,
            *(f"{k}: {some(list(names), 40)}" for k, names in lists.items() if names),
        ]
        parents = {kind: tuple(above) for kind, above in self._parents.items()}
        return OwlOntology(
            name, parents, labels, {e.name: e for e in self._properties.values()}, individuals, notes
        )

    def _unread(self) -> Iterator[str]:
        """Whatever is not known to be read is told, so that no term of OWL is dropped in silence."""
        for node, said in self._triples.about.items():
            if isinstance(node, BNode) and said.keys() & _OF_CLASSES:
                yield "what is said of a class with no name"
            for term in (*said, *said.get(RDF.type, ())):
                if term == _SWRL_RULE:
                    yield "SWRL rules"
                elif term == OWL.InverseFunctionalProperty and self._declare(node).inverse:
                    continue
                elif str(term).startswith(str(OWL)) and not _UNDERSTOOD.fullmatch(local(term)):
                    yield _IN_PART.get(term, local(term))

    def _kind(self, node: Node) -> str:
        self._parents.setdefault(name := self._class(node), {})
        return name

    def _declare(self, node: Node) -> Property:
        if node not in self._properties:
            self._properties[node] = Property(self._property(node))
        return self._properties[node]

    def _listed(self, node: Node, predicate: Node) -> list[Node]:
        return [each for head in self._all(node, predicate) for each in self._triples.members(head)]

    def _parts(self, node: Node, predicate: Node) -> list[Node]:
        """The operands of an expression, and of those of the same operator within it."""
        found = reached(
            [node],
            lambda each: self._listed(each, predicate) if isinstance(each, BNode) or each is node else (),
        )
        return [each for each in found if not (isinstance(each, BNode) and self._all(each, predicate))]

    def _describe(self, kind: str, node: Node) -> None:
        equals = self._all(node, OWL.equivalentClass)
        for above in (node, *self._all(node, RDFS.subClassOf), *equals):
            for part in (
                self._parts(above, OWL.intersectionOf)
                if above is node or isinstance(above, BNode)
                else [above]
            ):
                if _is_own(part) and part != node:
                    self._parents[kind][self._kind(part)] = None
                for each in filter(_is_own, self._all(part, OWL.onProperty)):
                    self._declare(each).restrictions.append(self._restriction(kind, part))
                if isinstance(part, BNode) and above not in (node, *equals) and self._all(part, OWL.unionOf):
                    self._unused["a subclass of a union"] = None
        unions = [part for each in (node, *equals) for part in self._parts(each, OWL.unionOf)]
        unions += self._listed(node, OWL.disjointUnionOf)
        for below in (each for each in unions if _is_own(each) and each != node):
            self._parents[self._kind(below)][kind] = None

    def _restriction(self, kind: str, node: Node) -> Restriction:
        def numbers(*predicates: Node) -> Iterator[int]:
            for value in (each for predicate in predicates for each in self._all(node, predicate)):
                if not re.fullmatch(r"\s*\+?[0-9]{1,9}\s*", str(value)):
                    raise Error(
                        f"the cardinality {str(value)[:40]!r} is no count",
                        "Give a whole number.",
                        self._triples.places[node],
                    )
                yield int(str(value))

        filled = bool(self._all(node, OWL.someValuesFrom) or self._all(node, OWL.hasValue))
        least = max([int(filled), *numbers(*_COUNTS[:2], *_QUALIFIED[:2])])
        above = [each for one in self._all(node, OWL.onProperty) for each in self._lineage(one)]
        whole = {OWL.Thing, RDFS.Literal, *(each for one in above for each in self._all(one, RDFS.range))}
        counted = {*self._all(node, OWL.onClass), *self._all(node, OWL.onDataRange)}
        most = min(numbers(*_COUNTS[1:], *_QUALIFIED[1:] * (counted <= whole)), default=None)
        if not counted <= whole:
            self._unused["a cardinality on a part of a range"] = None
        if least > 1 or most not in (None, 1):
            self._unused["a cardinality other than 1"] = None
        only = next(map(self._union, self._all(node, OWL.allValuesFrom)), ())
        return Restriction(kind, only, least, most)

    def _union(self, node: Node) -> Union:
        """Empty if it is anything but named classes."""
        parts = self._parts(node, OWL.unionOf) if isinstance(node, BNode) else [node]
        named = all(_is_own(each) and not self._is_datatype(each) for each in parts)
        if not named and isinstance(node, BNode) and not self._all(node, OWL.oneOf):
            self._unused["a domain, range or allValuesFrom that is no union of named classes"] = None
        return tuple(map(self._kind, parts)) if named else ()

    def _is_datatype(self, node: Node) -> bool:
        types = self._all(node, RDF.type)
        return (
            node in _LITERAL
            or str(node).startswith(str(XSD))
            or RDFS.Datatype in types
            or OWL.DataRange in types
        )

    def _lineage(self, node: Node) -> list[Node]:
        if node not in self._lineages:
            self._lineages[node] = found = reached([node], lambda each: self._all(each, RDFS.subPropertyOf))
            remedy = f"Flatten those of {local(node)}."
            limits.check(
                "properties above one", len(found), ANCESTORS, remedy, self._triples.places.get(node)
            )
        return self._lineages[node]

    def _complete(self, node: Node, of: Property) -> None:
        """A property has the domains and ranges of those above it."""
        lineage = self._lineage(node)
        types, domains, ranges = (
            [target for each in lineage for target in self._all(each, predicate)]
            for predicate in (RDF.type, RDFS.domain, RDFS.range)
        )
        of.literal = OWL.DatatypeProperty in types or any(map(self._is_datatype, ranges))
        of.functional |= OWL.FunctionalProperty in types
        of.inverse = of.name if OWL.SymmetricProperty in self._all(node, RDF.type) else None
        of.domains = list(filter(None, map(self._union, domains)))
        of.ranges = list(filter(None, map(self._union, ranges)))
        defined = [each for one in ranges for each in (one, *self._all(one, OWL.equivalentClass))]
        listed = next(filter(None, (self._listed(each, OWL.oneOf) for each in defined)), [])
        single = of.functional or any(each.most == 1 for each in of.restrictions)
        if of.literal or single:
            of.values = _BOOLEAN if XSD.boolean in ranges else tuple(dict.fromkeys(map(self._value, listed)))

    def _mirror(self, node: Node, inverse: Node) -> None:
        of, other = self._declare(node), self._declare(inverse)
        of.inverse, other.inverse = other.name, of.name
        of.domains = other.ranges = list(dict.fromkeys([*of.domains, *other.ranges]))
        of.ranges = other.domains = list(dict.fromkeys([*of.ranges, *other.domains]))
        other.functional |= OWL.InverseFunctionalProperty in self._all(node, RDF.type)
        of.functional |= OWL.InverseFunctionalProperty in self._all(inverse, RDF.type)

    def _is_remark(self, predicate: Node) -> bool:
        return str(predicate).startswith(str(SKOS)) or OWL.AnnotationProperty in self._all(
            predicate, RDF.type
        )

    def _value(self, node: Node) -> str:
        return str(node) if isinstance(node, Literal) else self._individual(node)

    def _individuals(self) -> dict[str, Individual]:
        """Whatever is of a class, or has a property, or is the value of one."""
        found: dict[str, Individual] = {}
        lineages = {
            node: [self._properties[e] for e in self._lineage(node) if e in self._properties]
            for node in self._properties
        }
        for node, said in self._triples.about.items():
            if node in self._class.of or node in self._properties or OWL.Ontology in said.get(RDF.type, ()):
                continue
            classes = [self._kind(each) for each in said.get(RDF.type, ()) if _is_own(each)]
            facts: dict[str, list[str]] = {}
            for predicate, targets in said.items():
                for each in lineages.get(predicate, ()):
                    each.literal |= any(isinstance(target, Literal) for target in targets)
                    facts.setdefault(each.name, []).extend(map(self._value, targets))
            if classes or facts or OWL.NamedIndividual in said.get(RDF.type, ()):
                found[self._individual(node)] = Individual(classes, facts)
                others = (e for e in said if _is_own(e) and e not in lineages and not self._is_remark(e))
                self._undeclared |= dict.fromkeys(map(local, others))
                if any(isinstance(each, BNode) for each in said.get(RDF.type, ())):
                    self._unused["an individual's class with no name"] = None
        return found | {
            name: Individual((), {}) for name in self._individual.of.values() if name not in found
        }
