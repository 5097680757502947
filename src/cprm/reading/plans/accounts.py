"""The ways in which an act could be a step of a plan, each with its weight and with what it assumes.

A weight is a likelihood ratio: how much likelier the words are as that step than as nothing in particular.
"""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from cprm.language.referents import Referent
from cprm.language.words import Word
from cprm.reading.plans.acts import STRAY, Act, Phrasing
from cprm.reading.plans.asking import Asker
from cprm.reading.plans.cases import Filler
from cprm.reading.plans.library import (
    AGENT,
    ANY_VERB,
    OBJECT,
    SUBJECT,
    WHOLE_KIND,
    Cue,
    Element,
    PlanKind,
    Slot,
    Thing,
)
from cprm.reading.plans.markers import Fit, Markers
from cprm.reading.plans.questions import SENSE, Assumption

_VERB_ALONE, _WITH_NOUN, _AT_PLACE = 6.0, 60.0, 2.0
"""The weights of a cue that has no strength of its own, and the gain if a noun is the plan's place."""
_EXTRA = 5.0
"""The gain from a part that a pattern can do without."""
_PRONOUN, _GENERAL, _UNKNOWN, _OTHER_OBJECT = 0.5, 0.3, 0.1, 0.2
"""What is left of a match through a pronoun, a more general noun, an unknown word, or an object left out."""
_PASSED_OVER = 0.1
"""What is left of a match that leaves out a phrase that fits another plan's slot but not its own."""
_DENIED = 2.0
_GROUPS = frozenset({"we", "you", "they"})
_LIKELY = 0.1
"""The least prior of a pronoun's referent through which a plan can be called up."""
_FIRM = 0.4
"""The least fit of a noun through which it can be."""
_UNNAMED = 0.5
"""What is left of a match in a passive with no agent."""
_CHOICES = 4


class Binding(NamedTuple):
    slot: str
    referent: Referent
    identity: object
    """Equal for fillers that can be one and the same; None if it can be any."""
    supposed: bool
    """Whether it rests on one reading of a pronoun."""


class Account(NamedTuple):
    plan: PlanKind
    step: int
    """Its position among the plan's steps; -1 for the whole plan."""
    cue: Cue
    weight: float
    evokes: bool
    typical: bool
    """Whether it is a usual step with one of its nouns, which says little until the plan is under way."""
    bindings: tuple[Binding, ...]
    assumptions: tuple[Assumption, ...]

    @property
    def step_name(self) -> str | None:
        return self.plan.steps[self.step].name if self.step >= 0 else None


class _Choice(NamedTuple):
    """One way to match an element."""

    degree: float
    element: Element | None = None
    """None if it is left out."""
    word: Word | None = None
    binding: Binding | None = None
    assumptions: tuple[Assumption, ...] = ()
    telling: bool = False
    """Whether it found a thing of the kind, other than just a person."""
    firm: bool = True
    """Whether it is good enough to call up a plan."""


_LEFT_OUT = _Choice(1.0)


