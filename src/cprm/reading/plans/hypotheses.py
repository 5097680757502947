"""That someone has a plan, that an act is one of its steps, and that it serves another plan."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf, prod
from typing import NamedTuple

from cprm.language.referents import Referent
from cprm.reading.plans.accounts import Account, Binding
from cprm.reading.plans.acts import Act
from cprm.reading.plans.library import AGENT, PlanKind, Subplan
from cprm.reading.plans.questions import REFERENCE, SENSE, Assumption

_UNCALLED = 0.01
_LEAST = 0.1
"""In ranking options, the least that an assumption's prior counts for: other evidence may raise it."""


@dataclass(eq=False)
class Option:
    """That an act is a certain step of a hypothesis."""

    hypothesis: "Hypothesis"
    step: str | None
    """None for the whole plan."""
    account: Account
    bindings: tuple[Binding, ...]
    assumptions: tuple[Assumption, ...]
    weights: dict[PlanKind, float]
    helped: bool = False
    """Whether someone other than the plan's agent does it."""
    belief: float = 0.0
    """P(it | its plan is under way)."""

    def __post_init__(self) -> None:
        self.references = frozenset(each for each in self.assumptions if each.question.kind == REFERENCE)

    @property
    def weight(self) -> float:
        return max(self.weights.values())

    @property
    def promise(self) -> float:
        return self.weight * plausibility(self.assumptions)


class Mark(NamedTuple):
    """An act that is strong evidence of a step."""

    act: Act
    step: str | None


class Telling(NamedTuple):
    """An act that is believed to be a step, with its probability if the plan is under way."""

    act: Act
    option: Option
    probability: float


@dataclass(eq=False)
class Link:
    """That a plan is how a step of another is done."""

    parent: "Hypothesis"
    step: str
    subplan: Subplan
    weight: float
    belief: float = 0.0
    """P(it | the inner plan is under way)."""


@dataclass(eq=False)
class Hypothesis:
    """One variable: no plan, or one of `kinds`, all of one family."""

    family: PlanKind
    evoker: Act
    opening: str | None
    """The step that its evoker is."""
    latest: int
    """The number of the last act that is strong evidence of it."""
    kinds: dict[PlanKind, float] = field(default_factory=dict)
    """The odds of each, with the evidence of the acts that have left the network."""
    called: bool = False
    """Whether one of its own cues has called it up, and not just a usual step after its topic."""
    definite: dict[str, object] = field(default_factory=dict)
    """The identity of each single slot that its strongest evidence has filled."""
    proposed: dict[str, list[Referent]] = field(default_factory=dict)
    marks: list[Mark] = field(default_factory=list)
    left: int | None = None
    """The number of the act by which its agent went on from its place to another plan's."""
    since: int = 0
    until: float = inf
    """The numbers of the acts that can be its steps, if its agent has it more than once."""

    belief: dict[PlanKind, float] = field(default_factory=dict)
    """P(kind | the plan is under way)."""
    doubt: float = 1.0
    """P(no plan), kept in this form so that it does not round to nothing."""
    accepted: int | None = None
    """The number of the last act that had been read when it was accepted."""
    told: list[Telling] = field(default_factory=list)
    link: Link | None = None
    closed: bool = False
    error: float = 0.0
    """The most probability that accepting or rejecting any hypothesis gave up while this one was open."""

    @property
    def probability(self) -> float:
        return 1.0 - self.doubt

    def odds(self, kind: PlanKind) -> float:
        return self.kinds[kind] * (1.0 if self.called else _UNCALLED)

    @property
    def agent(self) -> object:
        return self.definite.get(AGENT)

    def widen(self, kind: PlanKind) -> None:
        """Let it range over a kind of plan too, with the best evidence that any has had."""
        gains = (odds / each.prior for each, odds in self.kinds.items())
        self.kinds.setdefault(kind, kind.prior * max(gains, default=1.0))

    def define(self, bindings: Iterable[Binding], plan: PlanKind) -> None:
        for slot, _, identity, _ in bindings:
            if identity is not None and not plan.slots[slot].many:
                self.definite.setdefault(slot, identity)

    def clashes(self, binding: Binding, plan: PlanKind) -> bool:
        if plan.slots[binding.slot].many or binding.identity is None:
            return False
        return self.definite.get(binding.slot, binding.identity) != binding.identity


def plausibility(assumptions: tuple[Assumption, ...]) -> float:
    """Roughly their prior. A sense costs nothing, since a cue's weight is that of its words."""
    return prod(max(_LEAST, each.prior) for each in assumptions if each.question.kind != SENSE)
