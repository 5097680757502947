"""Answers from an actor's course: "Peru is in difficulty", "The reform will fail"."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from cprm.coordinated.unrolled import Unrolled
from cprm.language.vocabulary import Sort
from cprm.language.words import Span
from cprm.reading.courses.course import OUTLOOK
from cprm.reading.knowledge import Kind, Knowledge
from cprm.reading.lexicon import Lexicon
from cprm.reading.questions.answer import OPEN, SURE
from cprm.reading.questions.consequences import bound
from cprm.reading.questions.covering import Covering
from cprm.reading.questions.facts import Facts
from cprm.reading.questions.index import Index
from cprm.reading.questions.propositions import BE, MANNER, Proposition, Thing
from cprm.reading.questions.queries import BEGUN, COMING, GOING, Query, Support
from cprm.reading.results import Entity, Event, Reading, View
from cprm.reading.tone.evidence import Hint
from cprm.reading.verbs import OBJECT, SUBJECT
from cprm.reading.wording import PLURALS
from cprm.relational.classes import Class

_MOVED = 0.12
"""A belief that no event speaks of directly counts only if the text has moved it so far from its prior."""
_SETTLED = 40
"""By this tick the priors drift no more."""
_CHANGED = 0.3
_SLOT = re.compile(r"\{(who|what|is)\}|\[([^|\]]*)\|([^\]]*)\]")
_NUMBERS = {one: f"(?:{one}|{many})" for one, many in PLURALS.items()}
_SHOWN = 3


class Views:
    def __init__(self, knowledge: Knowledge, reading: Reading, facts: Facts, covering: Covering) -> None:
        self._knowledge, self._reading, self._facts, self._covering = knowledge, reading, facts, covering
        self._lexicon = Lexicon(knowledge)
        self._mentions = sorted(facts.referents, key=lambda each: -each.start)

    @cached_property
    def _index(self) -> Index:
        return Index(self._covering, ([self._facts.builder.thing(each)] for each in self._mentions))

    def supports(self, query: Query) -> Iterator[Support]:
        proposition = query.proposition
        for claim in self._knowledge.verbs.claims:
            if claim.sketch.predicate != proposition.predicate or claim.asked not in (None, query.asked):
                continue
            found = bound(claim.sketch, proposition, self._covering)
            if found is None or any(role != MANNER or each.head != "still" for role, each in found.pop("")):
                continue
            things = [thing for name, roles in found.items() if name in "XYU" for _, thing in roles]
            undertakings = [thing for _, thing in found.get("U", ())]
            if all(self._lexicon.sort_of(each.head) is Sort.UNDERTAKING for each in undertakings):
                views = [self._view(each) for each in undertakings + things]
                if views and all(views) and views[0]:
                    yield from self._belief(views[0], claim.attribute, claim.values, query)
        subject, level = proposition.filler(SUBJECT), proposition.filler(OBJECT)
        if proposition.predicate == BE and subject and level:
            yield from self._level(subject, level, query)

    def worded(self, statement: str) -> Iterator[Support]:
        """For a statement in the words that the knowledge itself has for a value, as `cprm read` prints."""
        for (attribute, value), phrase in self._knowledge.phrases.items():
            for past in (False, True) if "{who}" in phrase or "{what}" in phrase else ():
                if found := re.fullmatch(_pattern(phrase, past), statement.rstrip("."), re.IGNORECASE):
                    view = self._reading.about([found[1], re.sub("(?i)^the ", "", found[1])])
                    query = Query(Proposition(BE, ()), BEGUN if past else GOING)
                    yield from self._belief(view, attribute, (value,), query) if view else ()

    def _level(self, subject: Thing, level: Thing, query: Query) -> Iterator[Support]:
        """For "growth is high" and "Peru's debt is low"."""
        kind, classes = self._lexicon.listed_kind(subject.head), self._knowledge.class_of
        named = next((each for each in subject.heads if each in classes), None)
        attribute = named or (kind.map.measures if kind and kind.map else None)
        if attribute is None or level.head not in classes[attribute].attributes[attribute].values:
            return
        others = [each for role, each in query.proposition.roles if role not in (SUBJECT, OBJECT)]
        owners = [
            *(self._reading.about(each) for each in sorted(subject.qualifiers)),
            *map(self._view, others),
        ]
        if all(owners) and (view := owners[0] if owners else self._view(subject) or self._only()):
            yield from self._belief(view, attribute, (level.head,), query)

    def _only(self) -> View | None:
        return views[0] if len(views := self._reading.views) == 1 else None

    def _view(self, asked: Thing) -> View | None:
        """That of the latest mention that fits, or else that of the actor that it must belong to."""
        words = (self._mentions[at] for at in sorted(self._index.covering(asked)))
        for names in dict.fromkeys((self._facts.referents[each].name, each.text) for each in words):
            if (view := self._reading.about(names)) and view.informed:
                return view
        kind = self._lexicon.listed_kind(asked.head)
        if kind is None or kind.sort not in (Sort.UNDERTAKING, Sort.INSTITUTION, Sort.COUNTRY):
            return None
        if asked.qualifiers:
            views = [self._reading.about(each) for each in sorted(asked.qualifiers)]
        elif kind.sort is Sort.UNDERTAKING:  # "The plan" for "the programme".
            others = [each for each in self._reading.entities if self._kind(each).sort is Sort.UNDERTAKING]
            views = [self._reading.about(each.name) for each in others]
        else:
            views = [each for each in self._reading.views if self._kind(each.entity).is_a(*kind.belongs_to)]
        return views[0] if len(set(views)) == 1 else None

    def _kind(self, entity: Entity) -> Kind:
        return self._knowledge.kinds[entity.kind]

    def _belief(self, view: View, attribute: str, values: Sequence[str], query: Query) -> Iterator[Support]:
        if not view.informed:
            return
        series = view.series(attribute)
        shares = [sum(each) for each in zip(*(series[value] for value in values), strict=True)]
        if query.earlier or query.asked == BEGUN:
            # Tick 0 only echoes the first that is told, unless that is a change.
            first = int(abs(shares[0] - shares[1]) < _CHANGED)
            if not (ticks := range(first, view.now + (not query.earlier))):
                return
            tick = max(ticks, key=shares.__getitem__)
        else:
            tick = len(shares) - 1 if query.asked == COMING or attribute == OUTLOOK else view.now
        said = [each for each in (*view.inferences, *view.conclusions) if each.attribute == attribute]
        priors = _priors(self._knowledge.class_of[attribute], attribute, min(tick, _SETTLED))
        moved = max(abs(belief[tick] - prior) for belief, prior in zip(series.values(), priors, strict=True))
        if said or moved > _MOVED:
            events = list(dict.fromkeys(id(event) for each in said for event in each.events))
            behind = [each for each in view.events if not events or id(each) in events][-_SHOWN:]
            belief = f"P({attribute} = {' or '.join(values)}) at tick {tick} is {shares[tick]:.2f}"
            claim = f"In the course of {view.entity.name}, {belief}."
            grounds: list[Event | Hint] = [*behind, *(view.hints[-_SHOWN:] if attribute == OUTLOOK else ())]
            reasons, spans = [claim, *(each.why() for each in grounds)], tuple(each.span for each in grounds)
            ahead = query.asked == COMING or attribute == OUTLOOK
            trust = min((self._trust(each, ahead) for each in spans), default=1.0)
            for each in view.inferences:  # What is vouched for is enough, if it says the same.
                if each.attribute == attribute and each.events:
                    own = min(self._trust(event.span, ahead) for event in each.events)
                    if own > SURE and (each.value in values) == (shares[tick] > OPEN):
                        trust = max(trust, own)
            if trust < 1:
                reasons.append(f"The text vouches for that with probability {trust:.2f}.")
            yield Support(OPEN + trust * (shares[tick] - OPEN), tuple(reasons), spans)

    def _trust(self, span: Span, ahead: bool) -> float:
        """A course takes in what is only supposed, claimed or foretold. An answer must not."""
        return self._facts.trust(span) * (ahead or not self._facts.is_foretold(span))


@lru_cache(maxsize=1024)
def _priors(of: Class, attribute: str, tick: int) -> list[float]:
    """Beliefs drift even if nothing is told, so the prior is that of the same tick."""
    model = Unrolled()
    variable = model.instance(of, tick + 1)[tick][attribute]
    return list(model.smooth()[variable])


@lru_cache(maxsize=1024)
def _pattern(phrase: str, past: bool) -> str:
    pieces, last = [], 0
    for found in _SLOT.finditer(phrase):
        verb = ("was" if past else "is") if found[1] == "is" else found[2 if past else 3]
        pieces += [
            re.escape(phrase[last : found.start()]),
            "(.+)" if verb is None else _NUMBERS.get(verb, re.escape(verb)),
        ]
        last = found.end()
    return "".join(pieces) + re.escape(phrase[last:])
