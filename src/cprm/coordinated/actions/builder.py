"""Action theories from Python. Each method is one statement of the language, and formulas are text."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Self

from cprm.coordinated.actions import syntax
from cprm.coordinated.actions.laws import (
    RAMIFICATIONS,
    Constraint,
    Dependency,
    Description,
    Effect,
    Fluent,
    Law,
    Precondition,
    Prior,
    Proposition,
    Release,
)
from cprm.coordinated.actions.theory import ActionTheory, Texts
from cprm.errors import Error, Location, unknown
from cprm.relational.tables import BOOLEAN
from cprm.sheets.cells import true_position

_ROUNDING = 1e-3


class ActionTheoryBuilder:
    """Statements come in any order, except that a prior follows its fluent. `build` checks their names."""

    def __init__(self, name: str = "theory") -> None:
        self.where: Location | None = None
        """Where the next statement was written, for its errors."""
        self._name, self._ramification = name, RAMIFICATIONS[0]
        self._fluents: dict[str, Fluent] = {}
        self._actions: dict[str, None] = {}
        self._laws: list[Law] = []

    def fluent(self, *names: str, values: Iterable[object] = BOOLEAN.values) -> Self:
        listed = tuple(map(str, _names(values) if isinstance(values, str) else values))
        for name in names:
            if not 0 < len(set(listed)) == len(listed):
                raise Error(f"{name} needs values that differ", "List each once.")
            self._fluents[name] = Fluent(self._fresh(name), listed, (), self.where)
        return self

    def action(self, *names: str) -> Self:
        for name in names:
            self._actions[self._fresh(name)] = None
        return self

    def prior(self, fluent: str, probabilities: float | Mapping[str, float], when: str = "") -> Self:
        """P(true), or the probability of each value. Only a dependent fluent's may have a condition."""
        if fluent not in self._fluents:
            raise unknown("fluent", fluent, self._fluents)
        _, values, priors, _ = old = self._fluents[fluent]
        if not isinstance(probabilities, Mapping):
            if (true := true_position(values)) is None:
                raise Error(f"{fluent} is not true or false", "Give a probability for each of its values.")
            probabilities = {values[true]: probabilities, values[1 - true]: 1 - _probability(probabilities)}
        shares = {str(value): _probability(share) for value, share in probabilities.items()}
        for value in shares.keys() - values:
            raise unknown(f"value of {fluent},", value, values)
        if not all(shares.get(value) for value in values) or abs(sum(shares.values()) - 1) > _ROUNDING:
            raise Error(
                f"the prior of {fluent} must give every value some probability, and sum to 1",
                "Rule a value out with `initially` or `always`.",
            )
        if priors and not priors[-1].condition:
            raise Error(f"an earlier prior of {fluent} always applies", "Put the one with no condition last.")
        row = tuple(shares[value] / sum(shares.values()) for value in values)
        self._fluents[fluent] = old._replace(priors=(*priors, Prior(row, _condition(when), self.where)))
        return self

    def causes(
        self,
        action: str,
        effect: str | Sequence[str] | Mapping[str, float],
        when: str = "",
        probability: float = 1.0,
    ) -> Self:
        """Of a list of effects, or a mapping from effects to probabilities, at most one comes about."""
        if isinstance(effect, Mapping):
            pairs = list(effect.items())
        else:
            texts: list[Any] = list(effect) if isinstance(effect, list | tuple) else [effect]
            pairs = [(text, 1 / len(texts)) for text in texts]
        outcomes = [
            (_formula(text), _probability(share) * _probability(probability)) for text, share in pairs
        ]
        total = sum(share for _, share in outcomes)
        if not outcomes or total > 1 + 1e-9:
            raise Error(
                f"the outcomes of {action} sum to {total:g}", "Give one or more, that sum to 1 or less."
            )
        return self._add(Effect(action, tuple(outcomes), _condition(when), self.where))

    def possibly_changes(self, action: str, fluents: Texts, when: str = "") -> Self:
        return self._add(Release(action, _names(fluents), _condition(when), self.where))

    def requires(self, action: str, condition: str) -> Self:
        return self._add(Precondition(action, _formula(condition), True, self.where))

    def impossible(self, action: str, when: str = "") -> Self:
        return self._add(Precondition(action, _condition(when), False, self.where))

    def always(self, formula: str, when: str = "") -> Self:
        return self._add(Constraint(_formula(formula), _condition(when), self.where))

    def depends_on(self, fluent: str, on: Texts, when: str = "") -> Self:
        return self._add(Dependency(fluent, _names(on), _condition(when), self.where))

    def initially(self, formula: str) -> Self:
        return self._add(Proposition(_formula(formula), (), self.where))

    def after(self, formula: str, actions: Texts) -> Self:
        return self._add(Proposition(_formula(formula), _names(actions), self.where))

    def ramification(self, kind: str) -> Self:
        if kind not in RAMIFICATIONS:
            raise unknown("ramification", kind, RAMIFICATIONS)
        self._ramification = kind
        return self

    def build(self) -> ActionTheory:
        if not self._fluents or not self._actions:
            raise Error(
                "a theory needs a fluent and an action", "Declare them: `fluent NAMES`, `action NAMES`."
            )
        fluents, actions = tuple(self._fluents.values()), tuple(self._actions)
        return ActionTheory(Description(self._name, fluents, actions, tuple(self._laws), self._ramification))

    def _add(self, law: Law) -> Self:
        self._laws.append(law)
        return self

    def _fresh(self, name: str) -> str:
        if not isinstance(name, str) or not name:
            raise Error(f"a name cannot be {name!r}", "Give each name as a text of its own.")
        if name in self._fluents or name in self._actions:
            raise Error(f"{name} is declared twice", "Rename or remove one.")
        return name


def _names(names: Texts) -> tuple[str, ...]:
    found = syntax.names(names) if isinstance(names, str) else names
    if not isinstance(found, Iterable) or not (listed := tuple(found)):
        raise Error("a list of names is missing", "Give one or more.")
    return listed


def _formula(text: object) -> str:
    """On one line, so that it can be saved."""
    if not isinstance(text, str) or not text.strip():
        raise Error("a formula is missing", 'Write one as text, like "loaded and not alive".')
    return " ".join(line.strip() for line in text.strip().splitlines())


def _condition(text: str) -> str:
    return "" if text == "" else _formula(text)


def _probability(number: object) -> float:
    if not isinstance(number, float | Real) or not 0 <= float(number) <= 1:
        raise Error(f"{number!r} is not a probability", "Give a number from 0 to 1.")
    return float(number)
