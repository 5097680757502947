"""An action theory as it is written. Formulas are text, and each law prints as its own statement."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from cprm.coordinated.actions.syntax import KEYWORDS, OPENING
from cprm.errors import Location
from cprm.logic.expressions import quote
from cprm.prose import some
from cprm.relational.tables import BOOLEAN

RAMIFICATIONS = ("minimal", "forward")


class Prior(NamedTuple):
    row: tuple[float, ...]
    condition: str = ""
    where: Location | None = None


class Fluent(NamedTuple):
    name: str
    values: tuple[str, ...] = BOOLEAN.values
    priors: tuple[Prior, ...] = ()
    """The first whose condition holds applies. With none, the values are equally likely."""
    where: Location | None = None


class Effect(NamedTuple):
    action: str
    outcomes: tuple[tuple[str, float], ...]
    """Formulas with their probabilities. What is left of 1 is no effect."""
    condition: str = ""
    where: Location | None = None

    def __str__(self) -> str:
        if len(self.outcomes) > 1:
            return f"{spelled(self.action)} causes one of{proviso(self.condition)}"
        formula, probability = self.outcomes[0]
        chance = f" with probability {probability!r}" * (probability != 1)
        return f"{spelled(self.action)} causes {formula}{proviso(self.condition)}{chance}"


class Release(NamedTuple):
    action: str
    fluents: tuple[str, ...]
    condition: str = ""
    where: Location | None = None

    def __str__(self) -> str:
        return f"{spelled(self.action)} possibly_changes {listed(self.fluents)}{proviso(self.condition)}"


class Precondition(NamedTuple):
    """The action is possible only where the truth of the condition is `wanted`."""

    action: str
    condition: str
    wanted: bool
    where: Location | None = None

    def __str__(self) -> str:
        if self.wanted:
            return f"{spelled(self.action)} requires {self.condition}"
        return f"impossible {spelled(self.action)}{proviso(self.condition)}"


class Constraint(NamedTuple):
    formula: str
    condition: str = ""
    where: Location | None = None

    def __str__(self) -> str:
        return f"always {self.formula}{proviso(self.condition)}"


class Dependency(NamedTuple):
    fluent: str
    on: tuple[str, ...]
    condition: str = ""
    where: Location | None = None

    def __str__(self) -> str:
        return f"{spelled(self.fluent)} depends_on {listed(self.on)}{proviso(self.condition)}"


class Proposition(NamedTuple):
    """A value proposition: the actions can be done, and the formula holds after them."""

    formula: str
    actions: tuple[str, ...] = ()
    where: Location | None = None

    def __str__(self) -> str:
        if not self.actions:
            return f"initially {self.formula}"
        misleading = re.split(r"\W", self.formula)[0].lower() in OPENING
        return f"{f'({self.formula})' if misleading else self.formula} after {listed(self.actions)}"


Law = Effect | Release | Precondition | Constraint | Dependency | Proposition


class Description(NamedTuple):
    name: str
    fluents: tuple[Fluent, ...]
    actions: tuple[str, ...]
    laws: tuple[Law, ...]
    ramification: str = RAMIFICATIONS[0]


def spelled(name: str) -> str:
    """A name as a statement holds it: in quotes unless it is a plain word and no keyword."""
    return json.dumps(name, ensure_ascii=False) if name.lower() in KEYWORDS else quote(name)


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(spelled, names))


def proviso(condition: str) -> str:
    return f" if {condition}" if condition else ""


def cited(laws: Iterable[Law]) -> str:
    """Some laws for a message, each with its line."""
    texts = [
        f"`{str(law)[:120]}`" + (f" (line {law.where.line})" if law.where and law.where.line else "")
        for law in laws
    ]
    return some(texts, 6, " and ")
