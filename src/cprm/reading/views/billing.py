"""Which actors a text is about, the main subject first, and where it speaks of each."""

from collections.abc import Mapping, Sequence

from cprm.language.referents import Mention
from cprm.language.vocabulary import ACTORS
from cprm.language.words import SUBJECTS, Span, Word
from cprm.reading.events.cast import Actor, Cast
from cprm.reading.tone.evidence import Places, Prose


class Billing:
    """`told` counts the events of each actor that has any."""

    def __init__(
        self, cast: Cast, mentions: Sequence[Mention], prose: Prose, told: Mapping[Actor, int]
    ) -> None:
        named: dict[Actor, list[Mention]] = {}
        touched: dict[Actor, set[int]] = {actor: set() for actor in told}
        for mention in mentions:
            if actor := cast.actor_of(mention):
                touched.setdefault(actor, set()).add(prose.sentence_at(mention.span[0]))
                kind = cast.of(mention.referent).kind
                if kind.sort in ACTORS and (mention.referent.proper or "bodily" not in kind.flags):
                    named.setdefault(actor, []).append(mention)
        claimed = {prose.sentence_at(each.span[0]) for own in named.values() for each in own}
        subjects = [cast.actor_of(each) for each in mentions if _leads(each.head)]
        subjects.sort(key=lambda each: each not in named)
        first = next((each for each in subjects if each), next(iter(touched), None))
        ranked = sorted(
            (
                each
                for each in touched
                if each in told or each is first or (each in named and each.referent and each.referent.proper)
            ),
            key=lambda each: (-told.get(each, 0), each is not first, min(touched[each], default=0)),
        )
        self.places: dict[Actor, Places] = {}
        for actor in ranked:
            own = named.get(actor, [])
            if actor is ranked[0] and len(prose) == 1:  # The whole sentence is then about it.
                spans = [_name(each) for each in own if _leads(each.head)]
                self.places[actor] = ((0, tuple(spans[:1])),)
            else:
                unnamed = dict.fromkeys(touched[actor] - claimed, ())
                self.places[actor] = tuple(sorted((unnamed | dict(prose.places(map(_name, own)))).items()))


def _leads(word: Word) -> bool:
    """Whether it is a subject, or the owner of one."""
    owner = word.dep in ("poss", "compound", "appos") and word.head is not None
    return (word.head if owner and word.head else word).dep in (*SUBJECTS, "ROOT")


def _name(mention: Mention) -> Span:
    """Without the words that describe it, which are evidence: "ailing Acme Steel"."""
    first = head = mention.head
    while mention.referent.proper and (before := first.neighbour(-1)) and before.start >= mention.span[0]:
        if not before.is_noun or not before.text[0].isupper():
            break
        first = before
    return first.start, head.end
