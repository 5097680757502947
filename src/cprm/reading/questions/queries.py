"""What a statement's clause asks of the text."""

from collections.abc import Iterator
from typing import NamedTuple

from cprm.language.clauses import Clause, Clauses
from cprm.language.words import Span, Word
from cprm.reading.happened.settling import empty_object
from cprm.reading.questions.answer import OPEN
from cprm.reading.questions.covering import ANY
from cprm.reading.questions.meanings import Meanings
from cprm.reading.questions.propositions import ADJECTIVE, BE, CLAUSE, MANNER, Builder, Proposition, Thing
from cprm.reading.questions.telicity import is_telic
from cprm.reading.verbs import OBJECT, Standing

BEGUN, DONE, GOING, COMING = Standing._fields
STOPPED, UNDONE, USUAL = "stopped", "undone", "usual"
"""Asked of a standing as well. The simple present asks `USUAL`, which an event's being over does not deny."""


class Query(NamedTuple):
    proposition: Proposition
    asked: str
    earlier: bool = False
    """Whether it asks about the time before what is told: "was closed at first"."""
    perfect: bool = False
    """Whether it is in the present perfect."""

    def of(self, standing: Standing) -> float:
        if self.asked == STOPPED:
            return min(standing.begun, 1 - standing.going) if standing.begun != OPEN else OPEN
        if self.asked == USUAL:
            return max(standing.going, OPEN) if standing.begun > OPEN else standing.going
        return 1 - standing.done if self.asked == UNDONE else float(getattr(standing, self.asked))


class Support(NamedTuple):
    """One ground for an answer."""

    probability: float
    reasons: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    order: tuple[int, ...] = ()
    exact: bool = True
    renews: bool = False
    """Whether it tells of the very event again, so that what was said of it earlier no longer holds."""


class Statement:
    """One clause of a statement: the ways to take it, of which any will do, and whether it is negated."""

    def __init__(self, word: Word, meanings: Meanings) -> None:
        self._meanings, self._verbs, self._clauses = meanings, meanings.verbs, Clauses()
        self._builder = Builder(meanings, self._clauses, {})
        self.clause = clause = self._clauses[word]
        adverbs = [
            each for host in (word, *word.dependents("acomp")) for each in self._clauses[host].modifiers
        ]
        said = {each.lower for each in (*adverbs, *word.dependents("prep"))}
        said -= {each.lower for each in word.dependents("prep") if each.children}
        said |= {f"{each.preposition} {each.ground.lower}" for each in clause.paths}
        self._earlier = not said.isdisjoint(self._verbs.classes["earlier"])
        self.negated = clause.negated != (empty_object(clause) is not None)
        ended = "anymore" in said or any(each.lower == "longer" and each.children for each in adverbs)
        state = word.child("attr") if word.lemma == BE else None
        self.negated = self.negated or ended or (state is not None and self._clauses[state].negated)
        self.queries = list(self._queries(clause))

    def _queries(self, clause: Clause) -> Iterator[Query]:
        proposition = self._builder.proposition(clause)
        if clause.modal and not clause.modal.startswith(("will", "shall")):
            yield Query(
                proposition._replace(roles=(*proposition.roles, (MANNER, Thing.word(clause.modal)))), BEGUN
            )
            if clause.modal != "could":
                return
        state = self._builder.state(clause)
        if state:
            yield Query(state, self._asked(clause, state), self._earlier)
        if not (state and clause.predicate.lower in self._verbs.opposites):
            perfect = clause.tense == "present" and any(each.lemma == "have" for each in clause.auxiliaries)
            yield Query(proposition, self._asked(clause, proposition), self._earlier, perfect)
        if (deed := self._builder.deed(clause)) and not any(
            each.head in self._verbs.opposites for _, each in proposition.roles
        ):
            yield Query(deed, COMING if clause.tense == "future" else DONE)
        if proposition.predicate == BE and proposition.filler("to") and not proposition.filler(OBJECT):
            yield Query(proposition._replace(predicate="go"), DONE)  # "has been to Rome"
        if pastime := self._builder.pastime(clause):
            yield Query(pastime, self._asked(clause, proposition).replace(DONE, BEGUN))
        yield from self._aspectual(clause, proposition)

    def _asked(self, clause: Clause, proposition: Proposition) -> str:
        if clause.tense == "future" and clause.modal != "could":
            return COMING
        stative = proposition.predicate in self._verbs.classes["stative"]
        lemma = self._meanings.stem(clause.predicate)
        whole = "progressive" not in clause.form and not stative
        whole = whole and is_telic(clause, lemma, self._verbs, self._meanings.wordnet)
        if clause.tense == "present" and not any(each.lemma == "have" for each in clause.auxiliaries):
            if not whole:
                return GOING
            return DONE if clause.form == "resultative" else USUAL
        return DONE if whole else BEGUN

    def _aspectual(self, clause: Clause, proposition: Proposition) -> Iterator[Query]:
        """Both "finished building it" and "finished it" ask whether the building is done."""
        word, state = clause.predicate, proposition.filler(OBJECT)
        key = (
            state.head
            if proposition.predicate == BE and state and state.kind == ADJECTIVE
            else proposition.predicate
        )
        asked = self._verbs.asks.get(word.lower) or self._verbs.asks.get(key)
        if asked is None or (
            asked != COMING and self._asked(clause, proposition) in (COMING, GOING) and word.lemma != BE
        ):
            return
        if asked in (GOING, COMING) and clause.tense != "present":
            return
        if (inner := proposition.filler(CLAUSE)) and inner.clause:
            yield Query(inner.clause, asked)
        elif asked in (BEGUN, DONE, STOPPED) and word.lower not in ("used", "going"):
            roles = tuple((OBJECT, each) for role, each in proposition.roles if role != OBJECT)
            yield Query(Proposition(ANY, roles if word.lemma == BE else proposition.roles), asked)
