"""FrameNet as an ontology of frames and semantic types. `cprm.api.lexical.framenet()` gives the bundled one.

    framenet["Arrest"]                   # .roles .units .relations .parents
    framenet.units("arrest")             # the lexical units spelled so: .name .frame .pos
    framenet.is_a("Commerce_buy", "Getting"), framenet.fit("purchase", "Getting", "v")
    framenet.role_lineage("Arrest", "Suspect")       # ("Arrest", "Suspect"), ("Intentionally_affect", ...

A semantic type is named with "@" before it ("@Sentient"), since some have the names of frames.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from cprm.errors import unknown
from cprm.language.shelf import Arrays, Shelf
from cprm.language.words import normal
from cprm.logic.graphs import reached
from cprm.logic.ontology import Ontology

VERSION = 1
INHERITANCE, PERSPECTIVE, SUBFRAME, PRECEDES = "Inheritance", "Perspective_on", "Subframe", "Precedes"
CAUSATIVE, INCHOATIVE = "Causative_of", "Inchoative_of"

_REMARK = re.compile(r"\(.*?\)|\[.*?\]")


class Role(NamedTuple):
    """A frame element."""

    name: str
    core: bool
    type: str | None
    """The semantic type that its fillers must have."""
    excludes: Sequence[str]


class Unit(NamedTuple):
    """A lexical unit: a word in the sense of one frame."""

    name: str
    """With its part of speech: "give up.v"."""
    frame: str

    @property
    def pos(self) -> str:
        return self.name.rpartition(".")[2]

    def is_of(self, pos: str) -> bool:
        """Whether it has a part of speech, named as WordNet does."""
        return self.pos == ("adv" if pos == "r" else pos)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(normal(_REMARK.sub("", self.name.rpartition(".")[0]).replace("_", " ")).split())


class Relation(NamedTuple):
    kind: str
    upper: str
    """The parent, the whole, the neutral frame, the earlier one, the cause or the change."""
    lower: str
    bindings: Sequence[Sequence[str]]
    """Pairs of a role of `upper` and the role of `lower` that has the same filler."""


class Frame(NamedTuple):
    name: str
    roles: Mapping[str, Role]
    units: tuple[str, ...]
    relations: tuple[Relation, ...]
    """Those in which it is either of the two frames."""

    def __repr__(self) -> str:
        return f"<Frame {self.name}: {', '.join(name for name, role in self.roles.items() if role.core)}>"

    @property
    def parents(self) -> list[str]:
        return [relation.upper for relation in self.above(INHERITANCE)]

    def above(self, *kinds: str) -> list[Relation]:
        return [each for each in self.relations if each.kind in kinds and each.lower == self.name]

    def below(self, *kinds: str) -> list[Relation]:
        return [each for each in self.relations if each.kind in kinds and each.upper == self.name]


class FrameNet(Ontology):
    def __init__(self, arrays: Arrays) -> None:
        super().__init__()
        self.arrays = arrays
        self._records, self._types = Shelf(arrays, "frames"), Shelf(arrays, "types")
        self._spellings, self._openings = Shelf(arrays, "units"), Shelf(arrays, "phrases")
        self._frames: dict[str, Frame] = {}
        self.units, self.phrases = lru_cache(65536)(self._units), lru_cache(65536)(self._phrases)

    def __repr__(self) -> str:
        return f"<FrameNet of {len(self._records):,} frames>"

    def __contains__(self, kind: object) -> bool:
        return kind in self._records or kind in self._types

    def __iter__(self) -> Iterator[str]:
        """The names of the frames."""
        return iter(self._records)

    def __getitem__(self, name: str) -> Frame:
        if name not in self._frames:
            if name not in self._records:
                raise unknown("frame", name, self)
            roles, units, relations = self._records[name]
            by_name = {role[0]: Role(*role) for role in roles}
            self._frames[name] = Frame(name, by_name, tuple(units), tuple(map(Relation._make, relations)))
        return self._frames[name]

    def parents(self, kind: str) -> Sequence[str]:
        if kind in self._types:
            return tuple(self._types[kind])
        return self[kind].parents

    def types_of(self, word: str, pos: str = "n") -> Mapping[str, float]:
        """The frames that a word can evoke, all equally likely: it takes a sentence to choose."""
        frames = [unit.frame for unit in self.units(word) if unit.is_of(pos)]
        return dict.fromkeys(frames, 1 / max(len(set(frames)), 1))

    def role_lineage(self, frame: str, role: str) -> list[tuple[str, str]]:
        """A role and those that it inherits from, each with its frame, the nearest first."""
        return reached([(frame, role)], lambda each: self._role_parents(*each))

    def _role_parents(self, frame: str, role: str) -> list[tuple[str, str]]:
        links = self[frame].above(INHERITANCE)
        return [(each.upper, upper) for each in links for upper, lower in each.bindings if lower == role]

    def _units(self, spelling: str) -> tuple[Unit, ...]:
        """The units of any part of speech with this lemma, however it is spaced or hyphenated."""
        return tuple(map(Unit._make, self._spellings.get(squeezed(spelling), ())))

    def _phrases(self, first: str) -> tuple[tuple[str, ...], ...]:
        """The words of each unit that begins with this word and has more."""
        return tuple(tuple(each.split()) for each in self._openings.get(first, ()))


def squeezed(spelling: str) -> str:
    return normal(spelling).replace(" ", "")
