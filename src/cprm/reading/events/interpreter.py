"""The events that a text tells of: the schema that each predicate evokes, with its roles and parameters."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from cprm.language.clauses import COMPLEMENT, OBJECT, Clause, Clauses
from cprm.language.vocabulary import ACTORS, Sort
from cprm.language.words import AUXILIARIES, Word
from cprm.reading.events.aspect import Construal, Construer
from cprm.reading.events.cast import Cast, Participant
from cprm.reading.events.roles import Roles, is_adverse
from cprm.reading.knowledge import AGENT, BASE, THEME, TRANSIT, Knowledge
from cprm.reading.lexicon import PARTY, WILDCARDS, Lexicon, Match
from cprm.reading.schemas import DECISIVE, DOER, RIVAL, Evidence, Schema
from cprm.reading.sources import Figure

_OF_TRANSIT = ("into", "out of", "toward", "towards")
_UNTOLD = 3
"""How many concrete and abstract participants a text is credited with before it begins."""
_DEGREE = "degree"
_FAVOUR = "favour"
"""The parameter that shows what the writer thinks of a deed."""


@dataclass(eq=False)
class Told:
    """An event as the text tells it. `themes` are the abstract ones: with none, it is literal."""

    clause: Clause
    schema: Schema
    construal: Construal
    words: list[Word]
    fixed: list[Word] = field(default_factory=list)
    """The words that its pattern names."""
    roles: dict[str, Word] = field(default_factory=dict)
    themes: list[Participant] = field(default_factory=list)
    parties: list[tuple[str, Participant]] = field(default_factory=list)
    """The fillers of the other roles that its maps speak of."""
    figure: Figure | None = None
    """The general map that makes it a metaphor, if its schema's own maps do not."""
    parameters: dict[str, float] = field(default_factory=dict)
    silent: bool = False
    """Whether it leaves the evidence to where it leads, as "marching" does in "marching toward collapse"."""
    carrier_of: "Told | None" = None
    """The event that this one only starts, stops or leads to, as "removed" does in "removed obstacles"."""


