"""The grounds that a text's facts, and what follows from them, give for one query."""

from collections.abc import Iterator, Sequence

from cprm.reading.questions.answer import OPEN, SURE
from cprm.reading.questions.consequences import Consequence, consequences
from cprm.reading.questions.covering import ANY, Covering
from cprm.reading.questions.facts import Fact
from cprm.reading.questions.index import Index
from cprm.reading.questions.meanings import Meanings
from cprm.reading.questions.propositions import ANYTHING, BE, CLAUSE, MANNER, SOMEONE, Proposition
from cprm.reading.questions.queries import BEGUN, COMING, DONE, GOING, STOPPED, USUAL, Query, Support
from cprm.reading.verbs import AFTER, BEFORE, EXCLUDES, MEANS, NEEDS, OBJECT, SAME, SUBJECT, USUALLY

_LOOSELY = 0.85
"""P(a verb is meant in the sense in which WordNet has it imply another)."""
_OPPOSED = 0.8
"""P(two opposite states are said of one time)."""
_STILL_RELEVANT = 0.35
"""P(what is only inferred from the past can be said in the present perfect)."""
_UNDERSTOOD = 0.6
"""P("Did he pay?" is about the very bill that he did not pay)."""
_LASTS = 0.8
"""P(a result that holds now goes on holding)."""
_CERTAIN, _TELLING = 0.93, 0.1
_WORKS = ("verb.creation", "verb.consumption")
_EARLIER = (BEFORE, NEEDS, USUALLY)
_WORDING = {
    SAME: "is",
    MEANS: "means",
    NEEDS: "needs, beforehand,",
    USUALLY: "usually comes after",
    BEFORE: "starts from",
    AFTER: "results in",
    EXCLUDES: "rules out",
}


class Grounds:
    def __init__(self, meanings: Meanings, covering: Covering, facts: Sequence[Fact]) -> None:
        self._meanings, self._covering, self._facts = meanings, covering, facts
        self._followed: dict[Proposition, list[Consequence]] = {}
        self._index = Index(covering, ((thing for _, thing in each.proposition.roles) for each in facts))
        self._denied = {at for at, each in enumerate(facts) if each.denied}

    def supports(self, query: Query) -> list[Support]:
        """Those that count: of what holds now the last word, and of what held before all but that."""
        found = list(self._supports(query))
        telling = [each for each in found if abs(each.probability - OPEN) > _TELLING or each.renews]
        last = max((each.order for each in telling), default=())
        if query.earlier:
            found = [each for each in telling if each.order < last] or found
        elif telling and query.asked in (GOING, USUAL, STOPPED):
            return [each for each in telling if each.order == last]
        if any(each.probability > (SURE if query.earlier else _CERTAIN) for each in found):
            return [each for each in found if each.probability > OPEN]  # To have done it once is enough.
        return found

    def _supports(self, query: Query) -> Iterator[Support]:
        asked, verbs, covering = query.proposition, self._meanings.verbs, self._covering
        anchor = asked.filler(SUBJECT) or asked.filler(OBJECT)
        needed = [
            each
            for each in consequences(asked, verbs, covering)
            if each.relation in (SAME, MEANS, NEEDS) and not each.negated
        ]
        anchored = self._index.covering(anchor) if anchor else range(len(self._facts))
        for at in sorted({*anchored, *self._denied}):
            fact, told = self._facts[at], self._facts[at].proposition
            if not all((MANNER, each) in asked.roles for each in fact.hedges):
                continue
            if fact.denied and not query.earlier:
                yield from self._denials(fact, query, needed)
            if at not in anchored:
                continue
            if told not in self._followed:
                self._followed[told] = consequences(told, verbs, covering)
            for each in self._followed[told]:
                if trust := self._bearing(fact, each, query):
                    yield _support(fact, each, query, trust)

    def _bearing(self, fact: Fact, found: Consequence, query: Query) -> float:
        """How far a consequence's standing is the statement's: below 0 for its opposite."""
        told, asked, covering = found.proposition, query.proposition, self._covering
        over = fact.earlier or found.relation in _EARLIER or (not fact.telic and fact.standing.going < OPEN)
        if query.earlier and told.predicate != BE and not over:
            return 0.0  # To have done it is not to have done it before.
        if asked.predicate == ANY:
            return float(not found.rules and self._is_task(fact) and covering.roles(told, asked))
        if covering.contradicts(told, asked):
            holds = query.of(found.standing(fact.standing)) > OPEN
            return -_OPPOSED * (holds or (query.asked == GOING and covering.complements(told, asked)))
        if fact.denied and found.relation == SAME:
            return 0.0
        if found.negated != (found.relation == EXCLUDES) and not _is_same_one(told, asked):
            return 0.0
        if covering.covers(told, asked, loosely=False):
            return 1.0
        near = len(found.rules) < 2 and found.relation == SAME and covering.covers(told, asked)
        return _LOOSELY * (near and query.of(found.standing(fact.standing)) > OPEN)

    def _is_task(self, fact: Fact) -> bool:
        """Whether "finished the house" can be about it: building is such a task, but buying is not."""
        predicate = fact.proposition.predicate
        work = any(each.supersense in _WORKS for each in self._meanings.wordnet.senses(predicate, "v")[:1])
        return (work or fact.standing.done < 0.7) and predicate != BE and fact.standing.begun > OPEN

    def _denials(self, fact: Fact, query: Query, needed: list[Consequence]) -> Iterator[Support]:
        """The statement fails if the text denies something that it cannot do without."""
        share, covering = query.of(fact.standing), self._covering
        # Its reasons and conditions are not part of what is denied.
        roles = [(role, each) for role, each in fact.proposition.roles if role == CLAUSE or not each.clause]
        denied = fact.proposition._replace(roles=tuple(roles))
        # "Did he pay?" may leave out the bill, but not the day on which he did not pay it.
        understood = all(each.definite or each.head == SOMEONE for _, each in roles) and (
            len(roles) <= max(len(query.proposition.roles), 2)
        )
        for each in needed:
            if not covering.predicate(each.proposition, denied, loosely=not each.rules):
                continue
            if not covering.roles(each.proposition, denied, told_general=True):
                if not (understood and each.relation == SAME and covering.roles(denied, each.proposition)):
                    continue
                share = OPEN + _UNDERSTOOD * (share - OPEN)
            yield Support(share, (*fact.reasons, *_rules(each)), fact.spans, (*fact.order, 0))
            return


