"""`thing`, `act`, `case` and `plan` blocks: the plan library."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from cprm import limits
from cprm.errors import Error, located
from cprm.formats.cprm import outline
from cprm.formats.cprm.knowledge import PLAN_STATEMENTS
from cprm.formats.cprm.knowledge.fields import check_new, listed, lookup
from cprm.formats.cprm.knowledge.patterns import Patterns, alternatives
from cprm.formats.cprm.outline import Statement, dispatch, items, number
from cprm.formats.files import PathLike
from cprm.language.wordnet import WordNet
from cprm.limits.plans import STEPS
from cprm.logic.expressions import unquote
from cprm.reading.plans.library import (
    AGENT,
    MARKERS,
    OWN_WORD,
    PERSON,
    STRENGTHS,
    WHOLE_KIND,
    ActKind,
    Case,
    Cue,
    Library,
    PlanKind,
    Slot,
    StepKind,
    Subplan,
    Thing,
)

_CUES = (*STRENGTHS, "cue")
_FLAGS = ("alongside", "carries", "denies", "holds", "unreal")


def read(
    bundled: Path, paths: Iterable[PathLike], wordnet: WordNet, exists: Callable[[str], bool]
) -> Library:
    """The bundled library with a user's files. `exists` says whether there is such a sense or frame."""
    seen: set[Path] = set()
    statements = [
        (each, path is not bundled)
        for path in (bundled, *paths)
        for each in outline.read(path, seen)
        if each.keyword in PLAN_STATEMENTS
    ]
    library = Library()
    reader = _Reader(library)
    readers = {keyword: getattr(reader, keyword) for keyword in PLAN_STATEMENTS}
    taken = {_declared(each) for each, own in statements if not own}
    for statement, own in sorted(statements, key=lambda each: PLAN_STATEMENTS.index(each[0].keyword)):
        reader.patterns.wordnet = wordnet if own else None
        if own and statement.keyword in ("thing", "plan") and (name := _declared(statement)) in taken:
            cause = "the {} {!r} is declared twice: here, and in the bundled library".format(*name)
            raise Error(cause, "Give yours another name. It may list or extend that one.", statement.where)
        dispatch([statement], readers)
        for meaning in sorted(reader.patterns.meanings):
            if not exists(meaning):
                remedy = "Name it as WordNet 3.0 or FrameNet 1.7 does."
                raise Error(f"there is no {meaning}", remedy, statement.where)
        reader.patterns.meanings.clear()
    for check in reader.checks:
        check()
    return library


class _Reader:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.patterns = Patterns(library)
        self.checks: list[Callable[[], None]] = []
        """What can be checked only once every plan is known."""

    def thing(self, statement: Statement) -> None:
        name, words = statement.fields("thing NAME: WORDS", block=True)
        _check_capital("thing", name)
        check_new("thing", name, self._library.things)
        keys: dict[str, str] = {}

        def such(line: Statement) -> None:
            keys.update(self.patterns.keys(alternatives(line.fields("such as WORDS")[0]), OWN_WORD))

        dispatch(statement.block, {"such": such})
        whole = self.patterns.thing(alternatives(words))
        self._library.things[name] = Thing(
            whole.name, keys | self.patterns.keys(alternatives(words), WHOLE_KIND)
        )

    def case(self, statement: Statement) -> None:
        name, filler, markers = statement.fields("case NAME [of NAME]: PREPOSITIONS")
        thing = lookup("thing", filler, self._library.things) if filler else None
        spelled = frozenset(lookup("preposition", each.lower(), MARKERS) for each in items(markers))
        self._library.cases.append(Case(name, spelled, thing))

    def act(self, statement: Statement) -> None:
        """Declare an act, or add ways to say one that exists."""
        (name,) = statement.fields("act NAME", block=True)
        _check_capital("act", name)
        act = self._library.acts.setdefault(name, ActKind(name))

        def flag(line: Statement) -> None:
            line.fields(line.keyword)
            setattr(act, line.keyword, True)

        def said(line: Statement) -> None:
            patterns = [each for text in listed(line) for each in self.patterns.patterns(text)]
            act.patterns += patterns
            if inner := [verb for each in patterns for verb in each.verbs if verb in self._library.acts]:
                raise Error(f"an act cannot be said by the act {inner[0]}", "List its verbs.")

        dispatch(statement.block, {"said": said, **dict.fromkeys(_FLAGS, flag)})

    def plan(self, statement: Statement) -> None:
        name, parent, words = statement.fields("plan NAME [extends NAME][: WORDS]", block=True)
        plans = self._library.plans
        check_new("plan", name, plans)
        person = lookup("thing", PERSON, self._library.things)
        plan = PlanKind(name, statement.where, slots={AGENT: Slot(person, False, person)})
        if parent:
            base = lookup("plan", parent, plans)
            limits.check("levels of plans", len([*base.lineage()]), limits.NESTING, "")
            steps = [replace(each, cues=[*each.cues], subplans=[*each.subplans]) for each in base.steps]
            plan = replace(base, name=name, where=statement.where, parent=base, abstract=False)
            plan.slots, plan.cues, plan.steps = {**base.slots}, [*base.cues], steps
        plan.words = words or name.replace("_", " ")
        _Body(self, plan).read(statement.block)
        if not (plan.abstract or any(each.cue.strength for cues in plan.by_verb.values() for each in cues)):
            raise Error(f"nothing can call up the plan {name!r}", "Give it or a step a `sign`.")
        plans[name] = plan

    def subplan(self, plan: PlanKind, step: StepKind, line: Statement) -> None:
        name, listing = line.fields("by NAME[: EQUALITIES]")
        pairs = [Statement(each, [], line.where).fields("NAME = NAME") for each in items(listing)]
        step.subplans.append(Subplan(name, tuple((theirs, ours) for theirs, ours in pairs)))

        def check() -> None:
            with located(line.where):
                inner = lookup("plan", name, self._library.plans)
                for theirs, ours in pairs:
                    lookup("slot", theirs, inner.slots), lookup("slot", ours, plan.slots)

        self.checks.append(check)


