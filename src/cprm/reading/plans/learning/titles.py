"""A scenario's title, which gives the patterns that name the whole plan."""

import re
from itertools import pairwise

from cprm.language.wordnet import WordNet
from cprm.language.words import normal, stems
from cprm.reading.plans.learning.deeds import Deed, Parsed, base_form, imperative, is_noun
from cprm.reading.plans.library import MARKERS, VAGUE

FILLERS = frozenset({"a", "an", "the", "one", "s", "my", "your", "some", "how"})


def command(title: str, wordnet: WordNet) -> str:
    """As the library words its plans: "make tea" for "making tea"."""
    first, _, rest = imperative(title).partition(" ")
    verb = base_form(first, wordnet) if first.endswith("ing") and rest else ""
    return f"{verb or first} {rest}".strip()


def patterns(title: str, parsed: Parsed, wordnet: WordNet) -> dict[Deed, str]:
    """Each with its strength. A title that is only a noun, as "laundry" is, is something done or had."""
    words = [normal(each) for each in re.findall("[a-z]+", imperative(title))]
    found: dict[Deed, str] = {}
    for deed in parsed.deeds:
        exact = deed._replace(object=_narrowed(deed.object, words), ground=_narrowed(deed.ground, words))
        found[exact] = "sure" if deed.nouns else "hint" if words[1:] else "sign"
        # "Borrow a book" tells of borrowing one from a library; "take a child" hardly of taking one to bed.
        telling = 0 < len(wordnet.counts(deed.verb, "v")) <= VAGUE
        found.setdefault(deed, "sign" if telling else "hint")
        if telling and deed.object:
            found.setdefault(deed._replace(preposition="", ground=""), "sign")
    if not any(each.nouns for each in found) and words and is_noun(words[-1]):
        noun = "_".join([each for each in words[-2:] if each not in FILLERS] or words[-1:])
        if parsed.nouns or wordnet.counts(noun, "n"):
            found |= {Deed(verb, "", noun): "sure" for verb in ("do", "have", "go")}
    return found


def _narrowed(noun: str, words: list[str]) -> str:
    """With the word that narrows it, since not every lesson is a driving lesson."""
    for before, word in pairwise(words[1:]):
        if noun in stems(word) and before not in FILLERS and before not in MARKERS and before != "of":
            return f"{before}_{noun}"
    return noun