class Interpreter:
    """Finds the events of one text. A subclass may `choose` them otherwise, and bring its own `construer`."""

    def __init__(self, knowledge: Knowledge, lexicon: Lexicon, clauses: Clauses, cast: Cast) -> None:
        self.knowledge, self._lexicon, self._clauses, self.cast = knowledge, lexicon, clauses, cast
        self.construer = Construer(knowledge, lexicon, clauses)
        self._roles = Roles(clauses, cast)
        self._told_of: Counter[bool] = Counter()
        """How many of the participants so far were concrete, and how many were not."""

    def events(self, sentence: list[Word]) -> list[Told]:
        found: dict[Word, Told] = {}
        taken: set[Word] = set()
        options = {word: self._lexicon.matches(self._clauses[word]) for word in sentence}
        # An idiom claims its words before any of them can evoke a schema alone.
        for word in sorted(sentence, key=lambda each: -len(options[each][0].words) if options[each] else 0):
            clause = self._clauses[word]
            matches = (options[word] or self._guesses(clause)) if word not in taken else []
            evoked = self.choose(clause, [each for each in matches if taken.isdisjoint(_fixed(each))])
            taken.update(evoked.fixed if evoked else ())
            if evoked and (evoked.themes or word.is_verb or (evoked.schema.domain and word.is_noun)):
                found[word] = evoked
            elif self.construer.is_event(word):
                found[word] = self._plain(clause)
        for event in found.values():
            self._defer(event, found)
        self._find_figures(sentence, found.values())
        return sorted(found.values(), key=lambda each: each.clause.predicate.index)

    def _find_figures(self, sentence: list[Word], events: Iterable[Told]) -> None:
        """The more concrete the text has been so far, the surer it must be that a noun is abstract."""
        sources, dictionary = self.knowledge.sources, self.knowledge.dictionary
        odds = min(1.0, (self._told_of[False] + _UNTOLD) / (self._told_of[True] + _UNTOLD))
        for event in events:
            if event.clause.predicate.is_verb and not (event.themes and event.schema.domain):
                event.figure = sources.figure(dictionary, event.clause, odds)
        self._told_of.update(each.kind.map is None for each in map(self.cast.__getitem__, sentence) if each)

    def choose(self, clause: Clause, matches: list[Match]) -> Told | None:
        """The first reading that concerns an actor or is no metaphor; failing that, the first of all."""
        literal = None
        for event in filter(None, (self._evoked(clause, match) for match in matches)):
            if event.themes or (event.schema.domain is None and not literal):
                return event
            literal = literal or event
        return literal

    def _guesses(self, clause: Clause) -> list[Match]:
        """Looking a verb up is slow, and matters only if it is said of an actor."""
        word = clause.predicate
        if not word.is_verb or word.dep in AUXILIARIES or word.lemma in ("be", "have", "do"):
            return []
        concerned = (self.cast[each] for each in (*clause.subjects, *clause.objects))
        return self._lexicon.by_meaning(word) if any(each and each.actor for each in concerned) else []

    def _plain(self, clause: Clause) -> Told:
        schema = self.knowledge.schemas[BASE]
        event = Told(clause, schema, self.construer[clause.predicate], [clause.predicate])
        acts = clause.objects or clause.passive
        self._fill(event, clause.objects if acts else clause.subjects, clause.subjects if acts else [])
        if any(_FAVOUR in self.knowledge.modifiers.get(each.lower, ()) for each in clause.modifiers):
            self._set_parameters(event)
            event.themes = self._roles.parties(clause.subjects)
            event.parties = [(DOER, each) for each in event.themes]
        return event

    def _evoked(self, clause: Clause, match: Match) -> Told | None:
        category, schema = match.trigger.category, match.trigger.schema
        found: tuple[list[Word], list[Word]] | None
        nominal = category in ("nouns", "exertions") or (category == "verbs" and clause.predicate.is_noun)
        if nominal and self._only_governs(clause.predicate, match):
            return None
        party = match.word_for(PARTY)
        if party and not self._roles.are_opposed([party], clause.subjects):
            return None
        if nominal:
            found = self._roles.of_noun(clause, match)
        elif category == "adjectives":
            found = clause.holders, []
        else:
            found = self._roles.of_verb(clause, match)
        if found is None:
            return None
        themes, agents = found
        construal, fixed = self.construer.as_idiom(clause.predicate, match.words), _fixed(match)
        if any(each.child("det") and self._clauses[each].negated for each in fixed[1:]):
            construal = self.construer.denied(construal)  # "found no way"
        event = Told(clause, schema, construal, match.words, fixed)
        self._fill(event, themes, agents)
        inherited = nominal and not themes and not self._roles.holds_thing(clause, match)
        participants = self._inherited(event) if inherited else [self.cast[each] for each in themes]
        if not themes and not nominal and (clause.passive or match.trigger.pattern.head):
            participants = [self.cast.topic(clause.predicate, self.cast[agents[0]] if agents else None)]
        event.themes = [each for each in (self.abstract(event, one) for one in participants if one) if each]
        if schema.requires and not event.themes:
            return None
        self._set_parameters(event)
        if event.themes:
            self._add_parties(event, match)
        return event

    def _add_parties(self, event: Told, match: Match) -> None:
        wanted, roles = event.schema.mapped_roles, event.roles
        event.parties = [
            (role, found)
            for role, word in roles.items()
            if role in wanted - {THEME, RIVAL} and (found := self.cast[word])
        ]
        if RIVAL in wanted:
            others = [roles.get(RIVAL), roles.get(AGENT), *map(match.word_for, WILDCARDS)]
            own = [each.actor for each in event.themes]
            rivals = [each for each in self._roles.parties([*filter(None, others)]) if each.actor not in own]
            event.parties += [(RIVAL, each) for each in rivals[:1]]
            if rivals:  # A country that outruns "its rivals" does not share their fate.
                event.themes = [
                    each._replace(whole=None) if each.whole is rivals[0].actor else each
                    for each in event.themes
                ]
        if match.trigger.category in ("causatives", "exertions"):
            doers = self._roles.parties([roles[AGENT]] if AGENT in roles else [])
        else:
            doers = event.themes
        event.parties += [(DOER, each) for each in doers]

    def _only_governs(self, noun: Word, match: Match) -> bool:
        """Whether it is there for the sake of what follows: "on the brink of recovery" tells of no fall."""
        found = self._lexicon.operators("governs", noun)
        return any(
            aspect.decides and words[-1].head is noun and words[-1] not in match.words
            for words, aspect in found
        )

    def _inherited(self, event: Told) -> list[Participant | None]:
        """The themes of a noun that names none: those of the words above it, or else the text's topic."""
        clause = event.clause
        agent = self.cast[event.roles[AGENT]] if AGENT in event.roles else None
        holders = [found for each in clause.holders if (found := self.cast[each]) != agent]
        known = [each for each in holders if each and "onlooker" not in each.kind.flags]
        if known and THEME not in event.roles:
            event.roles[THEME] = clause.holders[0]
        if event.schema.domain is None:
            known = [each for each in known if each.actor]
        # "Debt caused a collapse" is not the debt's collapse, and in "debt is a burden" it bears none.
        caused = clause.link is not None and clause.link.relation == OBJECT
        known = [
            self.cast.itself(each.actor)
            if each.actor and (caused or (clause.first.dep == "attr" and is_adverse(each)))
            else each
            for each in known
        ]
        return [*known] or [self.cast.topic(clause.predicate, agent)]

    def abstract(self, event: Told, participant: Participant) -> Participant | None:
        """The participant, if the event is to be taken as being about its actor."""
        kind, schema = participant.kind, event.schema
        if schema.requires and not kind.is_a(*schema.requires):
            return None
        # Of a vague abstraction it is not known whether more is better, or what a passing adjective means.
        unsure = event.clause.predicate.dep == "amod" or "scalar" in schema.flags
        if (vague := self.cast.is_vague(kind)) and unsure:
            return None
        if "bodily" not in kind.flags and not vague:
            return participant if participant.actor else None
        grounds = [each.ground for each in event.clause.paths if each.preposition in schema.roles]
        around = [self.cast[each] for each in (*grounds, *event.clause.objects) if each not in event.words]
        kinds = [each.kind for each in around if each and each.referent is not participant.referent]
        topical = any("topical" in each.flags and each.sort not in (*ACTORS, Sort.PERSON) for each in kinds)
        if participant.actor:
            concrete = any(each.sort is Sort.THING and "scenery" not in each.flags for each in kinds)
            return participant if topical or not concrete or schema.domain is None else None
        if topical and kind.sort is Sort.PERSON and participant.referent:  # "She is drowning in debt."
            return self.cast.itself(self.cast.actor_for(participant.referent))
        return None

    def _fill(self, event: Told, themes: list[Word], agents: list[Word]) -> None:
        event.roles = {role: words[0] for role, words in ((THEME, themes), (AGENT, agents)) if words}
        for path in event.clause.paths:
            if path.preposition in event.schema.roles and path.ground not in event.roles.values():
                event.roles.setdefault(event.schema.roles[path.preposition], path.ground)

    def _set_parameters(self, event: Told) -> None:
        modifiers = list(event.clause.modifiers)
        modifiers += [each for word in event.words[1:] for each in word.dependents("amod")]
        if governor := event.construal.governor:
            modifiers += governor.dependents("advmod")
        declared = event.schema.settings
        for word in modifiers:
            settings = self.knowledge.modifiers.get(word.lower, {}) if word not in event.words else {}
            if settings := {name: value for name, value in settings.items() if name in declared}:
                event.parameters = settings | event.parameters
                event.words = [*event.words, word]
        if _DEGREE in event.parameters:  # To dip slightly is less than to plunge slightly.
            event.parameters[_DEGREE] = round(event.parameters[_DEGREE] * declared[_DEGREE], 3)

    def _defer(self, event: Told, found: dict[Word, Told]) -> None:
        """Let a governor that only gives this event its aspect say nothing else: "stopped falling"."""
        aspect, governor = event.construal.aspect, event.construal.governor
        link = event.clause.link
        if governor not in found or governor is None or link is None:
            return
        above = found[governor]
        if above.themes and event.clause.predicate in above.fixed:  # "ceased trading"
            return
        verbal = link.relation == COMPLEMENT and aspect and all(each.lower != "to" for each in above.words)
        decided = aspect and aspect.decides and event.themes and governor.is_verb and _overlap(event, above)
        removes = (
            aspect and event.schema.domain and link.relation == OBJECT and "scalar" in above.schema.flags
        )
        if verbal or removes or (decided and not above.themes):  # To lift a burden is not to raise it.
            above.schema, above.themes, above.parameters = self.knowledge.schemas[BASE], [], {}
            above.parties = []
        ahead = [each.construal.share("ready") > 0.5 for each in (event, above)]
        on_way = ahead == [True, False] and _agree(event, above)
        # "Racing toward the finish line" is progress still, and "avoided bankruptcy" is news in itself.
        above.silent |= bool(decided) and not on_way and DECISIVE not in above.schema.flags
        if above.schema.name == BASE and event.themes and not event.clause.predicate.is_verb:
            above.carrier_of = event
            if event.schema.domain is None and link.path and link.path.preposition in _OF_TRANSIT:
                above.schema, above.themes = self.knowledge.schemas[TRANSIT], event.themes
                above.carrier_of, above.silent = None, True


def _of_theme(event: Told) -> list[Evidence]:
    """What its maps say of its theme whatever the manner, the most general first."""
    lines = [line for each in event.schema.maps() for line in each.evidence]
    return [line for line in reversed(lines) if line.role == THEME and line.condition == 1.0]


def _overlap(one: Told, other: Told) -> bool:
    """Whether two events speak of the same attribute."""
    first, second = ({line.attribute for line in _of_theme(told)} for told in (one, other))
    return not first.isdisjoint(second)


def _agree(one: Told, other: Told) -> bool:
    """Whether two events favour the same value of most attributes that both speak of."""
    first, second = (
        {
            line.attribute: max(line.likelihoods, key=line.likelihoods.__getitem__)
            for line in _of_theme(told)
            if not line.stage.earlier
        }
        for told in (one, other)
    )
    shared = first.keys() & second.keys()
    return 2 * sum(first[name] == second[name] for name in shared) > len(shared)


def _fixed(match: Match) -> list[Word]:
    """The words that a pattern names, but for prepositions, which may serve two patterns."""
    named = zip(match.words, match.trigger.pattern.words, strict=True)
    return [
        word for word, wanted in named if wanted not in (*WILDCARDS, "of") and word.tag not in ("IN", "TO")
    ]
