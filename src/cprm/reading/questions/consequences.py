"""What follows from a proposition by the `deed` rules, and how that stands in time."""

from collections.abc import Sequence
from typing import NamedTuple

from cprm.reading.questions.answer import OPEN
from cprm.reading.questions.covering import Covering
from cprm.reading.questions.propositions import ADJECTIVE, BE, CLAUSE, MANNER, NOUN, Proposition, Thing
from cprm.reading.verbs import (
    AFTER,
    BEFORE,
    EXCLUDES,
    MEANS,
    NEEDS,
    OBJECT,
    SAME,
    SUBJECT,
    USUALLY,
    Rule,
    Sketch,
    Standing,
    Verbs,
)

_DEPTH = 4
_HOLDS = 0.96
"""P(a rule holds of the case at hand)."""
_UNCHANGED = 0.85
"""P(the state that a deed would have changed holds, if the deed did not come about)."""
_EXPECTED = 0.8
"""P(what is under way will bring its result)."""
_AS_USUAL = 0.6
"""P(things took their usual course)."""
_KINDS = {"A": ADJECTIVE, "P": CLAUSE}
"""The variables that stand for something else than a noun."""
_TYPES = {
    "T": ("physical_entity.n.01", "possession.n.02", "document.n.01", "money.n.01"),
    "L": ("location.n.01", "structure.n.01", "facility.n.01", "vehicle.n.01", "group.n.01", "way.n.06"),
    "B": ("organism.n.01", "group.n.01"),
    "E": ("event.n.01", "award.n.02", "prize.n.01", "championship.n.01", "argument.n.01"),
}
"""The variables for things that can be held, places, living beings and contests."""
_UNWIELDY = (
    *("conveyance.n.03", "way.n.06", "structure.n.01", "location.n.01", "fixture.n.01", "seat.n.03"),
    *("step.n.04", "act.n.02", "medicine.n.02"),
)
"""To take one of these is not to get hold of it: a bus, the stairs, a shower."""
_ONWARD = {
    EXCLUDES: (SAME,),
    SAME: None,
    MEANS: None,
    NEEDS: (SAME, MEANS, NEEDS),
    **dict.fromkeys((USUALLY, BEFORE, AFTER), (SAME, MEANS)),
}
"""The relations that can follow each in a chain; None for all."""
Fillers = dict[str, list[tuple[str, Thing]]]


class Consequence(NamedTuple):
    proposition: Proposition
    relation: str
    """That of the whole chain."""
    negated: bool
    rules: tuple[tuple[Rule, Sketch], ...]
    """Each with the one of its conclusions that was taken."""

    def standing(self, told: Standing) -> Standing:
        """How it stands, given how the proposition that it follows from does."""
        begun, done, going, coming = sure = [max(each, OPEN) for each in told]
        failed = told.done < OPEN and len(self.rules) == 1
        if self.relation == SAME:
            found = told
        elif self.relation in (NEEDS, USUALLY):
            found = Standing(begun, begun, OPEN, coming)
        elif self.relation == BEFORE:
            held = max(begun, _UNCHANGED if failed else OPEN)
            found = Standing(
                held, held, min(1 - told.done, _UNCHANGED) if failed or done > OPEN else OPEN, OPEN
            )
        elif self.relation == AFTER:
            holds = max(told.done, 1 - _UNCHANGED) if failed else done
            found = Standing(done, done, holds, max(coming, _EXPECTED * going))
        else:
            found = Standing(*sure)
        trust = _HOLDS ** len(self.rules) * (-1 if self.negated != (self.relation == EXCLUDES) else 1)
        return shrunk(found, trust * (_AS_USUAL if self.relation == USUALLY else 1))


def shrunk(standing: Standing, trust: float) -> Standing:
    """What is left if it holds only with some probability, and else nothing is known."""
    return Standing(*(OPEN + trust * (each - OPEN) for each in standing))


