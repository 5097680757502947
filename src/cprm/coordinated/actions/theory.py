"""An action theory, and the questions that it answers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cprm.coordinated.actions import syntax
from cprm.coordinated.actions.domain import Domain
from cprm.coordinated.actions.formulas import Formula, union
from cprm.coordinated.actions.laws import Description, Proposition
from cprm.coordinated.actions.question import Question
from cprm.coordinated.actions.results import BestCourse, Entailment, Projection, Summary
from cprm.coordinated.actions.views import REMEDY
from cprm.errors import Error
from cprm.inference.refusals import TooLargeError

if TYPE_CHECKING:
    from cprm.coordinated.model import CoordinatedModel

Texts = Iterable[str] | str


class ActionTheory:
    """Actions are a list of names, or one text such as `"load, shoot"`.

    `given` is further evidence: value propositions such as `"initially loaded"` or `"alive after shoot"`.
    """

    def __init__(self, description: Description) -> None:
        self.description = description
        self._domain = Domain(description)
        if self._domain.propositions:
            with self._asking(()):  # Which refuses those that cannot hold together.
                pass

    @property
    def fluents(self) -> dict[str, tuple[str, ...]]:
        """The values of each."""
        return dict(self._domain.vocabulary.states)

    @property
    def actions(self) -> tuple[str, ...]:
        return self.description.actions

    def project(self, actions: Texts = (), given: Texts = ()) -> Projection:
        """The posterior of each fluent after the actions."""
        with self._asking(given) as question:
            return question.project(self.plan(actions))

    def most_probable(self, actions: Texts = (), given: Texts = ()) -> BestCourse:
        """The most probable sequence of states along the actions."""
        with self._asking(given, explicit=True) as question:
            return question.most_probable(self.plan(actions))

    def entails(self, proposition: str, after: Texts = (), given: Texts = ()) -> Entailment:
        """Whether `"C after A"` holds in every model. The actions may also be given apart, as `after`."""
        claim, formula = self._proposition(proposition)
        if actions := self.plan(after):
            if claim.formula != proposition.strip():
                raise Error(f"{proposition!r} already says when it holds", "Give the actions only once.")
            claim = claim._replace(actions=actions)
        with self._asking(given) as question:
            return question.entails(claim, formula)

    @cached_property
    def model(self) -> "CoordinatedModel":
        """The theory's laws and `initially` statements as a net that reads the attribute `action`."""
        from cprm.coordinated.actions.net import coordinated

        return coordinated(self.description.name, self._domain)

    def observations(self, actions: Texts) -> list[dict[str, Any]]:
        """The rows that tell `model` that these actions were done. Tick k is the state after k of them."""
        from cprm.coordinated.actions.net import ACTION, BLOCKED

        return [*({ACTION: name, BLOCKED: 0} for name in self.plan(actions)), {BLOCKED: 0}]

    def summary(self) -> Summary:
        domain, (name, fluents, actions, laws, ramification) = self._domain, self.description
        owners = domain.vocabulary.owners
        dependent = sum(len(group.parents) for group in domain.groups)
        largest = max(len(list(owners(group.mask))) for group in domain.groups)
        possible = union(state for states in domain.starts for state in states)
        uncertain = sum((possible & each).bit_count() > 1 for each in owners(possible))
        return Summary(
            name, len(fluents), dependent, len(actions), len(laws), ramification, largest, uncertain
        )

    def __repr__(self) -> str:
        name, fluents, actions, *_ = self.description
        return f"<ActionTheory {name}: {len(fluents)} fluents, {len(actions)} actions>"

    def plan(self, actions: Texts) -> tuple[str, ...]:
        """The names in a list or a text of actions, checked."""
        if isinstance(actions, str):
            actions = [actions] if actions in self._domain.actions else syntax.names(actions)
        if not isinstance(actions, Iterable):
            raise Error(f"the actions cannot be {actions!r}", 'List them, like ["load", "shoot"].')
        listed = tuple(actions)
        for name in listed:
            self._domain.action(name)
        return listed

    def _proposition(self, text: str) -> tuple[Proposition, Formula]:
        if not isinstance(text, str):
            raise Error(
                f"a value proposition cannot be {text!r}", 'Write it like "not alive after load, shoot".'
            )
        formula, actions = syntax.proposition(text)
        return Proposition(formula, self.plan(actions)), self._domain.vocabulary.formula(
            syntax.parse(formula)
        )

    def _evidence(self, text: str) -> tuple[Proposition, Formula]:
        law, formula = self._proposition(text)
        if law.formula == text.strip():
            raise Error(
                f"the evidence {text!r} does not say when it holds",
                f"Write `initially {text}` or `{text} after ACTIONS`.",
            )
        return law, formula

    @contextmanager
    def _asking(self, given: Texts, *, explicit: bool = False) -> Iterator[Question]:
        texts: Iterable[Any] = (
            [given] if isinstance(given, str | dict) or not isinstance(given, Iterable) else given
        )
        try:
            yield Question(self._domain, list(map(self._evidence, texts)), explicit=explicit)
        except TooLargeError as error:
            error.remedy = REMEDY
            raise