def _is_same_one(told: Proposition, asked: Proposition) -> bool:
    """What is ruled out for some students, or for a man, may yet be true of others."""
    own, other = told.filler(SUBJECT), asked.filler(SUBJECT)
    if own is None or other is None or other.definite:
        return True
    return not (own.part or own.counted or other.head in (SOMEONE, ANYTHING))


def _support(fact: Fact, found: Consequence, query: Query, trust: float) -> Support:
    share, reasons = query.of(found.standing(fact.standing)), [*fact.reasons, *_rules(found)]
    if trust < 0:
        reasons.append("The two states are opposites.")
    elif trust < 1:
        reasons.append(
            f'By WordNet, "{found.proposition.predicate}" implies "{query.proposition.predicate}".'
        )
    renews = not found.rules and trust == 1 and fact.standing.begun > _CERTAIN
    if query.perfect and fact.bygone and share > OPEN and (found.relation != SAME or 0 < trust < 1):
        trust *= _STILL_RELEVANT
        reasons.append("The text tells of the past, and does not say that this bears on the present.")
    if found.relation == AFTER and not fact.bygone and share >= OPEN:
        # A result that is told of in the present belongs to now and to what follows, and not to the past.
        if query.asked == COMING:
            share = max(share, _LASTS * found.standing(fact.standing).going)
        elif query.asked in (BEGUN, DONE) and not query.perfect:
            trust *= _STILL_RELEVANT
    order = (*fact.order, -(found.relation in _EARLIER and query.asked != GOING))
    return Support(OPEN + trust * (share - OPEN), tuple(reasons), fact.spans, order, fact.exact, renews)


def _rules(found: Consequence) -> list[str]:
    return [f'"{rule.premise.text}" {_WORDING[rule.relation]} "{taken.text}".' for rule, taken in found.rules]