class _Body:
    """The lines of one plan."""

    def __init__(self, reader: _Reader, plan: PlanKind) -> None:
        self._reader, self._patterns, self._plan = reader, reader.patterns, plan
        self._named: dict[str, list[str]] = {"slot": [], "step": []}
        self._last = -1
        """The position of the step last named, after which a new one goes."""

    def read(self, block: list[Statement]) -> None:
        plan = self._plan
        readers: dict[str, Callable[[Statement], None]] = {
            **dict.fromkeys(("slot", "slots"), self._slot),
            **dict.fromkeys(_CUES, partial(self._cues, plan.cues)),
            "abstract": self._abstract,
            "prior": self._prior,
            "patient": self._patient,
            "place": self._place,
            "topic": self._topic,
            "step": self._step,
        }
        dispatch(sorted(block, key=lambda each: each.keyword not in ("slot", "slots")), readers)

    def _name(self, what: str, name: str) -> None:
        if name in self._named[what]:
            raise Error(f"the {what} {name!r} is declared twice", "Rename one, or join the two.")
        self._named[what].append(name)

    def _abstract(self, line: Statement) -> None:
        line.fields("abstract")
        self._plan.abstract = True

    def _prior(self, line: Statement) -> None:
        if not 0 < (probability := number(line.fields("prior PROBABILITY")[0])) < 1:
            raise Error(f"{probability:g} is no prior for a plan", "Give a number between 0 and 1.")
        self._plan.prior = probability / (1 - probability)

    def _patient(self, line: Statement) -> None:
        (self._plan.patient,) = line.fields("patient NAME")
        lookup("slot", self._plan.patient, self._plan.slots)

    def _place(self, line: Statement) -> None:
        markers, slot = line.fields("place PREPOSITIONS the NAME")
        lookup("slot", slot, self._plan.slots)
        *others, self._plan.place = self._patterns.elements(f"[{markers} {slot}]", self._plan.slots)
        if others:
            raise Error(f"cannot read {markers!r}", "Write it like `place at/in the store`.")

    def _topic(self, line: Statement) -> None:
        self._plan.topics = frozenset(self._patterns.keys(listed(line), WHOLE_KIND))

    def _slot(self, line: Statement) -> None:
        name, words = line.fields(f"{line.keyword} NAME: WORDS")
        self._name("slot", name)
        thing, slots = self._patterns.thing(alternatives(words)), self._plan.slots
        slots[name] = Slot(thing, line.keyword == "slots", slots[name].general if name in slots else thing)

    def _cues(self, cues: list[Cue], line: Statement) -> None:
        if line.keyword in STRENGTHS:
            strength, patterns = STRENGTHS[line.keyword], listed(line)
        else:
            ratio, listing = line.fields("cue RATIO: PATTERNS")
            strength, patterns = number(ratio), items(listing)
            if not 1 < strength <= 1e6:
                raise Error(f"{ratio} is no strength for a cue", "Give a ratio above 1, up to a million.")
        cues += [
            Cue(each, strength)
            for text in patterns
            for each in self._patterns.patterns(text, self._plan.slots)
        ]

    def _step(self, line: Statement) -> None:
        name, listing = line.fields("step NAME[: WORDS]", block=True)
        self._name("step", name)
        steps = self._plan.steps
        positions = {each.name: at for at, each in enumerate(steps)}
        step = steps[positions[name]] if name in positions else StepKind(name, name.replace("_", " "))
        for part in items(listing):
            word, _, rest = part.partition(" ")
            if part.lower() == "optional":
                step.optional = True
            elif part.lower() == "any time":
                step.after = ()
            elif word.lower() == "after":
                step.after = tuple(each.strip() for each in rest.split(" and "))
            elif listing.startswith(part):
                step.words = unquote(part)
            else:
                raise Error(f"cannot read {part!r}", "Write `optional`, `any time` or `after STEP and STEP`.")
        earlier = dict(list(positions.items())[: positions.get(name)])
        awaited = [lookup("earlier step", each, earlier) for each in step.after or ()]
        if name in positions:
            self._last = positions[name]
        else:
            limits.check("steps in a plan", len(steps) + 1, STEPS, "Make some of them a plan of their own.")
            self._last = max([self._last, *awaited]) + 1
            steps.insert(self._last, step)
        readers = dict.fromkeys(_CUES, partial(self._cues, step.cues))
        dispatch(line.block, {**readers, "by": partial(self._reader.subplan, self._plan, step)})


def _declared(statement: Statement) -> tuple[str, ...]:
    """Its keyword and the name that follows."""
    return statement.keyword, *re.findall(r"\w+", statement.text)[1:2]


def _check_capital(what: str, name: str) -> None:
    if not name[:1].isupper():
        raise Error(f"the {what} {name!r} has no capital", "A capital tells its name from a plain word.")
