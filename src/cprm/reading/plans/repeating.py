"""Whether a step that a plan has had already starts that plan over, or only tells of it again."""

from collections.abc import Sequence
from itertools import takewhile

from cprm.language.words import SUBJECTS, Word
from cprm.reading.plans.accounts import Account
from cprm.reading.plans.acts import Act
from cprm.reading.plans.hypotheses import Hypothesis

_ONWARD = {"DATE": ("next", "following", "later"), "TIME": ("next", "following")}


def opens_new_day(sentence: Sequence[Word]) -> bool:
    """As "The next morning she ..." and "On Friday she ..." do, but not "Last week" or "A minute later"."""
    opening = takewhile(lambda word: not word.is_verb and word.dep not in SUBJECTS, sentence)
    return any(
        word.lower in _ONWARD.get(word.label, ()) or (word.label == "DATE" and sentence[0].lower == "on")
        for word in opening
    )


def starts_over(hypothesis: Hypothesis, account: Account, act: Act, new_day: int) -> bool:
    """It takes "again" on a new day; or either, with the first step of a plan that was all but done.

    `new_day` is the last sentence that opened one.
    """
    marks = [each for each in hypothesis.marks if each.act.number < act.number]
    told, step = {each.step for each in marks}, account.step_name
    if (
        not account.evokes
        or step not in told
        or any(each.lemma == "have" for each in act.verb.dependents("aux"))
    ):
        return False
    usual = [each.name for each in account.plan.steps if not each.optional]
    done = len(told) > 1 and not told.isdisjoint(usual[1:][-2:])
    words = {each.lower for each in act.verb.sentence}
    again = "again" in words or "back" in words
    if any(each.optional and each.name not in told for each in account.plan.steps[-1:]):
        done, again = False, "again" in words  # Going back to the library may be to return the book.
    first = step in usual[:1]
    if marks[-1].act.sentence < new_day:
        return again or (done and first)
    return again and done and first
