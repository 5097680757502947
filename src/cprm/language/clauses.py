"""What a verb, noun or adjective says: its participants, its grammar, and the word that governs it."""

from functools import cached_property
from typing import NamedTuple

from cprm.language.words import AUXILIARIES, SUBJECTS, Word, normal

COMPLEMENT, REPORT, OBJECT, SUBJECT, PATH, STATE = (
    "complement",
    "report",
    "object",
    "subject",
    "path",
    "state",
)

GRAMMAR = (
    *("past", "present", "perfect", "progressive", "perfect progressive", "resultative", "infinitive"),
    *("imperative", "nominal", "negation", "condition", "question", "counterfactual", "prospect"),
    *("consequence", "report", "interruption"),
)
"""The features that a clause can have, beside its modal."""

_PREPOSITIONS = ("prep", "agent", "dative")
NOTHING = frozenset({"no", "neither", "none", "nobody", "nothing"})
_LEAVING = frozenset({"leave", "send", "keep", "find"})
"""Verbs after whose object a participle is said of that object: "left the firm reeling"."""
_OWN_DOING = frozenset(map(normal, ("spend", "promise")))
"""Verbs after whose object a verb is still said of the subject: "spent a year stumbling"."""
_JUDGING = frozenset(
    {
        "thank",
        "blame",
        "praise",
        "punish",
        "fine",
        "jail",
        "arrest",
        "accuse",
        "suspect",
        "convict",
        "criticize",
    }
)
_CONDITIONS = frozenset({"shape", "condition", "form"})
"""Nouns whose adjective is said of their holder: "is in robust shape"."""
IFS = frozenset({"if", "unless", "whether", "lest", "provided", "assuming", "supposing"})
_TEMPORAL = frozenset({"when", "once", "until", "till", "before", "after"})
DEFINITE = frozenset({"the", "this", "that", "these", "those"})
PARTITIVES = frozenset(
    {"many", "most", "some", "much", "all", "one", "both", "several", "none", "part", "half"}
)
_MODAL_SPELLINGS = {"wo": "will", "'ll": "will", "ca": "can", "'d": "would", "sha": "shall"}


class Path(NamedTuple):
    """A prepositional phrase. `words` spell its preposition: "out", "of"."""

    words: tuple[Word, ...]
    ground: Word

    @property
    def preposition(self) -> str:
        return " ".join(word.lower for word in self.words)


class Link(NamedTuple):
    """How a word hangs from the one that governs it. `path` is set if it does so through a preposition."""

    relation: str
    governor: Word
    path: Path | None = None


class Clauses:
    """The clause of each word of one text, made when first asked for."""

    def __init__(self) -> None:
        self._made: dict[Word, Clause] = {}

    def __getitem__(self, word: Word) -> "Clause":
        if word not in self._made:
            self._made[word] = Clause(word, self)
        return self._made[word]


