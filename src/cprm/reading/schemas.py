"""X-schemas and their maps. Nets and evidence are read from their statements when a text first needs them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from cprm.errors import Location
from cprm.logic.expressions import Expression
from cprm.relational.classes import Class
from cprm.xschema.net import Net

RIVAL = "rival"
"""The other party to an event, if it is an actor of its own: whoever beats the theme, or is beaten by it."""
DOER = "doer"
"""The actor that brings an event about: its agent, or the theme of a verb that takes none."""
DECISIVE = "decisive"
"""The flag of a schema, or a kind of theme, that settles what a sentence means, whatever its other words."""


class Stage(NamedTuple):
    strength: Expression
    earlier: bool
    """Whether its evidence is about the tick before the event's."""


class Evidence(NamedTuple):
    stage: Stage
    role: str
    attribute: str
    condition: Expression
    likelihoods: Mapping[str, float]


@dataclass(eq=False)
class Map:
    """A metaphor for a schema or, if `literal`, what a schema says for itself."""

    name: str
    literal: bool = False
    means: str = ""
    tells: str = ""
    read: Callable[[], list[Evidence]] = list

    @cached_property
    def evidence(self) -> list[Evidence]:
        return self.read()


class Link(NamedTuple):
    """`join` adds the other schema's net to one, with the schema's name before each place."""

    relation: str
    other: str
    join: Callable[[Net], Net]


@dataclass(eq=False)
class Schema:
    name: str
    parent: "Schema | None"
    build: Callable[[], Net]
    where: Location
    domain: str | None = None
    flags: frozenset[str] = frozenset()
    requires: tuple[str, ...] = ()
    wielded_by: frozenset[str] = frozenset()
    """The verbs whose subject is the agent of its noun: "tighten" of a grip, but not "escape"."""
    roles: dict[str, str] = field(default_factory=dict)
    """The role that each preposition gives."""
    binds: dict[str, tuple[Class, Expression]] = field(default_factory=dict)
    """Parameters that follow the theme's attributes."""
    links: dict[str, Link] = field(default_factory=dict)
    own_maps: list[Map] = field(default_factory=list)

    @cached_property
    def net(self) -> Net:
        return self.build()

    @cached_property
    def settings(self) -> Mapping[str, float]:
        """Its parameters, as they are unless a modifier sets them."""
        return self.net.values()

    @cached_property
    def mapped_roles(self) -> frozenset[str]:
        """Those that its maps speak of."""
        return frozenset(line.role for each in self.maps() for line in each.evidence)

    def maps(self) -> Iterator[Map]:
        """Its own, then those of the schemas that it extends."""
        yield from self.own_maps
        if self.parent:
            yield from self.parent.maps()
