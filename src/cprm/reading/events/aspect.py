"""How the grammar and the words around a predicate mark its controller."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cprm.language.clauses import COMPLEMENT, OBJECT, PATH, REPORT, STATE, SUBJECT, Clause, Clauses, Link
from cprm.language.wordnet import WordNet
from cprm.language.words import AUXILIARIES, Word
from cprm.reading.knowledge import Aspect, Knowledge, Marks
from cprm.reading.lexicon import Lexicon
from cprm.reading.verbs import Trust

_WHOLLY = Trust()
_MISTAKEN = ("NN", "JJ", "RB", "IN", "UH", "FW")
"""What the parser takes verbs for."""
_HALF_AUXILIARY = frozenset({"get", "seem", "look", "become", "feel", "remain", "stay"})
"""The parser takes them for auxiliaries before a participle."""
_BEFORE_VERBS = frozenset({"please", "i", "we", "they", "he", "she", "did", "n't", "never"})


class Construal(NamedTuple):
    marks: Marks
    words: tuple[Word, ...] = ()
    """The words that brought aspects."""
    governor: Word | None = None
    """The word whose construal this one follows from."""
    aspect: Aspect | None = None
    """The aspect that lies between the two."""
    trust: float = 1.0
    """P(the text vouches for the marks): less than 1 under "may", "claims" or "if"."""
    reported: bool = False
    """Whether the marks were changed by the verb that reports it, as by "denied"."""

    def share(self, *marks: str) -> float:
        return sum(self.marks.get(each, 0.0) for each in marks)


class Construer:
    """Construes the predicates of one text, each after the word that governs it."""

    def __init__(self, knowledge: Knowledge, lexicon: Lexicon, clauses: Clauses) -> None:
        self._aspects, self._lexicon, self._clauses = knowledge.aspects, lexicon, clauses
        self._trust, self._dictionary = knowledge.verbs.trust, knowledge.dictionary
        self._unmarked = {next(iter(knowledge.marks)): 1.0}
        self._made: dict[Word, Construal] = {}

    def __getitem__(self, word: Word) -> Construal:
        if word not in self._made:
            # A faulty parse can link two words to each other, so the first answer must not wait for itself.
            self._made[word] = Construal(self._through(self._unmarked, "grammar", "nominal"))
            self._made[word] = self._construe(self._clauses[word])
        return self._made[word]

    def is_event(self, word: Word) -> bool:
        """Whether a word tells of an event even if it evokes no schema."""
        return is_verbal(word, self._dictionary.wordnet)

    def as_idiom(self, word: Word, idiom: Sequence[Word]) -> Construal:
        """A preposition or an adverb that is part of a word's meaning brings no aspect: "out of the woods",
        "barely survived"."""
        clause, usual = self._clauses[word], self[word]
        adverb = word.is_verb and idiom[0].dep == "advmod" and idiom[0] in usual.words
        if adverb or _has_preposition(clause, idiom):
            self._made[word] = self._construe(clause, idiom)
        return self[word]

    def denied(self, construal: Construal) -> Construal:
        return construal._replace(marks=self._through(construal.marks, "grammar", "negation"))

    def _construe(self, clause: Clause, idiom: Sequence[Word] = ()) -> Construal:
        own = Construal(self._through(self._unmarked, "grammar", clause.form))
        governed = clause.link and not clause.finite and self._governed(clause, clause.link)
        if clause.link and _has_preposition(clause, idiom):
            above = self[clause.link.governor]
            governed = Construal(above.marks, above.words, clause.link.governor)
        marks, words, governor, aspect, trust, _ = governed or own
        if clause.negated:
            marks = self._through(marks, "grammar", "negation")
        for modifier in (each for each in clause.modifiers if each not in idiom):
            for found, each in self._lexicon.operators("adverbs", modifier):
                marks, words, trust = each.apply(marks), (*words, *found), trust * self._trusted(each).plain
                break
        depends = any(self._clauses[each].supposes for each in clause.first.dependents("advcl"))
        features = (clause.mood, "consequence" if depends and clause.tense != "past" else None)
        for key in (("modals", clause.modal), *(("grammar", each) for each in features)):
            if key[1] and (outer := self._aspects.get((key[0], key[1]))):
                marks, trust = outer.apply(marks), trust * self._trusted(outer).plain
        for source in (each.ground for each in clause.paths if each.preposition == "according to"):
            told_by = self._aspects.get(("reports", source.lemma)) or self._aspects.get(("grammar", "report"))
            trust *= self._trusted(told_by).plain
        if teller := self._teller(clause):
            told, vouched = self._reported(marks, clause, self._clauses[teller])
            return Construal(told, words, governor, aspect, trust * vouched, told != marks)
        return Construal(marks, words, governor, aspect, trust)

    def _teller(self, clause: Clause) -> Word | None:
        """The word that reports a clause. The parser may take that of "a report that" for a relative one."""
        if clause.link:
            return clause.link.governor if clause.link.relation == REPORT else None
        word, noun = clause.first, clause.first.head
        whole = word.dep == "relcl" and word.child("mark")
        return noun if whole and noun and ("reports", noun.lemma) in self._aspects else None

    def _trusted(self, aspect: Aspect | None) -> Trust:
        return self._trust.get(aspect.name, _WHOLLY) if aspect else _WHOLLY

    def _through(self, marks: Marks, statement: str, word: str | None) -> Marks:
        aspect = self._aspects.get((statement, word or ""))
        return aspect.apply(marks) if aspect else marks

    def _reported(self, marks: Marks, clause: Clause, report: Clause) -> tuple[Marks, float]:
        """The marks of what is reported, and the trust in them."""
        word = report.predicate
        attitude = (word.lemma == "be" and word.child("acomp", "attr")) or word.child("acomp") or word
        aspect = self._aspects.get(("reports", attitude.lemma))
        # A fact stays one, even if it is called wrong.
        if word.is_noun and self._trusted(aspect).denied != 1 and (judged := self._judged(marks, word)):
            return judged
        # The parser also makes a report of a clause that only stands before another.
        beside = clause.predicate.index < word.index and not clause.connective
        if not (aspect := aspect or (None if beside else self._aspects.get(("grammar", "report")))):
            return marks, 1.0
        trust = self._trusted(aspect)
        above = self[word if word.is_verb else attitude]
        withheld = report.negated or (word.is_verb and above.share("unstarted") > 0.4)
        if withheld and trust.denied is not None:
            return marks, trust.plain if beside else trust.denied
        if report.negated:  # "does not expect that it will" is "expects that it will not"
            marks = self._through(marks, "grammar", "negation")
        return aspect.apply(marks), trust.plain * (1.0 if trust.denied == 1 else above.trust)

    def _judged(self, marks: Marks, noun: Word) -> tuple[Marks, float] | None:
        """The same for a report that is called true or false, as it is not by "may be wrong"."""
        for judge, verb in _judges(noun):
            verdicts = (self._aspects.get(("judges", each)) for each in (judge.lemma, judge.lower))
            if verdict := next(filter(None, verdicts), None):
                given = self[verb]
                trust = self._trusted(verdict).plain * given.trust
                if judge is not verb and self._clauses[verb].negated:
                    return verdict.apply(self._through(marks, "grammar", "negation")), trust
                if given.share("done", "ongoing", "repeated") > 0.5:
                    return verdict.apply(marks), trust
        return None

    def _governed(self, clause: Clause, link: Link) -> Construal | None:
        """What a word takes from its governor; None if it is simply presupposed, or has its own grammar."""
        governor = link.governor
        words, aspect = self._operator(clause, link)
        if aspect is None and link.relation == COMPLEMENT and (degree := governor.child("advmod")):
            for words, aspect in self._lexicon.operators("governs", degree) if governor.tag == "JJ" else ():
                return Construal(
                    aspect.apply(self[governor].marks), tuple(words), governor, aspect
                )  # "too ill to go"
        if aspect is None and link.path:
            words, aspect = list(link.path.words), self._aspects.get(("prepositions", link.path.preposition))
            if (
                aspect is None and governor.is_verb and words[0] is governor.neighbour(1)
            ):  # "stays in recession"
                words, aspect = self._operator(clause, Link(STATE, governor))
        if aspect is None and not _inherits(clause, link):
            return None
        above = self[governor]
        means = clause.predicate.is_verb and clause.connective == "by"
        if means and above.share("unstarted", "ready") > 0.5:
            aspect = None  # "will save money by closing plants"
        marks = aspect.apply(above.marks) if aspect else above.marks
        trust = above.trust * self._trusted(aspect).plain
        return Construal(marks, (*above.words, *words), governor, aspect, trust)

    def _operator(self, clause: Clause, link: Link) -> tuple[list[Word], Aspect | None]:
        """The longest pattern of the governor that takes this word as what it is about."""
        governor = link.governor
        if (link.relation == SUBJECT or clause.first.dep == "nsubjpass") and governor.child("xcomp", "dobj"):
            return [], None
        verbal = clause.predicate.is_verb and link.relation in (COMPLEMENT, PATH)
        # In "cut jobs to survive", it is the jobs that are cut.
        purpose = verbal and clause.first.dep == "advcl" and governor.child("dobj")
        fitting = [
            (words, aspect)
            for statement in ["complements"] * verbal + ["governs"] * (not purpose)
            for words, aspect in self._lexicon.operators(statement, governor)
            if aspect.copular or link.relation != STATE
            if (words[-1] is link.path.words[-1] if link.path else not words[-1].child("pobj", "pcomp"))
            or (link.relation == COMPLEMENT and words[-1].lower == "to")
        ]
        return max(fitting, key=lambda each: len(each[0]), default=([], None))


def is_verbal(word: Word, wordnet: WordNet) -> bool:
    """Whether a word is a main verb, a participle, or a verb that the parser took for something else."""
    if word.is_verb:
        return word.dep not in AUXILIARIES or word.lemma in _HALF_AUXILIARY
    if word.tag[:2] in _MISTAKEN and _stands_as_verb(word):
        return any(wordnet.counts(each, "v") for each in word.forms)
    participle = word.tag == "JJ" and word.lower.endswith(("ed", "ing"))
    gerund = word.tag == "NN" and word.lower.endswith("ing") and not word.child("det")
    return (participle or gerund) and any(
        wordnet.counts(each, "v") for each in word.forms if each != word.lower
    )


def _stands_as_verb(word: Word) -> bool:
    """Whether a word that the parser took for something else stands where only a verb can."""
    before, after = word.neighbour(-1), word.neighbour(1)
    if word.child("dobj", "nsubj", "prt", *AUXILIARIES):
        return True
    if before is None:
        return after is not None and after.tag in ("DT", "PRP", "PRP$", "RP", "TO", "WRB")
    joined = word.dep == "conj" and word.head is not None and word.head.is_verb and not word.child("det")
    return before.tag in ("MD", "TO") or before.lower in _BEFORE_VERBS or (joined and before.tag == "CC")


def _judges(noun: Word) -> Iterator[tuple[Word, Word]]:
    """Each word that may say whether a report is true, with the verb that would carry its negation."""
    yield from ((each, each) for each in noun.dependents("amod"))
    verb = noun.head
    if verb and verb.is_verb and noun.dep in ("dobj", "nsubjpass"):
        yield verb, verb
    elif verb and noun.dep == "nsubj":
        for copula in (verb, *verb.dependents("xcomp")):  # "turned out to be false"
            yield from ((each, verb) for each in copula.dependents("acomp", "attr", "oprd", "xcomp"))


def _has_preposition(clause: Clause, idiom: Sequence[Word]) -> bool:
    return bool(clause.link and clause.link.path and clause.link.path.words[-1] in idiom)


def _is_utmost(state: Word, verb: Clause) -> bool:
    """Whether a denied comparison says that it is as much so as can be: "has never been better"."""
    more = state.tag == "JJR" or any(each.lower == "more" for each in state.children)
    never = verb.modal == "could" or any(each.lower == "never" for each in verb.modifiers)
    return more and never and verb.negated and all(each.lower != "than" for each in state.sentence)


def _inherits(clause: Clause, link: Link) -> bool:
    """Whether a word with no aspect of its own stands or falls with its governor: "saw no recovery"."""
    word = clause.predicate
    if link.relation == COMPLEMENT:
        return clause.form != "infinitive"
    if link.relation == STATE or link.governor.lemma == "be":
        return link.relation != SUBJECT and not _is_utmost(word, clause.of(link.governor))
    if link.relation in (OBJECT, PATH) and not word.is_verb:
        definite = any(each.dep == "poss" or each.lower in ("the", "this") for each in word.children)
        return not definite or link.governor.is_noun
    return False
