"""Questions about a reading, with the bundled WordNet."""

from functools import lru_cache

from cprm.api import lexical
from cprm.collector import collecting_rarely
from cprm.formats import arrays
from cprm.reading.knowledge import Knowledge
from cprm.reading.questions.answer import Answer
from cprm.reading.questions.asker import Asker, Language
from cprm.reading.questions.meanings import KIND, VERSION
from cprm.reading.results import Reading


def answer(knowledge: Knowledge, reading: Reading, statement: str) -> Answer:
    return _asker(knowledge, reading).answer(statement)


@lru_cache(maxsize=4)
def _asker(knowledge: Knowledge, reading: Reading) -> Asker:
    """A reading holds no parse tree, so its text is parsed again, once for a run of questions."""
    with collecting_rarely():
        return Asker(_language(knowledge), reading)


@lru_cache(maxsize=8)
def _language(knowledge: Knowledge) -> Language:
    return Language(knowledge, arrays.load(lexical.TABLES / "verbs.arrays", KIND, VERSION))
