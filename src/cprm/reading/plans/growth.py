"""A story's network grows verb by verb, from the first one that calls up a plan."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cprm.language.attachments import Attachments
from cprm.language.clauses import Clauses
from cprm.language.entities import Discourse
from cprm.language.referents import Referent
from cprm.language.words import AUXILIARIES, Word
from cprm.reading.plans.accounts import Matcher
from cprm.reading.plans.acts import Act, Acts, Said
from cprm.reading.plans.asking import Asker
from cprm.reading.plans.building import Network
from cprm.reading.plans.hypotheses import Hypothesis
from cprm.reading.plans.library import RECIPIENT, SUBJECT
from cprm.reading.plans.markers import Markers
from cprm.reading.plans.questions import Question
from cprm.reading.plans.settling import LOOK_BACK, Settler


class Move(NamedTuple):
    number: int
    who: Referent | None
    where: Referent


class Plot(NamedTuple):
    plans: list[Hypothesis]
    moves: list[Move]
    exact: bool
    referent: Callable[[Word], Referent | None]


def grow(
    sentences: Sequence[list[Word]],
    clauses: Clauses,
    discourse: Discourse,
    markers: Markers,
    alternatives: Callable[[list[Word]], Attachments],
    asked: dict[tuple[str, Word], Question],
) -> Plot:
    """`asked` starts with the pronouns, and ends with every question that was raised, with its belief."""
    asker = Asker(discourse, markers, asked)
    acts, network = Acts(markers, clauses, asker, alternatives), Network(markers, Matcher(markers, asker))
    settler = Settler(network, asked.values())
    waiting: deque[Said] = deque(maxlen=LOOK_BACK)
    moves: list[Move] = []
    number = 0
    for at, sentence in enumerate(sentences):
        network.begin(sentence, at)
        for verb in filter(_tells, sentence):
            said, number = Said(clauses[verb], at, number, acts), number + 1
            acts.note_holding(said)
            waiting.append(said)
            hopeful = network.hypotheses or network.topics or acts.may_evoke(verb)
            if hopeful and (network.hypotheses or any(map(network.evoking, said.acts))):
                while waiting:
                    for act in waiting.popleft().acts:
                        network.add(act)
                        moves += _moves(act, discourse)
                settler.after(said.number, sentence[-1].end)
    settler.finish()
    return Plot(settler.plans, moves, settler.exact, discourse.referent)


def _moves(act: Act, discourse: Discourse) -> Iterator[Move]:
    cases = act.phrasings[0].cases if act.alongside and not act.denied else {}
    who, where = (
        discourse.referent(cases[each][0].word) if each in cases else None for each in (SUBJECT, RECIPIENT)
    )
    if where:
        yield Move(act.number, who, where)


def _tells(word: Word) -> bool:
    return word.is_verb and word.dep not in (*AUXILIARIES, "amod", "compound", "dobj", "pobj")