class Clause:
    """A predicate with what surrounds it. Subjects and objects are logical: a passive is undone."""

    def __init__(self, predicate: Word, clauses: Clauses) -> None:
        self.predicate = predicate
        self._clauses = clauses
        self.first = predicate
        """The first of the coordinated words that this one is among, which holds their place in the tree."""
        while self.first.dep == "conj" and self.first.head and _shares_place(self.first, self.first.head):
            self.first = self.first.head
        self.auxiliaries = predicate.dependents(*AUXILIARIES)
        if not self.auxiliaries and predicate.tag in ("VB", "VBG", "VBN"):
            shared = self.first.dependents(*AUXILIARIES)
            self.auxiliaries = shared if predicate.tag == self.first.tag else shared[:1]

    def of(self, word: Word) -> "Clause":
        """The clause of another word of the text."""
        return self._clauses[word]

    @cached_property
    def passive(self) -> bool:
        word = self.predicate
        if word.tag not in ("VBN", "VBD"):
            return word.tag == "JJ" and word.lower.endswith("ed")
        if self.auxiliaries:
            return any(each.dep == "auxpass" or each.lemma == "be" for each in self.auxiliaries)
        aside = (before := word.neighbour(-1)) is not None and before.text == "," and not word.child("dobj")
        bare = word.tag == "VBN" and (aside or not self.first.child("nsubj", "dobj"))
        return bare or self.first.dep == "amod" or word.child("agent") is not None

    @cached_property
    def paths(self) -> list[Path]:
        carriers = [self.predicate, *self.predicate.dependents("advmod", "prt")]
        found = [
            path for word in carriers for each in word.dependents(*_PREPOSITIONS) for path in _paths(each)
        ]
        return [Path(_with_particle(path.words), path.ground) for path in found]

    @property
    def particles(self) -> list[Word]:
        return self.predicate.dependents("prt")

    @cached_property
    def modifiers(self) -> list[Word]:
        """Adverbs and adjectives on the predicate, and those on them: "very", "slowly"."""
        own = self.predicate.dependents("advmod", "amod", "neg", "det", "npadvmod", "compound", "quantmod")
        own += [adverb for word in self.auxiliaries for adverb in word.dependents("advmod")]
        return own + [inner for word in own for inner in word.dependents("advmod", "conj")]

    @cached_property
    def link(self) -> Link | None:
        word, head = self.first, self.first.head
        if head is None:
            return None
        if word.dep in ("pobj", "pcomp") or (word.dep == "amod" and head.tag == "IN"):
            return _path_link(head, self.predicate)
        resultant = (word.dep == "advmod" and head.lemma == "be") or (word.dep == "dobj" and word.tag == "JJ")
        if resultant or word.dep in ("acomp", "attr", "oprd"):
            return Link(STATE, head)
        if word.dep == "xcomp" or (word.dep in ("ccomp", "acl", "relcl", "advcl") and self._is_infinitive):
            return Link(COMPLEMENT, head)
        if word.dep == "ccomp" or (word.dep == "acl" and self.finite):
            return Link(REPORT if self.finite else COMPLEMENT, head)
        if word.dep in ("dobj", "nsubjpass"):
            return Link(OBJECT, head)
        if word.dep in SUBJECTS:
            return Link(SUBJECT, (head.lemma == "be" and head.child("acomp", "attr", "advmod")) or head)
        return None

    @cached_property
    def finite(self) -> bool:
        leader = self.auxiliaries[0] if self.auxiliaries else self.predicate
        if leader.tag == "VBD" and self.first.dep in ("amod", "acl"):
            return self.first.child(*SUBJECTS) is not None
        return leader.tag in ("VBZ", "VBP", "VBD", "MD")

    @cached_property
    def modal(self) -> str | None:
        """Such as "may", or "may have" before a perfect."""
        for word in self.auxiliaries:
            if word.tag == "MD":
                modal = _MODAL_SPELLINGS.get(word.lower, word.lower)
                return f"{modal} have" if any(each.lemma == "have" for each in self.auxiliaries) else modal
        return None

    @cached_property
    def tense(self) -> str | None:
        """One of "past", "present" and "future"; None unless the clause is finite."""
        if not self.finite:
            return None
        if self.modal:
            return "past" if self.modal.endswith("have") else "future"
        leader = (self.auxiliaries or [self.predicate])[0]
        # "It swam" cannot be in the present, whatever the parser says.
        single = leader is self.predicate and any(
            each.lower in ("he", "she", "it") for each in leader.dependents("nsubj")
        )
        mistagged = leader.tag == "VBP" and single and leader.lemma not in ("be", "have", "do")
        return "past" if leader.tag == "VBD" or mistagged else "present"

    @cached_property
    def form(self) -> str:
        """The one of `GRAMMAR` that gives the predicate its tense and aspect."""
        word = self.predicate
        if not word.is_verb:
            return "nominal"
        perfect = any(each.lemma == "have" for each in self.auxiliaries)
        if word.tag == "VBG" or any(each.lower == "being" for each in self.auxiliaries):
            return "perfect progressive" if perfect and word.lower != "having" else "progressive"
        if perfect:
            return "present" if word.lemma == "be" and self.tense == "present" else "perfect"
        if self._is_infinitive:
            return "infinitive"
        if self.tense == "past":
            return "past"
        if word.tag in ("VBN", "VBD"):
            return "resultative"
        commands = word.tag == "VB" and self.first.head is None and not self.first.child(*SUBJECTS)
        return "imperative" if commands else "present"

    @cached_property
    def negated(self) -> bool:
        word = self.predicate
        for carrier in (word, *self.auxiliaries, *word.dependents("cc")):
            for negation in carrier.dependents("neg", "preconj", "det"):
                after = negation.neighbour(1)
                if negation.dep == "neg" and after and after.lower in ("only", "just", "longer"):
                    continue
                if negation.dep == "neg" or negation.lower in NOTHING:
                    return True
        if word.is_verb and [each.lower for each in word.sentence[max(0, word.index - 2) : word.index]] in (
            ["instead", "of"],
            ["rather", "than"],
        ):
            return True
        joiners = word.head.dependents("cc") if word.head and word is not self.first else []
        if word.head and any(each.lower in ("or", "nor") for each in joiners):
            return self._clauses[word.head].negated
        subject = self.first.child(*SUBJECTS)
        quantifiers = [subject, *subject.dependents("det", "preconj")] if subject else []
        few = subject is not None and subject.lower == "few" and not subject.children
        return few or any(each.lower in NOTHING for each in quantifiers)

    @property
    def connective(self) -> str | None:
        """The conjunction or preposition that introduces the clause: "after", "although"."""
        mark = self.first.child("mark")
        if mark is None and self.link and self.link.path:
            return self.link.path.preposition
        return mark.lower if mark else None

    @property
    def mood(self) -> str | None:
        """Where the clause asserts nothing: "condition", "counterfactual", "prospect" or "question"."""
        if not self.finite:  # "if approved", and a verb that the parser took for a noun
            return "condition" if self.connective in ("if", "unless") else None
        if self.supposes:
            perfect = self.form == "perfect" or self.predicate.sentence[0].lower == "had"
            unreal = perfect and self.tense == "past" and self.connective != "whether"
            return "counterfactual" if unreal and self._main.modal else "condition"
        opener = self.first.child("mark", "advmod")
        if self.first.dep == "advcl" and opener and opener.lower in _TEMPORAL and self.tense == "present":
            return "prospect" if self._main.tense == "future" or self._main.form == "imperative" else None
        sentence = self.predicate.sentence
        asks = self.first.head is None and sentence[-1].text == "?" and not sentence[0].tag.startswith("W")
        return "question" if asks and not any(word.tag == "WRB" for word in self.modifiers) else None

    @cached_property
    def supposes(self) -> bool:
        """As "if they sell" does, and "had they sold", and what is joined to either."""
        word = self.first
        if word.dep == "conj" and word.head and not word.child("mark") and word.head.dep == "advcl":
            return self._clauses[word.head].supposes
        auxiliary, subject = word.child("aux"), word.child(*SUBJECTS)
        if auxiliary and subject and auxiliary.index < subject.index and word.dep == "advcl":
            return auxiliary.lower in ("had", "should", "were")
        opens = (
            word.sentence[0].lower == "had" and word.tag in ("VBN", "VBD") and word.sentence[-1].text != "?"
        )
        if opens and word.head and word.index < word.head.index and self._main.modal:
            return True
        conceded = any(each.lower == "even" for each in word.children) and self.tense == "past"
        return self.connective in IFS and not conceded

    @property
    def _main(self) -> "Clause":
        return self._clauses[self.first.head or self.first]

    @cached_property
    def subjects(self) -> list[Word]:
        if self.passive:
            return [path.ground for path in self.paths if path.preposition == "by"]
        return self.holders

    @cached_property
    def objects(self) -> list[Word]:
        if self.passive:
            return self.holders
        word = self.predicate
        found = word.child("dobj")
        if found is None and (partner := word.child("conj")) and partner.index == word.index + 2:
            found = partner.child("dobj")  # "squeezed and broke the firm"
        return self._spelled_out(found) if found else []

    @cached_property
    def holders(self) -> list[Word]:
        """What the predicate is said of on the surface, even if the clause has no subject of its own."""
        word, head = self.first, self.first.head
        if subject := self.predicate.child(*SUBJECTS) or word.child(*SUBJECTS):
            return self._spelled_out(subject)
        if head is None:
            return []
        if word.dep == "amod" and head.lemma in _CONDITIONS and head.dep == "pobj":
            return self._clauses[head].holders
        if word.dep in ("amod", "relcl") and head.tag != "IN":
            return [head]
        if word.dep in ("acl", "appos") and head.is_noun:
            owner = head.child("poss") if self._is_infinitive else None
            return [owner or head]
        link = self.link
        if link and link.relation == SUBJECT:
            return []
        governor = self._clauses[link.governor if link else head]
        controlled = link is not None and link.relation != OBJECT and word.dep != "advcl"
        controlled = controlled and governor.predicate.lemma not in _OWN_DOING
        if controlled and governor.objects and (not word.is_verb or word.dep == "xcomp" or _is_from(link)):
            return governor.objects
        if word.dep == "advcl" and head.lemma in _LEAVING and governor.objects and word.index > head.index:
            return governor.objects
        if governor.predicate.is_noun and (owner := governor.predicate.child("poss")):
            return [owner]
        return governor.holders

    @property
    def _is_infinitive(self) -> bool:
        return bool(self.auxiliaries) and self.auxiliaries[0].lower == "to"

    def _spelled_out(self, word: Word) -> list[Word]:
        """The nouns that a participant comes to: both of "A and B", the noun behind "which" or "most of"."""
        if word.tag in ("WDT", "WP") and self.first.head:
            cleft = self.first.head.child("attr") if self.first.head.lemma == "be" else None
            return [cleft or self.first.head]  # "It is Peru that is ill."
        if word.lower in PARTITIVES and (whole := self._clauses[word].paths):
            word = whole[0].ground
        return coordinated(word)


