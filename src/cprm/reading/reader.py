"""The reader: text to events, events to each actor's course, and courses to results."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from cprm.collector import collecting_rarely
from cprm.language import attachments, chronology, parsing
from cprm.language.attachments import Attachments
from cprm.language.clauses import Clauses
from cprm.language.entities import Discourse
from cprm.language.legibility import Legible, screened
from cprm.language.words import Word, spelled
from cprm.reading.courses.course import Course
from cprm.reading.courses.episodes import Episode, episodes, simulate
from cprm.reading.events.cast import Actor, Cast
from cprm.reading.events.comparisons import compared
from cprm.reading.events.interpreter import Interpreter
from cprm.reading.knowledge import Knowledge
from cprm.reading.lexicon import Lexicon
from cprm.reading.plans import story
from cprm.reading.results import Ask, Reading
from cprm.reading.tone.evidence import Prose, Tone
from cprm.reading.tone.model import Model
from cprm.reading.tone.tokens import Tokenizer
from cprm.reading.views.report import Report, Story

if TYPE_CHECKING:
    from cprm.grammar.pcfg import Grammar
    from cprm.reading.plans.markers import Markers

Interpret = Callable[[Knowledge, Lexicon, Clauses, Cast], Interpreter]


class Reader:
    """Reads with one body of knowledge, and keeps the tables of the schemas that texts have evoked."""

    def __init__(
        self, knowledge: Knowledge, ask: Ask, markers: Callable[[], "Markers"], model: Callable[[], Model]
    ) -> None:
        """`markers` gives the plan library, and `model` the word evidence."""
        self.knowledge, self._ask, self._markers = knowledge, ask, markers
        self._lexicon = Lexicon(knowledge)
        self.tone = Tone(Tokenizer(knowledge.word_classes()), model)
        self._priors = Course(knowledge.class_of, [], [])

    def read(
        self, text: str, sentences: list[list[Word]] | None = None, interpret: Interpret = Interpreter
    ) -> Reading:
        """`sentences` and `interpret` stand in for the parser's words and for the lexicon's events."""
        return (
            self.read_all([text])[0]
            if sentences is None
            else self._read(text, Legible(text), sentences, interpret)
        )

    def read_all(self, texts: Sequence[str]) -> list[Reading]:
        """Short texts are read faster together."""
        with collecting_rarely():
            legible = [screened(text, self._lexicon) for text in texts]
            parsed = parsing.parse_all([each.text for each in legible], self._lexicon)
            return list(map(self._read, texts, legible, parsed))

    def read_with(self, grammar: "Grammar", text: str) -> Reading:
        """A grammar's parses are the alternatives to the parser's attachments."""
        legible, alternatives = screened(text, self._lexicon), partial(attachments.by_grammar, grammar)
        return self._read(text, legible, self.parse(text), alternatives=alternatives)

    def parse(self, text: str) -> list[list[Word]]:
        return parsing.parse(screened(text, self._lexicon).text, self._lexicon)

    def _read(
        self,
        given: str,
        legible: Legible,
        sentences: list[list[Word]],
        interpret: Interpret = Interpreter,
        alternatives: Callable[[list[Word]], Attachments] = attachments.plausible,
    ) -> Reading:
        text, clauses = legible.text, Clauses()
        discourse = Discourse(text, sentences, clauses, self._lexicon)
        everyday = story.Story(sentences, clauses, discourse, self._markers, alternatives)
        if everyday.apply():
            clauses = Clauses()
        cast = Cast(self.knowledge, self._lexicon, discourse, clauses)
        interpreter = interpret(self.knowledge, self._lexicon, clauses, cast)
        told = [
            each
            for one in sentences
            for each in compared(
                self.knowledge, self.tone.tokenizer, text, cast, one, interpreter.events(one)
            )
        ]
        events = {each: simulate(self.knowledge, each) for each in told}
        found = episodes(self.knowledge, events, cast, chronology.moments(sentences, clauses))
        stories = {actor: Story(own, self._course(actor, own)) for actor, own in found.items()}
        bodily = not cast.topical and any(each.schema.domain and not each.themes for each in told)
        prose = Prose(self.tone, text, (each[0].start for each in sentences), bodily=bodily)
        report = Report(self.knowledge, text, discourse, cast, events, stories)
        reading = report.reading(given, legible.skipped, self._priors, prose, self._ask)
        return everyday.added_to(reading, report.entities)

    def _course(self, actor: Actor, told: list[Episode]) -> Course:
        name = spelled(actor.name)
        if name in self.knowledge.names:
            name = spelled(self.knowledge.names[name][0])
        steps = [each.step for each in told]
        return Course(self.knowledge.class_of, steps, self.knowledge.background.get(name, ()))
