"""Whether what one proposition says includes all that another does."""

from cprm.reading.questions.meanings import Meanings
from cprm.reading.questions.propositions import (
    ADJECTIVE,
    ANYTHING,
    BE,
    MANNER,
    NOUN,
    SOMEONE,
    Proposition,
    Thing,
)
from cprm.reading.verbs import OBJECT, SUBJECT

ANY = "*"
"""As a predicate, whatever was done."""
_POSSESSIVES = frozenset({"i", "we", "you", "he", "she", "it", "they"})
_PARTNERS = frozenset({OBJECT, "with", "against", "to", "on", "about"})
_NARROWER = {"to": ("into", "onto"), "in": ("into",), "on": ("onto",)}
_LIKELY = 0.3
_ANYONE = frozenset({SOMEONE, ANYTHING, "one"})


class Covering:
    """`specific` covers `general` if it cannot be true without it: "ran home fast" covers "moved"."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings, self._verbs = meanings, meanings.verbs

    def covers(self, specific: Proposition, general: Proposition, *, loosely: bool = True) -> bool:
        """If not `loosely`, the verbs must be the same."""
        if not self.predicate(specific, general, loosely=loosely):
            return False
        if self._is_caused(specific) and general.filler(SUBJECT) and not general.filler(OBJECT):
            return False
        if specific.predicate == BE and self._is_quasi(specific.filler(OBJECT), general.filler(OBJECT)):
            return False  # To be the former chairman is not to be the chairman.
        if specific.predicate != general.predicate and len(specific.roles) == len(general.roles) == 2:
            # Two verbs may mark the same partner differently: "phoned her", "spoke to her".
            (role, partner), wanted = specific.roles[1], general.roles[1][0]
            if {role, wanted} <= _PARTNERS:
                specific = specific._replace(roles=(specific.roles[0], (wanted, partner)))
        return self.roles(specific, general)

    def _is_caused(self, told: Proposition) -> bool:
        """Whether its object undergoes it, so that the verb cannot be said of its subject alone."""
        classes, patient = self._verbs.classes, told.filler(OBJECT)
        if patient is None or patient.kind != NOUN or patient.head in classes["route"] | classes["goal"]:
            return False
        return told.predicate in classes["causative"] or told.predicate in classes["changing"]

    def predicate(self, specific: Proposition, general: Proposition, *, loosely: bool = True) -> bool:
        own, wanted = specific.predicate, general.predicate
        if wanted in (own, ANY):
            return True
        verb, _, particle = own.partition(" ")
        if particle and verb == wanted:
            plain = verb not in self._verbs.classes["light"] or particle in ("back", "away")
            return plain and (own, "") not in self._verbs.idioms
        vague = not {own, wanted}.isdisjoint(self._verbs.classes["vague"])
        # "Lost a key" and "lost" are different verbs to WordNet, which does not say which is meant.
        alike = specific.filler(OBJECT) is None or len(general.roles) > 1
        return loosely and alike and not vague and self._meanings.implies(own, wanted, "v")

    def roles(self, specific: Proposition, general: Proposition, *, told_general: bool = False) -> bool:
        """With `told_general`, it is the general one that the text tells, and the other that is asked."""
        particle = specific.predicate.partition(" ")[2]
        for role, wanted in general.roles:
            if role == SUBJECT and wanted.head in _ANYONE and specific.filler(SUBJECT) is None:
                continue  # "It was stolen" says that someone stole it.
            names = self.like(role)
            if role in (MANNER, OBJECT) and (role == MANNER or wanted.head == "home"):
                names |= {MANNER, "on", "in", "at", "to", "during", OBJECT}
            fillers = (thing for name, thing in specific.roles if name in names)
            fits = self._denied_thing if told_general else self.thing
            if not (role == MANNER and wanted.head == particle) and not any(
                fits(one, wanted) for one in fillers
            ):
                return False
        return True

    def like(self, role: str) -> set[str]:
        """The roles that will do for one."""
        return {role, *self._verbs.alike.get(role, ()), *_NARROWER.get(role, ())}

    def is_a(self, thing: Thing, kinds: tuple[str, ...], *, unknown: bool = True) -> bool:
        """Whether it may well be of one of these WordNet senses; `unknown` for a name or a pronoun."""
        wordnet = self._meanings.wordnet
        nouns = [each for each in thing.common if wordnet.counts(each, "n")]
        fits = (sum(wordnet.fit(noun, kind) for kind in kinds) > _LIKELY for noun in nouns)
        return any(fits) if nouns else unknown

    def thing(self, told: Thing, asked: Thing) -> bool:
        if told.clause and asked.clause:
            return told.clause.negated == asked.clause.negated and self.covers(told.clause, asked.clause)
        if asked.head == ANYTHING:
            return told.kind != ADJECTIVE
        if not self._names(told, asked):
            return False
        # "A toy gun" is no gun, though "the gun" may mean it; and half of the cake is not the cake.
        if (told.part and not asked.part) if asked.definite else self._is_quasi(told, asked):
            return False
        words = told.qualifiers | told.heads
        unowned = told.qualifiers.isdisjoint(_POSSESSIVES)
        return all(
            each in words
            or (unowned and each in _POSSESSIVES)
            or any(self._meanings.implies(word, each, ADJECTIVE) for word in told.qualifiers)
            for each in asked.qualifiers
        )

    def _is_quasi(self, told: Thing | None, asked: Thing | None) -> bool:
        privative = self._verbs.classes["privative"]
        return bool(told and asked and (told.qualifiers - asked.qualifiers) & privative)

    def _denied_thing(self, asked: Thing, told: Thing) -> bool:
        """To have bought no vehicle is to have bought no car, but not the other way round."""
        if told.head in _ANYONE or (told.definite and self.thing(told, asked)):
            return True
        return not told.definite and self.thing(asked, told)

    def _names(self, told: Thing, asked: Thing) -> bool:
        if asked.head in told.heads or (
            asked.kind == NOUN and not asked.heads.isdisjoint(told.heads - _ANYONE - _POSSESSIVES)
        ):
            return True
        if told.kind != asked.kind or told.clause or asked.head in _POSSESSIVES:
            return False
        return bool(asked.common) and any(
            self._meanings.implies(each, asked.head, told.kind) for each in told.common
        )

    def contradicts(self, told: Proposition, asked: Proposition) -> bool:
        """Whether two states are of the same thing, and cannot hold together."""
        if told.predicate != BE or asked.predicate != BE or not (state := asked.filler(OBJECT)):
            return False
        rest = Proposition(BE, tuple(each for each in asked.roles if each[0] != OBJECT))
        states = (thing for role, thing in told.roles if role == OBJECT and thing.kind == ADJECTIVE)
        opposed = any(self._meanings.opposes(each.head, state.head) for each in states)
        return opposed and asked.filler(SUBJECT) is not None and self.roles(told, rest)

    def complements(self, told: Proposition, asked: Proposition) -> bool:
        """Whether one of two states must hold, as with "open" and "closed"."""
        one, other = told.filler(OBJECT), asked.filler(OBJECT)
        listed = (
            one is not None and other is not None and other.head in self._verbs.opposites.get(one.head, ())
        )
        return listed and self.contradicts(told, asked)
