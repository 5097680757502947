"""Episodes as the classes and instances of a probabilistic relational model.

Each frame is a class that extends those it inherits from. Each role is an attribute whose value is the kind
of its filler, with a table learned from the annotations; a role that a child renames copies the child's.
Each episode is the one instance of a subclass, which adds references to the episodes that it depends on: a
bound role copies theirs, and `occurs` depends on its source's. A filler that the sentence names is the value
`the_ROLE`, after its role there.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cprm.language.framenet import FrameNet
from cprm.language.scenarios.episodes import Amendments, Episode, inherited_roles
from cprm.language.scenarios.nets import fresh, identifier
from cprm.language.scenarios.statistics import KINDS, Statistics
from cprm.relational.classes import Slot
from cprm.relational.drafts import Declared, Draft, resolve
from cprm.relational.population import Batch, Population
from cprm.relational.scope import Scope
from cprm.relational.tables import BOOLEAN, Type

OCCURS = "occurs"


def named(role: str) -> str:
    """The value that stands for the filler which the sentence gives this role."""
    return f"the_{identifier(role)}"


class Blueprint:
    """`classes` and `population` make the model; `names` and `roles` say what is where in it."""

    def __init__(
        self, episodes: Sequence[Episode], framenet: FrameNet, statistics: Statistics, amendments: Amendments
    ) -> None:
        self._framenet, self._statistics, self._amendments = framenet, statistics, amendments
        taken: set[str] = set()
        self.names = {each: fresh(identifier(each.frame), taken) for each in episodes}
        self.roles = self._wanted_roles(episodes)
        self._told = self.roles[episodes[0].frame]
        self._filler = Type((*KINDS, *map(named, self._told)), "filler")
        drafts = [self._frame_class(frame) for frame in self.roles]
        self.population = Population()
        numbers = {}
        for episode, name in self.names.items():
            drafts.append(draft := self._episode_class(episode))
            numbers[name] = self.population.add(Batch(draft.name, 1, [name], lambda _: None))
            for slot in draft.slots:
                self.population.refer(numbers[name], slot, numbers[slot.removeprefix("of_")], None)
        self.classes = resolve(drafts, {"filler": self._filler})

    def _wanted_roles(self, episodes: Sequence[Episode]) -> dict[str, list[str]]:
        """For each frame, its core roles and those that bindings use."""
        frames = dict.fromkeys(name for each in episodes for name in self._framenet.lineage(each.frame))
        bound = {(each.frame, role) for each in episodes for role in each.bindings}
        bound |= {(source.frame, role) for each in episodes for source, role in each.bindings.values()}
        return {
            frame: [
                name
                for name, role in self._framenet[frame].roles.items()
                if role.core or (frame, name) in bound
            ]
            for frame in frames
        }

    def _frame_class(self, frame: str) -> Draft:
        draft = Draft(identifier(frame), tuple(map(identifier, self._framenet.parents(frame))))
        for role in self.roles[frame]:
            shares = np.append(self._statistics.kinds(frame, role), np.zeros(len(self._told)))
            self._declare(draft, role, (), shares)
        for ancestor, renamed in inherited_roles(frame, self._framenet, self._amendments).items():
            for role in self.roles[ancestor]:
                if renamed.get(role) in self.roles[frame] and identifier(role) not in draft.attributes:
                    self._declare(draft, role, (identifier(renamed[role]),), self._copy)
        return draft

    def _episode_class(self, episode: Episode) -> Draft:
        draft = Draft(f"{self.names[episode]}_instance", (identifier(episode.frame),))
        if episode.source is None:
            draft.add(
                Declared(OCCURS, BOOLEAN, partial(Scope.table, parents=(), values=np.array([0.0, 1.0])))
            )
            for position, role in enumerate(self._told):
                share = self._statistics.expressed(episode.frame, role)
                unnamed = (1 - share) * self._statistics.kinds(episode.frame, role)
                self._declare(draft, role, (), np.append(unnamed, share * np.eye(len(self._told))[position]))
            return draft
        for source in dict.fromkeys([episode.source, *(each for each, _ in episode.bindings.values())]):
            draft.add(Slot(f"of_{self.names[source]}", f"{self.names[source]}_instance"))
        follows = np.array([[1, 0], [1 - episode.probability, episode.probability]])
        parents = (f"of_{self.names[episode.source]}.{OCCURS}",)
        draft.add(Declared(OCCURS, BOOLEAN, partial(Scope.table, parents=parents, values=follows)))
        for role, (source, theirs) in episode.bindings.items():
            self._declare(draft, role, (f"of_{self.names[source]}.{identifier(theirs)}",), self._copy)
        return draft

    @property
    def _copy(self) -> NDArray[np.float64]:
        return np.eye(len(self._filler.values))

    def _declare(self, draft: Draft, role: str, parents: tuple[str, ...], table: NDArray[np.float64]) -> None:
        draft.add(
            Declared(identifier(role), self._filler, partial(Scope.table, parents=parents, values=table))
        )
