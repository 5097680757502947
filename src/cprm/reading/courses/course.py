"""One actor's course: a coordinated model of its attributes and of the schemas that concern it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from cprm.coordinated.unrolled import Unrolled
from cprm.errors import unknown
from cprm.inference.graph import Floats
from cprm.inference.junction import Marginals
from cprm.reading.courses.metaphor import Projection
from cprm.relational.classes import Class

OUTLOOK = "outlook"
Facts = Sequence[tuple[str, Mapping[str, float]]]
"""Likelihoods of the values of some attributes."""


class Step(NamedTuple):
    """An event's place in a course. `start` is the distribution of its marking as told."""

    tick: int
    start: Floats
    projections: Sequence[Projection]
    facts: Facts = ()
    """What the way of telling it shows, whatever its marking."""
    forecast: bool = False

    @property
    def attributes(self) -> set[str]:
        return {name for each in self.projections for name in each.now} | {name for name, _ in self.facts}


class Verdict(NamedTuple):
    """The outlook in the last tick is what the text as a whole means. With probability `trust` it is what the
    schemas make it, and otherwise it follows `prior`. Word evidence gives it `likelihoods`."""

    trust: float
    prior: Floats
    likelihoods: Floats

    @property
    def table(self) -> Floats:
        return self.trust * np.eye(len(self.prior)) + (1 - self.trust) * self.prior


class Course:
    """Tick 0 is the background. A schema runs from its own tick into the next, so one follows the last.

    Classes do not read each other, so each is a model of its own, solved when it is first asked about.
    """

    def __init__(
        self,
        class_of: Mapping[str, Class],
        steps: Sequence[Step],
        background: Facts,
        verdict: Verdict | None = None,
    ) -> None:
        self.ticks = max((step.tick + 2 for step in steps), default=1)
        self._class_of, self._steps, self._background, self._verdict = class_of, steps, background, verdict
        self._strands: dict[Class, _Strand] = {}
        self._unjudged: Course | None = None

    def retold(self, steps: Sequence[Step]) -> "Course":
        return Course(self._class_of, steps, self._background)

    def judged(self, verdict: Verdict) -> "Course":
        course = Course(self._class_of, self._steps, self._background, verdict)
        course._strands = {of: each for of, each in self._strands.items() if OUTLOOK not in of.attributes}
        course._unjudged = self
        return course

    def prior(self) -> Floats:
        """The last tick's outlook if nothing were known. It hardly changes after the first few."""
        ticks = min(self.ticks, 3)
        return _untouched(self._class_of[OUTLOOK], ticks).posterior(OUTLOOK, ticks - 1)

    def usual(self, attribute: str) -> str:
        """An attribute's likeliest value before anything is known."""
        of = self._class_of[attribute]
        return of.attributes[attribute].values[int(_untouched(of, 1).posterior(attribute, 0).argmax())]

    def belief(self, attribute: str, tick: int) -> dict[str, float]:
        """P(the attribute's value at a tick | the whole text)."""
        if (of := self._class_of.get(attribute)) is None:
            raise unknown("attribute", attribute, self._class_of)
        if self._verdict and self._unjudged and (attribute, tick) == (OUTLOOK, self.ticks - 1):
            # The verdict is a leaf, so the one question that is asked most needs no second solution.
            posterior = self._unjudged._strand(of).posterior(attribute, tick) @ self._verdict.table
            posterior *= self._verdict.likelihoods
            posterior /= posterior.sum()
        else:
            posterior = self._strand(of).posterior(attribute, tick)
        return dict(zip(of.attributes[attribute].values, posterior.tolist(), strict=True))

    def beliefs(self, tick: int) -> dict[str, dict[str, float]]:
        found = {name: each.copy() for strand in self._all for name, each in strand.beliefs[tick].items()}
        return found | {OUTLOOK: self.belief(OUTLOOK, tick)}

    def marking(self, step: int) -> Floats:
        """The posterior of a step's marking as told."""
        strand = self._strand(self._steps[step].projections[0].of)
        return strand.marginals[strand.told[step]]

    def trajectory(self) -> list[dict[str, str]]:
        """The most probable values of all attributes together, tick by tick."""
        return [
            {name: value for strand in self._all for name, value in strand.likeliest[tick].items()}
            for tick in range(self.ticks)
        ]

    @cached_property
    def _all(self) -> list["_Strand"]:
        return [self._strand(of) for of in dict.fromkeys(self._class_of.values())]

    def _strand(self, of: Class) -> "_Strand":
        if of not in self._strands:
            timed = ((0, self._background), *((step.tick, step.facts) for step in self._steps))
            facts = [(tick, *fact) for tick, known in timed for fact in known if fact[0] in of.attributes]
            verdict = self._verdict if OUTLOOK in of.attributes else None
            if facts or verdict or any(each.of is of for step in self._steps for each in step.projections):
                self._strands[of] = _Strand(of, self.ticks, self._steps, facts, verdict)
            else:
                self._strands[of] = _untouched(of, self.ticks)
        return self._strands[of]


class _Strand:
    """The part of a course that concerns one class."""

    def __init__(
        self,
        of: Class,
        ticks: int,
        steps: Sequence[Step] = (),
        facts: Sequence[tuple[int, str, Mapping[str, float]]] = (),
        verdict: Verdict | None = None,
    ) -> None:
        self._of, self._model = of, Unrolled()
        self._instance = self._model.instance(of, ticks)
        for tick, attribute, likelihoods in facts:
            weights = [likelihoods.get(each, 1.0) for each in of.attributes[attribute].values]
            self._model.weigh([self._instance[tick][attribute]], np.array(weights))
        self.told = {
            number: self._add(step, each)
            for number, step in enumerate(steps)
            for each in step.projections
            if each.of is of
        }
        """For each step that speaks of the class, the variable of its marking."""
        if verdict:
            last = self._instance[-1]
            last[OUTLOOK] = self._model.marking(verdict.table, [last[OUTLOOK]])
            self._model.weigh([last[OUTLOOK]], verdict.likelihoods)

    @cached_property
    def marginals(self) -> Marginals:
        return self._model.smooth()

    def posterior(self, attribute: str, tick: int) -> Floats:
        return self.marginals[self._instance[tick][attribute]]

    @cached_property
    def beliefs(self) -> list[dict[str, dict[str, float]]]:
        attributes = self._of.attributes
        return [
            {
                name: dict(zip(attributes[name].values, self.marginals[each].tolist(), strict=True))
                for name, each in variables.items()
            }
            for variables in self._instance
        ]

    @cached_property
    def likeliest(self) -> list[dict[str, str]]:
        states, attributes = self._model.viterbi(), self._of.attributes
        return [
            {name: attributes[name].values[states[variable]] for name, variable in variables.items()}
            for variables in self._instance
        ]

    def _add(self, step: Step, projection: Projection) -> int:
        model = self._model
        before, now, after = self._instance[step.tick - 1 : step.tick + 2]
        told = model.marking(step.start)
        for variables, likelihoods in ((before, projection.before), (now, projection.now)):
            for attribute, likelihood in likelihoods.items():
                model.weigh([told, variables[attribute]], likelihood)
        later = model.marking(
            projection.step.values, [*(now[each] for each in projection.step.parents), told]
        )
        for attribute, likelihood in projection.after.items():
            model.weigh([told, later, after[attribute]], likelihood)
        model.weigh([told, later], 1 / projection.fit)
        return told


@lru_cache(maxsize=256)
def _untouched(of: Class, ticks: int) -> _Strand:
    return _Strand(of, ticks)
