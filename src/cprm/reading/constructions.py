"""Reading by a construction grammar: its semantic specifications, and not the lexicon, say what to simulate.

An instance of the grammar's schema `Event` runs the x-schema that has its schema's name. Its roles fill those
of the x-schema or set its parameters, and its `aspect` marks the controller. The parser still finds who is
who.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from cprm.errors import Error, unknown
from cprm.grammar.ecg import Analyses, ConstructionGrammar, Instance
from cprm.language import parsing
from cprm.language.clauses import Clause, Clauses
from cprm.language.words import Word
from cprm.reading.events.aspect import Construal, Construer
from cprm.reading.events.cast import Cast
from cprm.reading.events.interpreter import Interpreter, Told
from cprm.reading.knowledge import AGENT, BASE, THEME, Knowledge, Marks
from cprm.reading.lexicon import Lexicon, Match
from cprm.reading.reader import Reader
from cprm.reading.results import Reading

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s+[^\sa-z])|\Z)", re.DOTALL)

Specified = Mapping[Word, tuple[Instance, Mapping[str, Word]]]
"""For the verb of each event: its instance, and the words that head its roles."""


@dataclass(frozen=True, repr=False, eq=False)
class ConstructedReading(Reading):
    liberties: tuple[str, ...] = ()
    """Where the analyses behind it depart from the grammar as written, or may not be the best."""

    @property
    def exact(self) -> bool:
        return super().exact and not self.liberties

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"liberties": list(self.liberties)}


def read(reader: Reader, grammar: ConstructionGrammar, text: str) -> ConstructedReading:
    sentences = parsing.parse(text)
    words = {at: word for sentence in sentences for word in sentence for at in range(word.start, word.end)}
    specified, analysed = {}, list(_analyses(grammar, text))
    for offset, event in ((at, e) for at, found in analysed for e in found[0].find(BASE) if e.head):
        fillers = {"": event, **event.roles}.items()
        heads = {
            role: words[offset + each.head[0]]
            for role, each in fillers
            if isinstance(each, Instance) and each.head
        }
        verb = heads.pop("")
        specified[verb] = event, heads
        _mend(verb, heads)
    reading = reader.read(text, sentences, partial(_Interpreter, specified))
    liberties = [each for _, found in analysed for each in found[0].liberties]
    liberties += [f"the beam was full for {found.text!r}" for _, found in analysed if found.pruned]
    parts = {each.name: getattr(reading, each.name) for each in fields(reading)}
    return ConstructedReading(**parts, liberties=tuple(dict.fromkeys(liberties)))


def _analyses(grammar: ConstructionGrammar, text: str) -> Iterator[tuple[int, Analyses]]:
    if BASE not in grammar.schemas:
        remedy = f"Let the meanings to simulate be subcases of a schema {BASE}, named as their x-schemas are."
        raise Error(f"the grammar {grammar.name} names no x-schema", remedy)
    for sentence in _SENTENCE.finditer(text):
        if not (analyses := grammar.analyse(sentence[0], k=1)):
            pieces = ", ".join(f'{each.tree.construction} "{each.tree.words}"' for each in analyses.pieces)
            remedy = f"Its largest pieces are {pieces or 'none'}. Extend the grammar, or read without one."
            raise Error(f"no analysis spans {sentence[0].strip()!r}", remedy)
        yield sentence.start(), analyses


def _mend(verb: Word, heads: Mapping[str, Word]) -> None:
    """The parser takes some verbs for nouns, and some nouns for verbs. The grammar knows better."""
    core = {role: heads[role] for role in (AGENT, THEME) if role in heads}
    nominal = [
        each for each in core.values() if each.tag.startswith(("NN", "PRP")) and each.dep != "compound"
    ]
    if verb.is_verb and len(nominal) == len(core):
        return
    verb.tag = verb.tag if verb.is_verb else "VBZ"
    verb.attach(None, "ROOT")
    for word in core.values():
        word.tag = word.tag if word.tag.startswith(("NN", "PRP")) else "NN"
        word.attach(verb, "nsubj" if word.start < verb.start else "dobj")
    for word in (each for each in verb.dependents("det", "amod", "compound", "poss") if core):
        word.attach(min(core.values(), key=lambda each: each.start), word.dep)


class _Construer(Construer):
    """What depends on a verb, as "recession" does in "fell into recession", follows the specification too."""

    def __init__(
        self, specified: Specified, knowledge: Knowledge, lexicon: Lexicon, clauses: Clauses
    ) -> None:
        super().__init__(knowledge, lexicon, clauses)
        self._given = {verb: _marks(knowledge, event) for verb, (event, _) in specified.items()}

    def __getitem__(self, word: Word) -> Construal:
        parsed = super().__getitem__(word)
        return parsed._replace(marks=self._given[word], trust=1.0) if word in self._given else parsed


class _Interpreter(Interpreter):
    def __init__(
        self, specified: Specified, knowledge: Knowledge, lexicon: Lexicon, clauses: Clauses, cast: Cast
    ) -> None:
        super().__init__(knowledge, lexicon, clauses, cast)
        self._specified, self.construer = specified, _Construer(specified, knowledge, lexicon, clauses)

    def choose(self, clause: Clause, matches: list[Match]) -> Told | None:
        verb, schemas = clause.predicate, self.knowledge.schemas
        if verb not in self._specified:
            return None if verb.is_verb else super().choose(clause, matches)
        instance, heads = self._specified[verb]
        schema = schemas[next(name for name in instance.lineage if name in schemas)]
        event = Told(clause, schema, self.construer[verb], [verb])
        event.roles = {
            role: word for role, word in heads.items() if role in (THEME, AGENT, *schema.roles.values())
        }
        for name in schema.settings.keys() & instance.roles.keys():
            if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", value := str(instance.roles[name])):
                raise Error(
                    f"the {name} of {verb.text!r} is {value}, not a number", 'Assign it one, like "0.5".'
                )
            event.parameters[name] = float(value)
        theme = self.cast[event.roles[THEME]] if THEME in event.roles and schema.name != BASE else None
        event.themes = list(filter(None, [theme and self.abstract(event, theme)]))
        return event


def _marks(knowledge: Knowledge, event: Instance) -> Marks:
    """Each aspect acts on what the one that it comes `after` leaves, and the first on a plain present."""
    listed = [
        *knowledge.aspects.values(),
        *(each for found in knowledge.operators.values() for _, each in found),
    ]
    aspects = {each.name: each for each in listed}
    chain: list[Instance] = []
    link = event.get("aspect")
    while isinstance(link, Instance) and link not in chain:
        chain.append(link)
        link = link.get("after")
    marks = knowledge.aspects["grammar", "present"].apply({next(iter(knowledge.marks)): 1.0})
    for name in (str(each.roles["name"]) for each in reversed(chain) if "name" in each.roles):
        if name not in aspects:
            raise unknown("aspect", name, aspects)
        marks = aspects[name].apply(marks)
    return marks