class Matcher:
    def __init__(self, markers: Markers, asker: Asker) -> None:
        self._markers, self._asker = markers, asker
        self._agent = Element(frozenset({SUBJECT}), AGENT)

    def accounts(self, act: Act, plan: PlanKind) -> list[Account]:
        found: list[Account] = []
        for phrasing in act.phrasings:
            tried: set[int] = set()
            for verb, degree in sorted(phrasing.verbs.items(), key=lambda each: -each[1]):
                for step, cue, awaited, general in plan.by_verb.get(verb, ()):
                    marked = not awaited or awaited in act.things
                    marked = marked or (general is not None and (act.puzzling or general in act.things))
                    if marked and id(cue) not in tried:
                        tried.add(id(cue))
                        found += self._matches(act, phrasing, plan, step, cue, degree)
        return found

    def _matches(
        self, act: Act, phrasing: Phrasing, plan: PlanKind, step: int, cue: Cue, degree: float
    ) -> Iterator[Account]:
        pattern, options = cue.pattern, []
        for element in pattern.parts:
            if not (choices := self._choices(act, phrasing, plan, element)):
                return
            options.append(choices)
        if pattern.subject is None:
            options.append(self._agents(act, phrasing, plan))
        if (
            plan.place
            and phrasing.marks(plan.place)
            and all(e.slot != plan.place.slot for e in pattern.elements)
        ):
            options.append([each for each in self._choices(act, phrasing, plan, plan.place) if each.firm])
        degree *= STRAY if phrasing.strays(pattern) else 1.0
        objects = [
            each.word
            for each in phrasing.cases.get(OBJECT, ())
            if each.word.is_noun and each.word.label not in ("TIME", "DATE")
        ]
        for picks in product(*options):
            chosen = [each for each in picks if each.element]
            if _coherent(chosen):
                unexplained = objects and all(each.word not in objects for each in chosen)
                share = degree * (_OTHER_OBJECT if unexplained else 1.0) * prod(c.degree for c in picks)
                yield self._account(act, plan, step, cue, chosen, share)

    def _account(
        self, act: Act, plan: PlanKind, step: int, cue: Cue, chosen: list[_Choice], share: float
    ) -> Account:
        telling = [each for each in chosen if each.telling]
        placed = any(each.element is plan.place for each in telling) and ANY_VERB not in cue.pattern.verbs
        if cue.strength:
            extras = [each for each in telling if each.element and not each.element.needs_filler]
            weight = cue.strength * _EXTRA ** len(extras)
        else:
            weight = _WITH_NOUN * len(telling) if telling else _VERB_ALONE
            weight *= _AT_PLACE if placed else 1.0
        bindings = tuple(each.binding for each in chosen if each.binding)
        firm = all(each.firm for each in chosen) and (plan is plan.family or _is_own(plan, cue, bindings))
        return Account(
            plan,
            step,
            cue,
            min(weight * share, _DENIED) if act.denied else weight * share,
            bool(cue.strength or placed) and firm and not act.denied,
            bool(telling) and not (cue.strength or placed or act.denied),
            bindings,
            tuple(one for each in chosen for one in each.assumptions),
        )

    def _agents(self, act: Act, phrasing: Phrasing, plan: PlanKind) -> list[_Choice]:
        """With no subject, anyone may be the agent; or, in a passive, no one."""
        if SUBJECT not in phrasing.cases:
            return [_Choice(_UNNAMED) if act.verb.child("auxpass") else _LEFT_OUT]
        choices = self._choices(act, phrasing, plan, self._agent)
        return [each for each in choices if each.firm or each.assumptions]

    def _choices(self, act: Act, phrasing: Phrasing, plan: PlanKind, element: Element) -> list[_Choice]:
        if element.needs_marker and not phrasing.marks(element):
            return []
        thing = plan.kind_of(element)
        if thing is None:
            return [_LEFT_OUT]
        fillers = phrasing.fillers(element)
        choices = [each for filler in fillers for each in self._filled(act, plan, element, thing, filler)]
        choices.sort(key=lambda each: -each.degree)
        if choices and all(each.question.kind == SENSE for each in choices[0].assumptions):
            return choices[:1]
        nouns = [self._asker.meanings(each.word)[0].noun for each in fillers if each.word.is_noun]
        # "Got off the horse" is no way to say `get off [bus]`.
        if element.needs_filler or (element.needs_marker and nouns and not choices):
            return choices[:_CHOICES]
        slot = plan.slots.get(element.slot or "")
        rivals = self._markers.places if element is plan.place else {slot.general} if slot else set()
        other = not choices and any(not rivals.isdisjoint(each.fits) for each in nouns)
        return [*choices[:_CHOICES], _Choice(_PASSED_OVER) if other else _LEFT_OUT]

    def _filled(
        self, act: Act, plan: PlanKind, element: Element, thing: Thing, filler: Filler
    ) -> Iterator[_Choice]:
        word, slot = filler.word, plan.slots.get(element.slot or "")
        pronoun = word.tag.startswith("PRP")
        for meaning in self._asker.meanings(word):
            fit, general = meaning.noun.fits.get(thing), meaning.noun.fits.get(slot.general) if slot else None
            telling = not fit or fit.telling
            if fit:
                degree = fit.degree * (_PRONOUN if pronoun and telling else 1.0)
            elif general and general.identity == WHOLE_KIND and general.telling and not element.thing:
                degree = _GENERAL
            elif slot and not thing.takes_people and meaning.is_unknown(word):
                degree = _UNKNOWN
            else:
                continue
            assumptions = [meaning.assumption]
            if fit and telling and not pronoun:
                assumptions.append(self._asker.sense(word, meaning.noun, thing))
            if filler.preposition:
                assumptions.append(self._asker.attachment(filler.preposition, word, act.verb, thing))
            binding = None
            if slot and element.slot and (referent := meaning.referent):
                identity = _identity(referent, slot, general or fit)
                binding = Binding(element.slot, referent, identity, meaning.assumption is not None)
            likely = not (telling and meaning.assumption and meaning.assumption.prior < _LIKELY)
            firm = fit is not None and fit.degree >= _FIRM and likely
            if not element.needs_filler:  # However poorly it fits, it is better explained than left out.
                degree, firm = max(degree, 1.25 / _EXTRA), firm or element is not plan.place
            yield _Choice(degree, element, word, binding, tuple(filter(None, assumptions)), telling, firm)


def _identity(referent: Referent, slot: Slot, fit: Fit | None) -> object:
    if slot.general.takes_people:
        return None if referent.name.lower() in _GROUPS else referent
    return fit.identity or None if fit else None


def _coherent(chosen: list[_Choice]) -> bool:
    """No word or referent has two parts, and no question two answers."""
    words = {each.word for each in chosen}
    referents = [each.binding.referent for each in chosen if each.binding]
    questions = [one.question for each in chosen for one in each.assumptions]
    distinct = len(set(referents)) == len(referents) and len(set(questions)) == len(questions)
    return len(words) == len(chosen) and distinct


def _is_own(plan: PlanKind, cue: Cue, bindings: tuple[Binding, ...]) -> bool:
    """Whether a match speaks for a narrower plan, and not just for the one that it extends."""
    above = plan.parent
    assert above
    if not any(cue is each.cue for each in above.by_verb.get(next(iter(cue.pattern.verbs)), ())):
        return True
    slots = ((plan.slots[each.slot], above.slots.get(each.slot)) for each in bindings)
    return any(not own.many and (not theirs or own.thing is not theirs.thing) for own, theirs in slots)
