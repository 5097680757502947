"""Fill in the phrases with which the knowledge says what a value means."""

import re
from typing import NamedTuple

from cprm.language.referents import Referent

SLOTS = ("who", "what", "is")
"""The participant; its actor's undertaking; and "is", in the right number and tense."""

_TENSES = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")
PLURALS = {"is": "are", "was": "were", "has": "have"}


class Subject(NamedTuple):
    name: str
    plural: bool = False


def subject(referent: Referent) -> Subject:
    """How to speak of a referent again: "India", "the government", "exporters"."""
    head = referent.head
    if referent.proper:
        return Subject(referent.name)
    # Adjectives such as "ailing" are left out: they may no longer be true.
    words = [each for each in head.dependents("compound", "amod") if each.dep == "compound" or each.label]
    name = " ".join(each.text if each.label or each.text.isupper() else each.text.lower() for each in words)
    name = f"{name} {head.text if head.text.isupper() else head.text.lower()}".lstrip()
    return Subject(f"the {name}" if head.child("det", "poss") else name, head.is_plural)


def sentence(phrase: str, who: Subject, what: Subject, *, past: bool, ahead: bool = False) -> str:
    text = _TENSES.sub(lambda found: found.group(1 if past else 2), phrase.replace("{is}", "[was|is]"))
    for slot, each in (("{who}", who), ("{what}", what)):
        if each.plural and text.startswith(slot):
            verb, _, rest = text.removeprefix(f"{slot} ").partition(" ")
            text = f"{slot} {PLURALS.get(verb, verb)} {rest}".rstrip()
    text = _SLOT.sub(lambda found: (who if found.group(1) == "who" else what).name, text)
    if ahead:
        text = f"{'soon after' if past else 'looking ahead'}, {text}"
    return text[:1].upper() + text[1:]
