"""What a text says, as propositions with their standing when it ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from cprm.language import chronology
from cprm.language.clauses import STATE, Clause, Clauses
from cprm.language.words import AUXILIARIES, Span, Word, quoted
from cprm.reading.events.aspect import Construal, Construer
from cprm.reading.happened.settling import own_marks
from cprm.reading.knowledge import Knowledge
from cprm.reading.lexicon import Lexicon
from cprm.reading.questions.answer import OPEN
from cprm.reading.questions.consequences import shrunk
from cprm.reading.questions.meanings import Meanings
from cprm.reading.questions.propositions import BE, CLAUSE, MANNER, Builder, Known, Proposition, Thing
from cprm.reading.questions.telicity import is_telic
from cprm.reading.questions.vouching import reservation
from cprm.reading.results import Entity, Reading
from cprm.reading.verbs import OBJECT, SUBJECT, Standing

_RECENT = 20
"""How many facts back "finished it" looks for what was under way."""
_NEAR = 200
"""Characters from the end of the text."""
_STAYS = 0.9
"""P(a thing stays as a deed left it, if no rule says so)."""
_LASTING = Standing(1.0, 1.0, 0.9, OPEN)


@dataclass(frozen=True, eq=False)
class Fact:
    proposition: Proposition
    standing: Standing
    order: tuple[int, int]
    """Facts sort in the order of events."""
    spans: tuple[Span, ...]
    reasons: tuple[str, ...]
    denied: bool = False
    telic: bool = False
    bygone: bool = False
    """Whether it is told in the past tense."""
    earlier: bool = False
    """Whether it is presupposed of a time before that of its clause, as with "again"."""
    exact: bool = True
    hedges: tuple[Thing, ...] = ()
    """The words without which a statement does not match it: "may", "almost"."""


class Facts:
    """`told` are the facts of one text, in the order of telling."""

    def __init__(
        self, knowledge: Knowledge, meanings: Meanings, reading: Reading, sentences: list[list[Word]]
    ) -> None:
        self._knowledge, self._meanings, self._reading = knowledge, meanings, reading
        self._verbs, self._clauses = knowledge.verbs, Clauses()
        self._construer = Construer(knowledge, Lexicon(knowledge), self._clauses)
        self._moments = chronology.moments(sentences, self._clauses)
        self._ending = {word.end: word for sentence in sentences for word in sentence}
        self.referents = _referents(knowledge, reading, self._ending)
        self.builder = Builder(meanings, self._clauses, self.referents)
        self.told: list[Fact] = []
        for word in self._ending.values():
            if word.is_verb and word.dep not in AUXILIARIES:
                for fact in self._of_verb(self._clauses[word]):
                    self._settle_earlier(fact)
                    self.told.append(fact)
            elif word.is_noun:
                self.told += [*self._of_noun(word), *self._of_deed(word)]

    def thing_of(self, entity: Entity) -> Thing | None:
        word = self._ending.get(entity.mentions[0][1]) if entity.mentions else None
        return self.builder.thing(word) if word else None

    def trust(self, span: Span) -> float:
        """How far the text vouches for the word at a span or, for a whole sentence, for its main verb."""
        if (word := self._word(span)) is None:
            return 1.0
        # A noun such as "recession" is no surer than the clause that it stands in.
        hosts = (self._clauses[each] for each in (word, self._moments[word].clause))
        return min(
            self._construer[each.predicate].trust * reservation(each, self._verbs)[0] for each in hosts
        )

    def is_foretold(self, span: Span) -> bool:
        return (word := self._word(span)) is not None and self._moments[word].tense == "future"

    def _word(self, span: Span) -> Word | None:
        word = self._ending.get(span[1])
        return [word, *word.ancestors()][-1] if word and word.start > span[0] else word

    def _of_verb(self, clause: Clause) -> Iterator[Fact]:
        word, construal = clause.predicate, self._construer[clause.predicate]
        proposition = self.builder.proposition(clause)
        proposition = self._elided(clause, proposition)
        state = self.builder.state(clause)
        # "Was closed" tells of a state, and not of a closing.
        if state and word.lower in self._verbs.opposites:
            proposition, state = state, None
        telic = proposition.predicate != BE and is_telic(
            clause, self._meanings.stem(word), self._verbs, self._meanings.wordnet
        )
        hedges = [
            Thing.word(each.lower) for each in construal.words if each.head is word and each.dep == "advmod"
        ]
        hedges = [each for each in hedges if (MANNER, each) in proposition.roles]
        hedges = [each for each in hedges if each.head not in self._verbs.classes["again"]]
        if clause.modal and not clause.modal.startswith(("will", "shall")):
            hedges.append(Thing.word(clause.modal))
        hedged = proposition._replace(roles=(*proposition.roles, *((MANNER, each) for each in hedges)))
        proposition = proposition._replace(
            roles=tuple(each for each in proposition.roles if each[1] not in hedges)
        )
        fact = self._fact(clause, construal, proposition, telic)
        yield fact
        if not state and telic and word.tag in ("VBD", "VBN") and (patient := proposition.filler(OBJECT)):
            state = Proposition(BE, ((SUBJECT, patient), (OBJECT, Thing.word(word.lower))))
        if state:
            done = fact.standing.done
            standing = shrunk(Standing(done, done, done, fact.standing.coming), _STAYS)
            reasons = (*fact.reasons, f"What is done to a thing leaves it {word.lower}.")
            yield replace(fact, proposition=state, standing=standing, reasons=reasons)
        if pastime := self.builder.pastime(clause):
            yield self._fact(clause, construal, pastime, False)
        if deed := self.builder.deed(clause):
            yield replace(fact, proposition=deed, standing=fact.standing._replace(going=OPEN), telic=True)
        if hedges:
            said = Standing(*[float(not clause.negated)] * len(Standing._fields))
            reasons = (f'The text says "{self._quoted(clause)}".',)
            yield Fact(hedged, said, fact.order, fact.spans, reasons, clause.negated, hedges=tuple(hedges))
        yield from self._presupposed(clause, construal, fact)

    def _elided(self, clause: Clause, proposition: Proposition) -> Proposition:
        """For "but Ann did not", what the clause before it says, of Ann."""
        head, subject = clause.predicate.head, proposition.filler(SUBJECT)
        bare = proposition.predicate == "do" and all(
            role in (SUBJECT, MANNER) for role, _ in proposition.roles
        )
        if not (bare and subject and head and head.is_verb):
            return proposition
        whole = self.builder.proposition(self._clauses[head])
        kept = (each for each in whole.roles if each[0] != SUBJECT and not each[1].clause)
        return Proposition(whole.predicate, ((SUBJECT, subject), *kept))

    def _fact(self, clause: Clause, construal: Construal, proposition: Proposition, telic: bool) -> Fact:
        word = clause.predicate
        marks, grounds = own_marks(self._knowledge, clause, construal)
        if word.lemma == BE and (state := word.child("acomp", "attr")) and self._clauses[state].negated:
            marks = self._knowledge.aspects["grammar", "negation"].apply(marks)  # "is no fool"
        denied = marks.get("denied", 0.0) + marks.get("cancelled", 0.0) > 0.5
        tense = self._tense(clause, proposition, denied)
        rows = [
            (share, self._verbs.standings.get((tense, mark, telic), Standing()))
            for mark, share in marks.items()
        ]
        standing = Standing(
            *(sum(share * row[at] for share, row in rows) for at in range(len(Standing._fields)))
        )
        unreal = any(self._clauses[each].supposes for each in word.dependents("advcl"))
        # "Could not" is as sure as "did not", whatever the trust in "could".
        trust = (
            0.9 if denied and clause.modal in ("can", "could", "would") and not unreal else construal.trust
        )
        left, doubts = reservation(clause, self._verbs)
        trust, grounds = trust * left, (*grounds, *doubts)
        standing = shrunk(standing, trust)
        event = self._reading.event_at(word.start)
        if event and event.span[0] == word.start and event.happened < OPEN < standing.begun:
            standing, grounds = shrunk(standing, event.happened / 2), (*grounds, *event.grounds[-1:])
        mark = max(marks, key=marks.__getitem__)
        shape = "which has an end of its own" if telic else "any stretch of which counts"
        reasons = [f'"{self._quoted(clause)}" marks "{proposition.predicate}", {shape}, as {mark}.', *grounds]
        if proposition.predicate == BE:
            reasons[0] = f'"{self._quoted(clause)}" marks the state as {"past" if mark == "done" else mark}.'
        if trust < 1:
            reasons.append(f"The text vouches for that with probability {trust:.2f}.")
        moment = self._moments[word]
        return Fact(
            proposition,
            standing,
            moment[:2],
            ((word.start, word.end),),
            tuple(reasons),
            denied,
            telic,
            moment.tense == "past",
        )

    def _tense(self, clause: Clause, proposition: Proposition, denied: bool) -> str:
        """The row of `standing` that a clause goes by."""
        moment = self._moments[clause.predicate]
        anchor = self._clauses[moment.clause]
        if denied and anchor.modal in ("can", "could", "would"):
            return "past"
        if anchor.mood == "prospect":
            return "future"
        if moment.tense == "past":
            return "state" if proposition.predicate == BE else "past"
        if moment.tense == "present" and denied and (anchor is not clause or clause.form != "progressive"):
            return "present" if anchor is clause and clause.form == "present" else "past"
        if moment.tense != "present" or proposition.predicate in self._verbs.classes["stative"]:
            return moment.tense
        loose = not clause.finite and self._construer[clause.predicate].aspect is None
        return "timeless" if clause.form == "present" or loose else "present"

    def _presupposed(self, clause: Clause, construal: Construal, fact: Fact) -> Iterator[Fact]:
        """That it had happened before, for "again"; that its result had held, for "back"."""
        word, proposition = clause.predicate, fact.proposition
        hosts = (word, *([construal.governor] if construal.governor else []))
        for adverb in (each for host in hosts for each in host.dependents("advmod", "prt")):
            if adverb.lower not in self._verbs.classes["again"]:
                continue
            roles = tuple(each for each in proposition.roles if each != (MANNER, Thing.word(adverb.lower)))
            earlier = Proposition(proposition.predicate.removesuffix(f" {adverb.lower}"), roles)
            goals = [
                thing for role, thing in roles if role in self._verbs.classes["goal"] or thing.head == "home"
            ]
            if adverb.lower == "back" and proposition.predicate != BE:
                mover = proposition.filler(OBJECT) or proposition.filler(SUBJECT)
                if not (goals and mover):
                    continue
                earlier = Proposition(BE, ((SUBJECT, mover), ("in", goals[0])))
            reason = f'"{adverb.text}" in "{self._quoted(clause)}" takes an earlier time for granted.'
            order = (fact.order[0] - 1, fact.order[1])
            yield Fact(
                earlier,
                Standing(0.95, 0.95),
                order,
                fact.spans,
                (reason,),
                telic=fact.telic,
                bygone=True,
                earlier=True,
            )

    def _of_noun(self, noun: Word) -> Iterator[Fact]:
        """What a noun phrase takes for granted: "the red car", "her car"."""
        clause, thing = self._clauses[noun], self.builder.thing
        owner, article = noun.child("poss"), noun.child("det")
        if not (owner or noun.tag.startswith("NNP") or (article and article.lower.startswith("th"))):
            verb = noun.verb
            if not (verb and article and self._is_done(verb)) or (
                clause.link and clause.link.relation == STATE
            ):
                return
        found = [
            Proposition(BE, ((SUBJECT, thing(noun)), (OBJECT, thing(each))))
            for each in noun.dependents("amod", "appos")
            if not each.is_verb and each.lower not in self._verbs.classes["vague"]
        ]
        if article and article.lower.startswith("th"):
            found.append(Proposition(BE, ((SUBJECT, thing(noun)),)))
        order, spans = self._moments[noun][:2], ((noun.start, noun.end),)
        reasons = (f'"{self._quoted(clause)}" takes it for granted.',)
        yield from (Fact(each, _LASTING, order, spans, reasons) for each in found)
        above = noun.head.lemma if noun.head else ""
        if owner and not self._meanings.deed_of(noun.lemma) and (above, noun.lemma) not in self._verbs.idioms:
            # "Her car was stolen" says that she had one, and not that she has.
            acts = noun.dep == "nsubj" and noun.head and noun.head.child("dobj")
            said = {"" if acts else above, *(each.lower for each in noun.dependents("amod"))}
            parted = not said.isdisjoint(self._verbs.classes["parting"])
            owning = Proposition("have", ((SUBJECT, thing(owner)), (OBJECT, thing(noun))))
            yield Fact(owning, _LASTING._replace(going=OPEN) if parted else _LASTING, order, spans, reasons)

    def _of_deed(self, noun: Word) -> Iterator[Fact]:
        """For a noun that names a deed: "after the sale of the car", "on the verge of collapse"."""
        clause, thing, owners = self._clauses[noun], self.builder.thing, noun.dependents("poss")
        construal = self._construer[noun]
        if not (owners or clause.paths or construal.aspect) or not (
            verb := self._meanings.deed_of(noun.lemma)
        ):
            return
        names = {"of": OBJECT, "by": SUBJECT}
        roles = [(names.get(each.preposition, each.preposition), thing(each.ground)) for each in clause.paths]
        own = clause.link and clause.link.path and not roles and "ready" in construal.marks
        roles += [(SUBJECT, thing(each)) for each in owners or (clause.holders if own else ())]
        fact = self._fact(clause, construal, Proposition(verb, tuple(roles)), True)
        unreal = any(each.lower in self._verbs.classes["vague"] for each in noun.dependents("amod"))
        # Without a word such as "after", "its sale of the firm" may lie ahead.
        if roles:
            yield (
                fact
                if construal.aspect and not unreal
                else replace(fact, standing=shrunk(fact.standing, 0.3))
            )

    def _is_done(self, verb: Word) -> bool:
        construal = self._construer[verb]
        return construal.trust > 0.7 and construal.share("done", "ongoing") > 0.9

    def _settle_earlier(self, fact: Fact) -> None:
        """Let "finished it" and "gave up" tell how something ended that was under way."""
        asked, subject = self._verbs.asks.get(fact.proposition.predicate), fact.proposition.filler(SUBJECT)
        inner, target = fact.proposition.filler(CLAUSE), fact.proposition.filler(OBJECT)
        if asked not in ("done", "stopped", "undone") or inner or abs(fact.standing.done - OPEN) < 0.3:
            return
        for at in range(len(self.told) - 1, max(-1, len(self.told) - _RECENT), -1):
            earlier = self.told[at]
            things = [thing for role, thing in earlier.proposition.roles if role in (SUBJECT, OBJECT)]
            same = all(
                each in things or each.head in ("it", "work", "job", "project")
                for each in (subject, target)
                if each
            )
            unsettled = (
                earlier.standing.done < 0.7 and not earlier.denied and earlier.proposition.predicate != BE
            )
            if same and unsettled and (asked == "done" or not fact.denied):
                done = fact.standing.done if asked == "done" else 1 - fact.standing.done
                begun = max(earlier.standing.begun, done)
                standing = Standing(begun, done if earlier.telic else begun, OPEN if fact.denied else 0.05)
                spans, reasons = earlier.spans + fact.spans, earlier.reasons + fact.reasons
                self.told[at] = replace(
                    earlier, standing=standing, order=fact.order, spans=spans, reasons=reasons
                )
                return

    def _quoted(self, clause: Clause) -> str:
        """The words of a clause, without the clauses beside it; a governed one's with its governor's."""
        top = self._moments[clause.predicate].clause if clause.predicate.is_verb else clause.predicate
        words = [top, clause.predicate]
        for word in words:
            apart = ("punct", "cc", "advcl", "relcl", "mark", "ccomp", "parataxis", "appos")
            near = [each for each in word.children if each.dep not in apart and each not in words[:2]]
            words += [each for each in near if not (each.dep == "conj" and each.is_verb)][: 40 - len(words)]
        start, end = min(each.start for each in words), max(each.end for each in words)
        return quoted(self._reading.text[start : min(end, start + 200)])


def _referents(knowledge: Knowledge, reading: Reading, ending: Mapping[int, Word]) -> dict[Word, Known]:
    """The reading's own ties between mentions, each of which ends with its head."""
    found: dict[Word, Known] = {}
    for entity in reading.entities:
        mentions = [ending[end] for _, end in entity.mentions if end in ending]
        words = (each.lower for head in mentions[:1] for each in (*head.dependents("compound"), head))
        gender = next(filter(None, map(knowledge.genders.get, words)), None)
        recent = any(each.end > len(reading.text) - _NEAR for each in mentions)
        known = Known(knowledge.kinds[entity.kind].sort, mentions, entity.name, gender, recent)
        found |= dict.fromkeys(mentions, known)
    return found