def coordinated(word: Word) -> list[Word]:
    found = [word]
    for each in found:
        found += [other for other in each.dependents("conj") if other.is_verb == word.is_verb]
    return found


def _is_from(link: Link | None) -> bool:
    """Whether a verb after a preposition is said of the governor's object: "kept him from going"."""
    if link is None or link.path is None:
        return False
    return link.path.preposition in ("from", "into") or link.governor.lemma in _JUDGING


def _shares_place(word: Word, head: Word) -> bool:
    return not word.child(*SUBJECTS) and (word.is_verb == head.is_verb or head.head is not None)


def _paths(preposition: Word) -> list[Path]:
    own = [Path((preposition,), ground) for ground in preposition.dependents("pobj", "pcomp")]
    inner = [path for each in preposition.dependents("prep") for path in _paths(each)]
    joined = [path for each in preposition.dependents("conj") for path in _paths(each)]
    return own + [Path((preposition, *path.words), path.ground) for path in inner] + joined


def _with_particle(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Make "out of" one preposition, however the parser attaches its halves."""
    before = words[0].neighbour(-1)
    return (before, *words) if before and before.lower == "out" and words[0].lower == "of" else words


def _path_link(preposition: Word, ground: Word) -> Link | None:
    path = Path(_with_particle((preposition,)), ground)
    for governor in preposition.ancestors():
        if governor.tag not in ("IN", "TO", "RP") and governor.lower not in ("back", "away", "out", "deeper"):
            return Link(PATH, governor, path)
    return None
