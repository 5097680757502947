"""One activity's lists to a plan."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence

from cprm import limits
from cprm.errors import Error
from cprm.language.wordnet import WordNet
from cprm.language.words import UNACCENTED
from cprm.limits.plans import STEPS
from cprm.reading.plans.learning import cues, deeds, titles
from cprm.reading.plans.learning.clusters import Example, cluster
from cprm.reading.plans.learning.deeds import GO, Deed
from cprm.reading.plans.learning.results import Cues, LearnedPlan, LearnedStep, StepList
from cprm.reading.plans.learning.sequence import ordered
from cprm.reading.plans.library import STRENGTHS, Library

_USUAL = 0.5
"""A step in a smaller share of the lists is optional."""
_SLOT, _SLOTS = 0.25, 8
"""The least share of the lists that has a slot's noun, and the most slots."""


class Learner:
    """Every scenario is parsed, since each is the background against which another's cues stand out."""

    def __init__(
        self, scenarios: Mapping[str, Sequence[StepList]], library: Library, wordnet: WordNet
    ) -> None:
        self._scenarios, self._wordnet = scenarios, wordnet
        texts = (text for key, lists in scenarios.items() for each in lists for text in (key, *each.steps))
        self._parsed = deeds.parse(texts, wordnet)
        self._examples = {key: self._examples_of(lists) for key, lists in scenarios.items()}
        self._background = cues.Background(self._examples.values(), library, wordnet)
        self._types = set(library.plans)

    def learn(self, scenario: str, name: str | None = None) -> LearnedPlan:
        """Its type is `name`, or made of the title, with a number added if that is taken."""
        lists, examples = self._scenarios[scenario], self._examples[scenario]
        title = self._parsed[scenario]
        limits.check("labels for one scenario", len({each.label for each in examples} - {""}), STEPS, "")
        if not (groups := cluster(examples, self._wordnet)):
            raise Error(f"the lists for {scenario!r} have no step in common", "Give more, in English.")
        slots = self._slots(examples, title.nouns)
        whole = titles.patterns(scenario, title, self._wordnet)
        steps = self._steps(scenario, groups, slots)
        if not whole and all(each.cues.keys() <= {"then"} for each in steps):
            remedy = 'Name the scenario by a verb and a noun, like "making tea".'
            raise Error(f"no words could call up the plan for {scenario!r}", remedy)
        return LearnedPlan(
            _free(name or _name(scenario, "plan", titles.FILLERS), self._types),
            titles.command(scenario, self._wordnet),
            lists[0].scenario,
            len(lists),
            {slot: tuple(noun for noun in slots if slots[noun] == slot) for slot in slots.values()},
            next((slots[noun] for each in title.deeds for noun in each.nouns if noun in slots), None),
            _cues(whole, slots),
            steps,
            len(examples) - sum(map(len, groups)),
        )

    def _examples_of(self, lists: Sequence[StepList]) -> list[Example]:
        return [
            Example(number, at, (at + 0.5) / len(each.steps), text, label, self._parsed[text])
            for number, each in enumerate(lists)
            for at, (text, label) in enumerate(zip(each.steps, each.labels, strict=True))
            if text
        ]

    def _slots(self, examples: Sequence[Example], title: Sequence[str]) -> dict[str, str]:
        """The slot of each frequent noun, which it shares with the lists' other words for the same."""
        uses = dict.fromkeys((each.list, noun) for each in examples for noun in each.parsed.nouns)
        counts = Counter(noun for _, noun in uses)
        senses = {noun: next(iter(self._wordnet.counts(noun, "n")), noun) for noun in (*title, *counts)}
        parts = {noun for each in examples for deed in each.parsed.deeds for noun in deed.nouns}
        least = max(2, _SLOT * (examples[-1].list + 1))
        frequent = [noun for noun, count in counts.most_common() if count >= least and noun in parts]
        names: dict[str, str] = {}
        for noun in [*(each for each in title if each in parts), *frequent]:
            if len(names) < _SLOTS:
                names.setdefault(senses[noun], noun)
        return {noun: names[senses[noun]] for noun in (*names.values(), *counts) if senses[noun] in names}

    def _steps(
        self, scenario: str, groups: list[list[Example]], slots: Mapping[str, str]
    ) -> tuple[LearnedStep, ...]:
        lists, title = self._scenarios[scenario], self._parsed[scenario].nouns
        counts, order = cues.tally(self._examples[scenario]), ordered(groups)
        steps: list[LearnedStep] = []
        names: set[str] = set()
        for (group, after), patterns in zip(order, cues.share_out([each for each, _ in order]), strict=True):
            typical, label = _typical(group), next((each.label for each in group if each.label), "")
            main = next(iter(typical.parsed.deeds), Deed(""))
            phrase = f"{main.subject} {main.verb} {main.particle} {main.object or main.ground}".lower()
            share = len({each.list for each in group}) / len(lists)
            strengths = {
                each: self._background.strength(each, counts[each], len(lists), title) for each in patterns
            }
            step = LearnedStep(
                _free(_name(label or phrase, "step", ()), names),
                titles.command(typical.text, self._wordnet) or typical.text,
                share,
                share < _USUAL,
                tuple(steps[each].name for each in after),
                _cues(strengths, slots),
                slots.get(main.ground, "") if main.verb == GO and not steps[1:] else None,
                tuple((lists[each.list].where.line or 0, each.step) for each in group),
            )
            steps.append(step)
        return tuple(steps)


def _typical(group: Sequence[Example]) -> Example:
    """The shortest of the examples that have the commonest pattern."""
    counts = cues.tally(group)
    return min(group, key=lambda each: (-sum(counts[one] for one in each.parsed.deeds[:1]), len(each.text)))


def _cues(strengths: Mapping[Deed, str], slots: Mapping[str, str]) -> Cues:
    found = {name: [each for each in strengths if strengths[each] == name] for name in STRENGTHS}
    return {name: cues.written(patterns, slots) for name, patterns in found.items() if patterns}


def _name(phrase: str, otherwise: str, fillers: Container[str]) -> str:
    words = re.findall("[a-z0-9]+", phrase.lower().translate(UNACCENTED))
    name = "_".join([each for each in words if each not in fillers][:6])
    return name if name[:1].isalpha() else f"{otherwise}_{name}".rstrip("_")


def _free(name: str, taken: set[str]) -> str:
    """A name that is not among `taken`, to which it is added."""
    choices = (f"{name}_{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    taken.add(free := next(each for each in choices if each not in taken))
    return free
