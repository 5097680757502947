"""Where each variable lies in a particle, and which variables are resampled together.

A *block* is an instance, with any that share a switched continuous state with it. A *region* is the blocks
that depend on each other. A region's particles fall into *strata* by the values of its *hubs*: the attributes
that many blocks read, and static ones, which nothing would bring back if they were lost.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from cprm.coordinated.evidence import Shape
from cprm.coordinated.gaussians import Gaussian
from cprm.coordinated.ground import Ground
from cprm.coordinated.particles.ledgers import with_ledgers
from cprm.coordinated.parts import touched
from cprm.coordinated.specification import UNNAMED
from cprm.coordinated.wiring import fired
from cprm.inference.graph import Integers
from cprm.logic.expressions import names
from cprm.logic.graphs import groups
from cprm.relational.classes import PREVIOUS
from cprm.relational.grounding import Node
from cprm.xschema.flat import HIDDEN
from cprm.xschema.program import Lowered
from cprm.xschema.step import StepClock

_NOTE = re.compile(rf"^{HIDDEN}((fired|cap|writes|wrote|clash) )?")
_BREAK = re.compile(r"\W|$")
_EFFORT, _FEWEST, _MOST = 100_000, 64, 10_000
"""By default, particles times the size of the model; and the bounds on their number."""
_SMALL = 16
"""With fewer instances particles stay whole, which takes more of them."""
_STRATUM, _STRATA = 16, 32
"""The particles that a stratum should have, and the most strata."""


class Layout:
    """Particles are columns. The rows are the attributes and then the places, with counts of firings last.

    *Variables* are what evidence and estimates are about: the attributes and then the `counts`, which are
    sums of rows. Blocks are numbered region by region, from `region_starts`.
    """

    def __init__(
        self, ground: Ground, shape: Shape, systems: Sequence[Mapping[str, Gaussian]], particles: int | None
    ) -> None:
        self.ground, self.shape, self.systems = ground, shape, systems
        recorded = dict(shape.recorded)
        merged = groups([ground.owners[each.regime] for each in system.values()] for system in systems)
        self._leaders = {instance: members[0] for members in merged for instance in members}
        self._owner = cache(self._find_owner)
        self._keepers: dict[str, str] = {}
        self.net, self.ledgers = with_ledgers(ground.wiring.net(recorded), self._owner)
        self._keepers = {each.name: each.block for each in self.ledgers}
        self.lowered = Lowered(self.net) if ground.clock.timed else StepClock(self.net).lowered

        tallies = list(map(fired, recorded))
        places = sorted(self.lowered.places.keys() - ground.states.keys() - set(tallies))
        self.rows = {name: at for at, name in enumerate([*ground.states, *places, *tallies])}
        self.lasting = len(self.rows) - len(tallies)
        """The rows that are the same for every shape."""
        self.records = self.rows_of(ground.wiring.records(recorded))
        self.counts = ground.wiring.places | {name: [fired(name)] for name in recorded}
        self.variables = {name: at for at, name in enumerate([*ground.states, *self.counts])}
        self.sizes = np.array([len(each) for each in ground.states.values()], np.int64)
        self.offsets = np.append(0, self.sizes.cumsum())
        """Where each attribute's values begin among those of all."""
        self.particles = particles or self._affordable()

        reads = self._reads()
        regions = groups(
            [
                *([self._owner(name)] for name in self.rows),
                *([block, self._owner(name)] for block, name in reads),
            ]
        )
        self._blocks = {name: at for at, name in enumerate(name for each in regions for name in each)}
        self.region_starts = np.cumsum([0, *map(len, regions)])
        self.region_of = np.repeat(np.arange(len(regions)), np.diff(self.region_starts))
        self.crowded = np.diff(self.region_starts) > 1.2 * math.log2(self.particles + 1)
        """[region] Whether it has too many blocks for whole particles to be weighed."""
        self.row_blocks = np.array([self.block(name) for name in self.rows], np.int64)
        homes = [*ground.states, *(members[0] for members in self.counts.values())]
        self.variable_blocks = self.row_blocks[self.rows_of(homes)]
        self.hubs = self._hubs(reads)
        """For each, what a value of it counts for in the number of a stratum."""

    @property
    def blocks(self) -> int:
        return len(self.region_of)

    def block(self, name: str) -> int:
        """That of an attribute, a place or a transition."""
        return self._blocks[self._owner(name)]

    def rows_of(self, listed: Iterable[str]) -> Integers:
        return np.array([self.rows[name] for name in listed], np.int64)

    def strata(self, values: Integers, hubs: Iterable[str] | None = None) -> Integers:
        """[region, particle] By all the hubs, or by some."""
        found = np.zeros((len(self.crowded), values.shape[1]), np.int64)
        for name in self.hubs if hubs is None else hubs:
            found[self.region_of[self.block(name)]] += self.hubs[name] * values[self.rows[name]]
        return found

    def _find_owner(self, name: str) -> str:
        """What the net adds for subnets, colours and notes is named after something that was declared."""
        if name in self._keepers:
            return self._keepers[name]
        owners, plain = self.ground.owners, _NOTE.sub("", name)
        stems = [plain[: each.start()] for each in _BREAK.finditer(plain)]
        instance = next((owners[stem] for stem in reversed(stems) if stem in owners), UNNAMED)
        return self._leaders.get(instance, instance)

    def _affordable(self) -> int:
        transitions = len(self.ground.wiring.declared.transitions)
        size = len(self.ground.states) + len(self.ground.wiring.places) + transitions
        size += sum(len(each) ** 3 // 8 + 4 for each in self.systems)
        effort = _EFFORT * max(_SMALL / len(set(self.ground.owners.values())), 1) ** 2
        return min(max(int(effort / size), _FEWEST), _MOST)

    def _reads(self) -> list[tuple[str, str]]:
        """Each block, with each attribute or place that its tables or its transitions refer to."""
        found = [
            (self._owner(each.name), name) for each in self.lowered.net.transitions for name in touched(each)
        ]
        for nodes in (self.ground.first, self.ground.later):
            users: dict[str, set[str]] = {}
            for name in reversed(nodes):
                blocks = {self._owner(name)} if name in self.ground.states else users.get(name, set())
                for parent in sources(nodes[name]):
                    if parent in self.rows:
                        found += [(block, parent) for block in sorted(blocks)]
                    else:
                        users.setdefault(parent, set()).update(blocks)
        return list(dict.fromkeys(found))

    def _hubs(self, reads: list[tuple[str, str]]) -> dict[str, int]:
        ground, members = self.ground, np.diff(self.region_starts).tolist()
        others = Counter(name for block, name in reads if block != self._owner(name))
        strata, hubs, read = [1] * len(members), {}, {name for _, name in reads}
        for name in sorted(ground.states, key=lambda name: -others[name]):
            region, size = self.region_of.item(self.block(name)), len(ground.states[name])
            lasts = ground.is_static(name) and name in read and not self.crowded[region]
            wanted = lasts or others[name] >= max(3, members[region] / 4)
            room = min(self.particles // _STRATUM, _STRATA) if strata[region] > 1 else self.particles // 4
            if wanted and strata[region] * size <= room:
                hubs[name] = strata[region]
                strata[region] *= size
        return hubs


def sources(node: Node) -> list[str]:
    """What a node reads, at either tick."""
    read = node.parents if node.condition is None else names(node.condition)
    return [name.removeprefix(PREVIOUS) for name in read]