def consequences(proposition: Proposition, verbs: Verbs, covering: Covering) -> list[Consequence]:
    """The proposition itself first, and then what follows, by the shortest chains."""
    found = [Consequence(proposition, SAME, False, ())]
    seen = {(proposition, SAME, False)}
    for source in found:
        if len(source.rules) == _DEPTH or source.negated:
            continue
        onward = _ONWARD[source.relation]
        for rule in _rules(source.proposition, verbs):
            # Only the very word tells what is usual: who acquires a thing may buy it, but not who gets it.
            if (onward and rule.relation not in onward) or (rule.relation == USUALLY and source.rules):
                continue
            weaker = rule.relation if rule.relation != SAME else source.relation
            relation = source.relation if onward else weaker
            fillers = bound(rule.premise, source.proposition, covering)
            for conclusion in rule.conclusions if fillers else ():
                each = _filled(conclusion, fillers or {}, rule.relation in (SAME, MEANS))
                if each and (key := (each, relation, conclusion.negated)) not in seen:
                    seen.add(key)
                    found.append(Consequence(*key, (*source.rules, (rule, conclusion))))
    return found


def _rules(proposition: Proposition, verbs: Verbs) -> Sequence[Rule]:
    """An idiom has only its own: who gives a speech does not part with it."""
    rules, patient = verbs.rules.get(proposition.predicate, ()), proposition.filler(OBJECT)
    key = proposition.predicate, patient.head if patient else ""
    return [each for each in rules if each.premise.key == key] if key in verbs.idioms else rules


def bound(sketch: Sketch, proposition: Proposition, covering: Covering) -> Fillers | None:
    """The roles that each variable of a sketch takes, and under "" the others; None if it does not fit.

    Its first complement must be there, unless that is a plain object: "left" is a case of "X leave Y".
    """
    found: Fillers = {}
    rest = list(proposition.roles)
    for position, (role, filler) in enumerate(sketch.roles):
        names = covering.like(CLAUSE if filler == "P" else role)
        if role == OBJECT and not filler.isupper():
            names.add(MANNER)  # "go home", "do well"
        fitting = [each for each in rest if each[0] in names and _fits(each[1], filler, covering)]
        needed = (
            not filler.isupper()
            or filler in _KINDS
            or (position == 1 and (role != OBJECT or sketch.predicate == BE))
        )
        if not fitting and needed:
            return None
        found[filler] = fitting
        rest = [each for each in rest if each not in fitting]
    changing = (OBJECT, CLAUSE) if len(sketch.roles) == 1 or not found[sketch.roles[1][1]] else (OBJECT,)
    if sketch.predicate != BE and any(role in changing and thing.head != "home" for role, thing in rest):
        return None  # "Ran a firm" is no case of "X run".
    patient = proposition.filler(OBJECT)
    if patient and any(
        role == CLAUSE and each.clause and each.clause.filler(SUBJECT) == patient for role, each in rest
    ):
        return None  # "Ordered them to leave" is no case of "X order Y".
    return found | {"": rest}


def _fits(thing: Thing, filler: str, covering: Covering) -> bool:
    if filler in _TYPES and not covering.is_a(thing, _TYPES[filler]):
        return False
    if filler == "T" and covering.is_a(thing, _UNWIELDY, unknown=False):
        return False
    if filler.isupper():
        return thing.kind == _KINDS.get(filler, NOUN) or thing.head == "home"
    return covering.thing(thing, Thing.word(filler, thing.kind))


def _filled(sketch: Sketch, fillers: Fillers, alongside: bool) -> Proposition | None:
    """What holds `alongside` a deed keeps its time, place and manner."""
    roles: list[tuple[str, Thing]] = []
    for role, filler in sketch.roles:
        if filler.isupper():
            roles += [(CLAUSE if filler == "P" else role, thing) for _, thing in fillers.get(filler, ())]
        else:
            kind = ADJECTIVE if sketch.predicate == BE and role == OBJECT else NOUN
            roles.append((role, Thing.word(filler, kind)))
    if not roles or (sketch.predicate == BE and len({role for role, _ in roles}) < len(sketch.roles)):
        return None
    kept = [each for each in fillers[""] if each[0] not in (SUBJECT, OBJECT)] if alongside else []
    return Proposition(sketch.predicate, (*roles, *kept))
