"""A coordinated model as it is written: classes and instances, the net that each class owns, and a clock."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from cprm.errors import Error, Location, unknown
from cprm.logic.expressions import Expression
from cprm.relational.classes import UNNAMED as UNNAMED
from cprm.relational.skeleton import Skeleton
from cprm.xschema.net import Net

REGIME = ":regime"
"""After a continuous attribute's name, the discrete one that tells which of its rules holds."""


class Normal(NamedTuple):
    """One rule of a continuous attribute."""

    initially: bool
    condition: str
    mean: Expression
    deviation: Expression
    where: Location | None = None


class Clock(NamedTuple):
    """On the timed clock the net runs for `tick` units of time in each tick; on the step clock, one step."""

    timed: bool = True
    tick: float = 1.0

    @classmethod
    def of(cls, kind: str, tick: float) -> "Clock":
        if kind not in ("timed", "step"):
            raise unknown("clock", kind, ("timed", "step"))
        if not 0 < tick < math.inf or (kind == "step" and tick != 1):
            raise Error(
                f"a tick of the {kind} clock cannot last {tick!r}", "Give the timed clock a length above 0."
            )
        return cls(kind == "timed", float(tick))


class Write(NamedTuple):
    """A firing sets the attribute at the end of a slot chain."""

    chain: str
    value: str


class Behaviour(NamedTuple):
    """A class's net, with what it inherits. Its expressions and arcs may hold slot chains."""

    net: Net
    owners: Mapping[str, str]
    """The class that declared each place, parameter and transition."""
    writes: Mapping[str, tuple[Write, ...]]
    where: Mapping[str, Location]
    """Both by transition."""


@dataclass(frozen=True, eq=False)
class Specification:
    name: str
    skeleton: Skeleton
    behaviours: Mapping[str, Behaviour] = field(default_factory=dict)
    """By class. One with no net has none."""
    shared: Net = field(default_factory=lambda: Net("shared"))
    """The parameters and colours that every class may use."""
    clock: Clock = field(default_factory=Clock)
    continuous: Mapping[str, Mapping[str, tuple[Normal, ...]]] = field(default_factory=dict)
    """The rules of the continuous attributes that each class declares itself."""

    @property
    def parameters(self) -> dict[str, float]:
        """The shared ones by their names, and each class's own as `Class.name`."""
        found = self.shared.values()
        for of, (net, owners, *_) in self.behaviours.items():
            values = self.shared.extend(net).values()
            found |= {f"{of}.{name}": values[name] for name, _ in net.parameters if owners[name] == of}
        return found

    def with_parameters(self, values: Mapping[str, float]) -> "Specification":
        """A name without its class sets the parameter wherever it is declared."""
        known = [name for full in self.parameters for name in (full, full.partition(".")[2]) if name]
        for name in values.keys() - known:
            raise unknown("parameter", name, known)

        def changed(net: Net, owners: Mapping[str, str]) -> Net:
            keys = {key: name for name, _ in net.parameters for key in (name, f"{owners.get(name)}.{name}")}
            return net.with_parameters({name: values[key] for key, name in keys.items() if key in values})

        behaviours = {
            of: each._replace(net=changed(each.net, each.owners)) for of, each in self.behaviours.items()
        }
        return replace(self, behaviours=behaviours, shared=changed(self.shared, {}))


def public(name: str) -> str:
    """A variable's name as users write it."""
    return (
        name.replace(f"{UNNAMED}.", "", 1)
        if name.startswith((f"{UNNAMED}.", f"previous.{UNNAMED}."))
        else name
    )


def parents_first(parents: Mapping[str, Iterable[str]], shown: Container[str]) -> list[str]:
    """Some variables, each after its parents of the same tick. A message names only those in `shown`."""
    try:
        return [name for name in TopologicalSorter(parents).static_order() if name in parents]
    except CycleError as error:
        cycle = " -> ".join(name for name in error.args[1] if name in shown)
        cause = f"attributes depend on each other within a tick: {cycle}"
        raise Error(cause, "Read one as `previous.NAME`.") from None


def visible(names: Iterable[str]) -> list[str]:
    """The variables that users see."""
    return [name for name in names if not name.endswith(REGIME)]
