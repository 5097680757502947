"""Which words fill the theme and the agent of a word that evokes a schema."""

from cprm.language.clauses import OBJECT, STATE, Clause, Clauses, coordinated
from cprm.language.vocabulary import ACTORS, Sort
from cprm.language.words import Word
from cprm.reading.events.cast import Cast, Participant
from cprm.reading.lexicon import PARTY, Match

_OF_THEME = ("of", "in", "to", "for", "on", "at")
_OF_VICTIM = ("on", "over", "upon", "to", "for", "around")
_OF_RECEIVER = ("for", "to")
_OF_AGENT = ("from", "by", "of")


class Roles:
    def __init__(self, clauses: Clauses, cast: Cast) -> None:
        self._clauses, self._cast = clauses, cast

    def of_verb(self, clause: Clause, match: Match) -> tuple[list[Word], list[Word]] | None:
        """The themes and agents of a verb, or None if it is not used as the pattern has it."""
        objects = [each for each in clause.objects if each not in match.words]
        last = match.words[-1]
        if match.trigger.category == "causatives":
            if party := match.word_for(PARTY) or (last.dep == "poss" and last):
                return coordinated(party), clause.subjects
            objects = (last.tag in ("IN", "TO", "RP") and _grounds(last)) or objects
            objects = objects or [each for each in clause.predicate.dependents("dative") if self._cast[each]]
            elided = clause.passive and clause.subjects and len(match.words) > 1  # "Pulled out by Peru."
            if clause.predicate.dep != "amod":
                objects = list(map(self._victim, objects))
            return (objects, clause.subjects) if objects or elided else None
        if clause.passive and match.word_for(PARTY):
            return None
        if clause.passive:
            unaccusative = not clause.auxiliaries or not objects or len(match.words) > 1
            return (objects or clause.subjects, []) if unaccusative else None
        # "fell two points" and "righted itself" are still about the subject, but "moved the meeting" is not.
        others = [self._cast[each] for each in objects if not each.lower.endswith(("self", "selves"))]
        kinds = [each.kind for each in others if each and "scenery" not in each.kind.flags]
        bodily = any(map(self._is_bodily, clause.subjects))
        if any(kind.map or (kind.sort is not Sort.TIME and not bodily) for kind in kinds):
            return None
        return [each for each in clause.subjects if each not in match.words], []

    def _victim(self, word: Word) -> Word:
        """To block a plan's path is to block the plan."""
        found, owner = self._cast[word], word.child("poss")
        theirs = self._cast[owner] if owner else None
        return (
            owner if owner and theirs and theirs.actor and found and "scenery" in found.kind.flags else word
        )

    def _is_bodily(self, word: Word) -> bool:
        found = self._cast[word]
        return found is not None and "bodily" in found.kind.flags

    def of_noun(self, clause: Clause, match: Match) -> tuple[list[Word], list[Word]]:
        word, link = clause.predicate, clause.link
        near = [each for each in word.dependents("poss", "compound", "amod") if each not in match.words]
        owners = [
            each for each in near if (found := self._cast[each]) and (found.actor or each.dep == "poss")
        ]
        paths, stated = list(clause.paths), link is not None and link.relation == STATE
        if link and link.relation in (
            OBJECT,
            STATE,
        ):  # The phrase may hang from the verb: "put pressure on it".
            paths += [
                each
                for each in self._clauses[link.governor].paths
                if each.preposition in (*_OF_VICTIM, "from", "off", "at")
            ]
            if match.trigger.category != "exertions":
                owners += [each for each in link.governor.dependents("dative") if self._cast[each]]

        def through(prepositions: tuple[str, ...]) -> list[Word]:
            grounds = [each.ground for each in paths if each.preposition in prepositions]
            return [each for each in grounds if (found := self._cast[each]) and found.actor]

        if match.trigger.category == "exertions":
            if link and link.relation == OBJECT and link.governor.lemma in match.trigger.schema.wielded_by:
                owners = self._clauses[link.governor].subjects or owners
                return through((*_OF_VICTIM, "from", "off"))[:1], owners[:1]
            return through(_OF_VICTIM)[:1], (owners or through(_OF_AGENT))[:1]
        # "an obstacle to it" is its obstacle, but in "a wall of debt" the debt is the wall.
        named = [
            each
            for each in (*owners, *through(_OF_RECEIVER if stated else _OF_THEME))
            if self._can_undergo(each, match)
        ]
        return named[:1], through(("from", "by"))[:1]

    def holds_thing(self, clause: Clause, match: Match) -> bool:
        """Whether a force is exerted on something concrete: "his grip on the rope"."""
        held = (self._cast[each.ground] for each in clause.paths if each.preposition in _OF_VICTIM)
        kinds = [each.kind for each in held if each and match.trigger.category == "exertions"]
        return any(each.sort is Sort.THING and "scenery" not in each.flags for each in kinds)

    def _can_undergo(self, word: Word, match: Match) -> bool:
        found = self._cast[word]
        if found is None or found.kind.map is None or word.dep == "poss":
            return True
        return "scalar" in match.trigger.schema.flags or not (
            is_adverse(found) or self._cast.is_vague(found.kind)
        )

    def parties(self, words: list[Word]) -> list[Participant]:
        """Those of some words that stand for an actor itself, and not for what it has or does."""
        found = filter(None, (self._cast[each] for each in words))
        return [each for each in found if each.actor and each.kind.sort in (*ACTORS, Sort.PERSON)]

    def are_opposed(self, these: list[Word], those: list[Word]) -> bool:
        """Whether the first words stand for an actor, and the others for neither it nor anyone bodily."""
        if any((found := self._cast[each]) and not found.actor and self._is_bodily(each) for each in those):
            return False  # "We drove past the bank."
        others = [each.actor for each in self.parties(those)]
        return any(each.actor not in others for each in self.parties(these))


def is_adverse(participant: Participant) -> bool:
    through = participant.kind.map
    return through is not None and any(weight < 0 for weight in (through.carries or {}).values())


def _grounds(preposition: Word) -> list[Word]:
    """The nouns after a preposition, or after two: "from under it"."""
    return [
        each for word in (preposition, *preposition.dependents("prep")) for each in word.dependents("pobj")
    ]
