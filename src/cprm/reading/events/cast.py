"""Who is who: the kind of each participant, and the actor whose course it bears on."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from cprm.language.clauses import Clauses
from cprm.language.entities import Discourse
from cprm.language.referents import Mention, Referent
from cprm.language.vocabulary import ACTORS, Sort
from cprm.language.words import SUBJECTS, Word, spelled
from cprm.reading.knowledge import Kind, Knowledge
from cprm.reading.lexicon import Lexicon

_REACH = 6
"""How many sentences back a noun looks for its actor, before it settles for the latest one."""


@dataclass(eq=False)
class Actor:
    """Something with a course of its own. `referent` is None if the text only implies it."""

    name: str
    kind: Kind
    referent: Referent | None


class Participant(NamedTuple):
    kind: Kind
    referent: Referent | None
    actor: Actor | None
    whole: Actor | None = None
    """A further actor that it bears on, as a country's banks do on the country."""


class Cast:
    """The participant that each noun and pronoun of a text stands for."""

    def __init__(
        self, knowledge: Knowledge, lexicon: Lexicon, discourse: Discourse, clauses: Clauses
    ) -> None:
        self._knowledge, self._lexicon, self._discourse, self._clauses = (
            knowledge,
            lexicon,
            discourse,
            clauses,
        )
        self._kinds = {referent: self._kind(referent) for referent in discourse.referents}
        self._own: dict[Referent, Actor] = {}
        self._latest: dict[Referent, Participant] = {}
        self._implied: Actor | None = None
        self._hosts: dict[int, list[tuple[Mention, Actor]]] = {}
        self._known: dict[Word, Participant] = {}
        mentions = sorted(discourse.mentions.values(), key=lambda each: each.head.start)
        kinds = [(self._kinds[each.referent], each.head.dep) for each in mentions]
        self.topical = any("topical" in kind.flags for kind, _ in kinds)
        """Whether the text has any word of economics."""
        self._everyday = not self.topical and any(kind.map is None and dep in SUBJECTS for kind, dep in kinds)
        """Whether the text tells of people and things, with no word of economics."""
        # Those who stand for themselves come first, then their organs, then all that belongs to either.
        for rank in range(3):
            self._last: dict[str, Actor] = {}
            for mention in mentions:
                if self._rank(mention.referent) == rank:
                    self._place(mention)
                if (found := self._known.get(mention.head)) and found.actor and mention.head.dep in SUBJECTS:
                    self._last.pop(found.actor.kind.name, None)
                    self._last[found.actor.kind.name] = found.actor
        for mention in mentions:
            self._find_whole(mention)
        self._part_rivals()

    def __getitem__(self, word: Word) -> Participant | None:
        """For a noun that modifies another ("export" in "export slump"), its kind with the other's actor."""
        if word in self._known or word.dep != "compound" or word.head not in self._known:
            return self._known.get(word)
        kind = self._lexicon.listed_kind(*word.spellings)
        return Participant(kind, None, self._known[word.head].actor) if kind and kind.map else None

    def of(self, referent: Referent) -> Participant:
        return self._known[referent.mentions[0].head]

    def topic(self, word: Word, agent: Participant | None = None) -> Participant | None:
        """The actor that the text is about where a word stands: if possible, not the agent's own."""
        near = [each for each in word.sentence if each in self._discourse.mentions]
        if not near:
            return None
        mention = self._discourse.mentions[word if word in near else near[0]]
        own = self._known[mention.head]
        acting = agent.actor if agent and agent.kind.sort in ACTORS else None
        others = [
            (score, each) for score, each in self._nearby(mention, word) if each is not acting and score > 0
        ]
        actor = (
            max(others, key=itemgetter(0))[1]
            if others
            else acting or self._host(mention, word, ()) or own.actor
        )
        return self.itself(actor) if actor else None

    def itself(self, actor: Actor) -> Participant:
        """An actor as a participant, on whom all evidence bears as it is."""
        return Participant(self._knowledge.defaults[Sort.COUNTRY], actor.referent, actor)

    def is_vague(self, kind: Kind) -> bool:
        """Whether all that is known of a kind is that it is abstract."""
        return kind is self._knowledge.defaults[Sort.ABSTRACTION]

    def _kind(self, referent: Referent) -> Kind:
        head = referent.head
        if referent.proper:
            named = self._knowledge.names.get(spelled(referent.name))
            return named[1] if named else self._knowledge.defaults[referent.sort]
        kind = self._lexicon.listed_kind(*_with_preposition(head), *head.spellings)
        if kind and "transparent" in kind.flags:
            inner = [*head.dependents("compound"), *(path.ground for path in self._clauses[head].paths)]
            kind = next(filter(None, (self._lexicon.listed_kind(*each.spellings) for each in inner)), kind)
        return kind or self._knowledge.defaults[referent.sort]

    def _rank(self, referent: Referent) -> int:
        kind = self._kinds[referent]
        return 0 if not kind.belongs_to else 1 if kind.sort in ACTORS or kind.sort is Sort.PERSON else 2

    def _place(self, mention: Mention) -> None:
        referent = mention.referent
        kind = self._kinds[referent]
        keeps_actor = (
            mention.head.tag.startswith("PRP") or kind.sort is Sort.UNDERTAKING or not kind.belongs_to
        )
        if not (keeps_actor and referent in self._latest):
            self._latest[referent] = Participant(kind, referent, self._actor(mention, kind))
        found = self._known[mention.head] = self._latest[referent]
        if found.actor and (self._rank(referent) < 2 or not self.is_vague(kind)):
            self._hosts.setdefault(mention.sentence, []).append((mention, found.actor))

    def _actor(self, mention: Mention, kind: Kind) -> Actor | None:
        referent = mention.referent
        if kind.map is None:
            return None
        if kind.belongs_to:
            if target := self._target(referent):
                return self._owner(referent, target, kind)
            if referent.owner and (mention is referent.mentions[0] or mention.head.tag.startswith("PRP")):
                return self._owner(referent, referent.owner, kind)
            if "owned" in kind.flags:
                return None
            host = self._host(mention, mention.head, kind.belongs_to)
            # "The patient" stands only for one that the text has been about.
            if host and (kind.sort is not Sort.THING or host in self._last.values()):
                return host
            if self._rank(referent) == 2:
                return self._alone(referent, kind)
        return self.actor_for(referent)

    def _target(self, referent: Referent) -> Referent | None:
        """Whom a noun is aimed at, if it is listed with its preposition: "the lawsuit against Acme"."""
        after = referent.head.neighbour(1)
        if not (after and self._lexicon.listed_kind(*_with_preposition(referent.head))):
            return None
        ground = after.child("pobj")
        found = self._discourse.referent(ground) if ground else None
        return found if found and self._rank(found) < 2 else None

    def is_aside(self, mention: Mention) -> bool:
        """Whether it only says whose rival another is: "Acme's main rival", "Acme rival Dalby"."""
        head, rivals = mention.head, self._knowledge.verbs.classes["rivals"]
        if head.dep not in ("poss", "compound", "nmod") or head.head is None:
            return False
        return any(each.lemma in rivals for each in head.sentence[head.index + 1 : head.head.index + 1])

    def actor_of(self, mention: Mention) -> Actor | None:
        return self._known[mention.head].actor or self._own.get(mention.referent)

    def actor_for(self, referent: Referent) -> Actor:
        if referent not in self._own:
            self._own[referent] = Actor(referent.name, self._kinds[referent], referent)
        return self._own[referent]

    def _owner(self, referent: Referent, owner: Referent, kind: Kind) -> Actor | None:
        if owner not in self._latest:
            self._place(owner.mentions[0])
        actor = self._latest[owner].actor
        if actor is None and owner.sort is not Sort.PERSON and kind.alone is not None:
            return self._alone(referent, kind)
        return actor or (self.actor_for(owner) if "topical" in kind.flags else None)

    def _alone(self, referent: Referent, kind: Kind) -> Actor | None:
        if kind.alone is None or (self._everyday and kind.sort is not Sort.UNDERTAKING):
            return None
        if self.is_vague(kind):
            return self.actor_for(referent)
        if self._implied is None:
            self._implied = Actor(kind.alone, kind, None) if kind.alone else self.actor_for(referent)
        return self._implied

    def _host(self, mention: Mention, word: Word, kinds: tuple[str, ...]) -> Actor | None:
        """The most prominent actor of one of these kinds (of any, if none is given) near a word."""

        def fits(actor: Actor) -> bool:
            return not kinds or actor.kind.is_a(*kinds)

        scored = [(score, actor) for score, actor in self._nearby(mention, word) if fits(actor)]
        if scored:
            return max(reversed(scored), key=itemgetter(0))[1]
        return next(filter(fits, reversed(self._last.values())), None)

    def _nearby(self, mention: Mention, word: Word) -> Iterator[tuple[float, Actor]]:
        verb = word.verb
        holders = self._clauses[verb].holders if verb and verb.dep == "relcl" else []
        for sentence in range(mention.sentence - _REACH, mention.sentence + 3):
            for other, actor in self._hosts.get(sentence, ()):
                if other.head is word:
                    continue
                role = other.head.head if other.head.dep in ("poss", "amod", "compound") else other.head
                subject = role is not None and (role.dep in SUBJECTS or role in holders)
                distance = mention.sentence - sentence
                passing = distance < 0 or (actor.kind.sort is Sort.INSTITUTION and not actor.kind.belongs_to)
                if passing and not (subject or actor.kind.sort is Sort.COUNTRY):
                    continue
                score = 2.5 * subject - 1.5 * distance if distance >= 0 else 20.0 * distance
                if distance == 0:
                    fellow = other.head.verb is verb or role in holders
                    score += 2 if fellow else -1.5 if other.head.index > word.index else 0
                reports = subject and role and role.head and role.head.child("ccomp")
                own_figures = actor.kind.sort in (Sort.FIRM, Sort.NAME) and self._kinds[
                    mention.referent
                ].is_a("Measure")
                if reports and distance >= 0 and actor.kind.sort is not Sort.COUNTRY and not own_figures:
                    score -= 5  # One who reports is seldom the one concerned.
                minor = "bodily" in actor.kind.flags and actor.kind.sort is not Sort.NAME
                yield score - 4 * (minor or bool(actor.kind.part_of and other.head.is_plural)), actor

    def _part_rivals(self) -> None:
        """Two currencies, or a "tax reform" and a "housing plan", each get a course if each is a subject."""
        groups: dict[tuple[Actor | None, Sort], dict[str, Referent]] = {}
        for referent, kind in self._kinds.items():
            topic = referent.head.child("compound") if kind.sort is Sort.UNDERTAKING else referent.head
            if (
                "distinct" in kind.flags
                and topic
                and any(each.head.dep in SUBJECTS for each in referent.mentions)
            ):
                groups.setdefault((self.of(referent).actor, kind.sort), {}).setdefault(topic.lemma, referent)
        for (host, _), rivals in groups.items():
            for referent in rivals.values() if host and len(rivals) > 1 else ():
                kind = self._kinds[referent]
                whole = host if host and kind.share and host.referent not in rivals.values() else None
                found = Participant(kind, referent, self.actor_for(referent), whole)
                self._known.update({each.head: found for each in referent.mentions})

    def _find_whole(self, mention: Mention) -> None:
        found, referent = self._known[mention.head], mention.referent
        if not found.actor or not found.kind.part_of or found.kind.belongs_to or referent.proper:
            return
        if referent.owner:
            whole = self.of(referent.owner).actor
            whole = whole if whole and whole.kind.is_a(*found.kind.part_of) else None
        elif referent.head.is_plural or found.kind.sort is not Sort.FIRM:
            whole = self._host(mention, mention.head, found.kind.part_of)
        else:
            return
        if whole is not found.actor:
            self._known[mention.head] = found._replace(whole=whole)


def _with_preposition(noun: Word) -> list[str]:
    after = noun.neighbour(1)
    return [f"{noun.lemma} {after.lower}"] if after and after.tag == "IN" else []
