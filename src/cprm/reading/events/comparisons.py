"""Events that only figures tell of: "Profit was $5m, against $3m a year ago" is a rise."""

from cprm.language.words import Word
from cprm.reading.events.cast import Cast
from cprm.reading.events.interpreter import Told
from cprm.reading.knowledge import THEME, Knowledge
from cprm.reading.tone.figures import comparisons
from cprm.reading.tone.tokens import BURDEN, Tokenizer

_MORE, _LESS, _BETTER, _WORSE = "Increase", "Decrease", "Improve", "Worsen"


def compared(
    knowledge: Knowledge,
    tokenizer: Tokenizer,
    text: str,
    cast: Cast,
    sentence: list[Word],
    events: list[Told],
) -> list[Told]:
    """A sentence's events, in which each comparison has taken over the verb that its measure goes with."""
    if sum(word.tag == "CD" or word.text[-1:].isdigit() for word in sentence) < 2:
        return events
    tokens = tokenizer(text, (sentence[0].start, sentence[-1].end))
    by_word = {each.clause.predicate: each for each in events}
    for found in comparisons(text, tokens):
        measure, end = tokens[found.measure], tokens[found.last].span[1]
        noun = next((each for each in sentence if each.end >= measure.span[1]), sentence[-1])
        noun = noun.head if noun.dep == "compound" and noun.head and not cast[noun] else noun
        theme, event = cast[noun], by_word.get(noun.verb or noun)
        if not found.gain or not theme or not theme.actor or not event:
            continue
        if found.turned or not theme.kind.is_a("Gain", "Burden"):
            name = _BETTER if found.gain > 0 else _WORSE
        else:
            name = _MORE if (found.gain > 0) != (measure.kind == BURDEN) else _LESS
        # The nouns say no more than the figures do: a smaller "net loss" is no bad news.
        for word in sentence:
            if measure.span[0] <= word.start < end and word.is_noun and word in by_word:
                by_word[word].silent = True
        if not (theme in event.themes and event.schema.domain and not found.turned):
            event.schema, event.themes, event.parties = knowledge.schemas[name], [theme], []
            event.roles, event.parameters, event.figure = {THEME: noun}, {}, None
            event.words = [*event.words, noun, next(each for each in reversed(sentence) if each.start < end)]
        event.silent = False
    return events
