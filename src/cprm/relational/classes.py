"""Classes: their attributes, their reference slots, and what their tables read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from cprm.errors import Error, Location
from cprm.relational.tables import Aggregate, Read, Table, Type

PREVIOUS = "previous."
"""Before a parent's name, its value one tick earlier."""


class Attribute(NamedTuple):
    name: str
    type: Type
    initial: Table | None
    """None if it is left to subclasses, so that the class itself can have no instances."""
    later: Table | None
    """For every tick after the first. A static attribute has none, and keeps its one value. A dynamic one
    with no table of its own for the first tick has `later is initial`."""
    owner: str = ""
    """The class that gave its tables, which all classes that inherit it share."""
    where: Location | None = None

    @property
    def values(self) -> tuple[str, ...]:
        return self.type.values


class Slot(NamedTuple):
    """A reference to instances of the class `of`."""

    name: str
    of: str
    multiple: bool = False
    optional: bool = False
    inverse: str = ""
    """If given, it holds the instances of `of` whose slot of that name refers to this one."""
    uncertain: bool = False
    """Whether the attribute of the same name, whose values name instances, tells which it refers to."""
    where: Location | None = None


UNNAMED = "_"
"""The class and the instance of what is declared outside any class. Users' names leave it out."""


@dataclass(frozen=True, eq=False, repr=False)
class Class:
    """Each field holds what is inherited too."""

    name: str
    attributes: dict[str, Attribute]
    slots: dict[str, Slot] = field(default_factory=dict)
    bases: tuple[str, ...] = ()
    """The classes that it extends directly."""
    ancestors: tuple[str, ...] = ()
    """All that it inherits from, each after its own ancestors."""
    externals: frozenset[str] = frozenset()
    """Names of whole numbers that conditions may read though they are no attributes, such as places."""
    where: Location | None = None

    @property
    def title(self) -> str:
        """What a message calls it."""
        return "the model" if self.name == UNNAMED else self.name

    def __post_init__(self) -> None:
        attributes = self.attributes.values()
        for tables in ([each.initial for each in attributes], [each.later for each in attributes]):
            parents = {
                name: [read.attribute for read in reads(table) if not read.slots and not read.previous]
                for name, table in zip(self.attributes, tables, strict=True)
                if table
            }
            try:
                TopologicalSorter(parents).prepare()
            except CycleError as error:
                cycle = error.args[1]
                dynamic = self.attributes[cycle[0]].later is not None
                raise Error(
                    f"the attributes of {self.title} form a cycle: {' -> '.join(cycle)}",
                    "Read one as `previous.NAME`." if dynamic else "Remove one of these dependencies.",
                    self.attributes[cycle[0]].where,
                ) from None

    @cached_property
    def lineage(self) -> tuple[str, ...]:
        """Its ancestors, and then itself."""
        return (*self.ancestors, self.name)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.attributes)}

    def __repr__(self) -> str:
        return f"<Class {self.name}: {', '.join([*self.slots, *self.attributes])}>"


Classes = Mapping[str, Class]


def reads(table: Table) -> list[Read]:
    """The attributes that a table reads, on their own or through an aggregate."""
    sources = [
        source
        for parent in table.reads
        for source in ([term.source for term in parent.terms] if isinstance(parent, Aggregate) else [parent])
    ]
    return [source for source in sources if isinstance(source, Read)]


def learnable(classes: Classes) -> dict[str, Attribute]:
    """Each table that has numbers to learn, by the name of its attribute in the class that gives it."""
    return {
        f"{each.owner}.{name}": each
        for of in classes.values()
        for name, each in of.attributes.items()
        if each.initial and not each.initial.defined
    }
