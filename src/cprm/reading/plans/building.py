"""The network-building rules: as acts arrive, they add hypotheses, and the options that join the two."""

from collections.abc import Callable, Iterator

from cprm.language.words import Word
from cprm.logic import rules
from cprm.logic.terms import Term, Var
from cprm.reading.plans import order, repeating
from cprm.reading.plans.accounts import Account, Binding, Matcher
from cprm.reading.plans.acts import Act
from cprm.reading.plans.hypotheses import Hypothesis, Mark, Option, plausibility
from cprm.reading.plans.library import AGENT, PlanKind, StepKind, Subplan
from cprm.reading.plans.markers import Markers

_STRONG, _NEAR, _MARKS = 20.0, 0.2, 30
"""The weight from which an act marks how far a plan has got; the least share of the act's best weight that
it must have; and how many marks a plan keeps."""
_BACKWARDS, _SKIP, _ELSEWHERE, _GENERAL = 0.35, 0.97, 0.15, 0.001
"""What is left of a step's weight if it is out of order; for each step skipped; after its agent has gone
elsewhere; and of a general plan's where the words call for a narrower one."""
_TOO_SOON = 0.05
"""For a step told before the earlier one that called up its plan."""
_TOPICAL = 8
"""For how many sentences a topic is in mind."""
_SAME_SLOT, _OTHER_SLOT = 5.0, 0.2
"""For a pronoun whose referent already has that part in the plan, or another."""
_ON_SITE = 3.0
"""For a usual step, with its noun, while the agent is at the plan's place."""
_RENAMED = 0.2
"""For a later step that gives a slot another filler, which is then passed over."""
_HELPED, _MOST_HELPED = 0.3, 3.0
_PER_PLAN = 4
"""The options kept for one act and one hypothesis."""

_ACT, _PLAN, _PARENT, _FAMILY, _STEP = map(Var, ("act", "plan", "parent", "family", "step"))


class Network:
    """The open acts, the open hypotheses, and how they may be joined."""

    def __init__(self, markers: Markers, matcher: Matcher) -> None:
        self._markers, self._matcher = markers, matcher
        self._rules = rules.Matcher(_RULES)
        self.topics: dict[PlanKind, int] = {}
        """The plans whose topic has come up, with the last sentence that brought it up."""
        self._new_day = -1
        self._offered: dict[Act, None] = {}
        self.options: dict[Act, dict[Hypothesis, list[Option]]] = {}
        self.hypotheses: dict[Hypothesis, list[Term]] = {}
        """Each with the facts that state it."""
        self.nestings: dict[tuple[Hypothesis, Hypothesis], list[tuple[str, Subplan]]] = {}
        """For a plan and another that it might serve, the steps that it might be."""

    def begin(self, sentence: list[Word], number: int) -> None:
        """Note the topics of a sentence, and whether it moves on to another day."""
        self.topics = {plan: last for plan, last in self.topics.items() if last > number - _TOPICAL}
        self.topics |= dict.fromkeys(self._markers.topics(sentence), number)
        if repeating.opens_new_day(sentence):
            self._new_day = number

    def add(self, act: Act) -> None:
        self.options[act] = {}
        self._evoke(act)
        self._state(Term("act", (act,)))
        while self._offered:
            self._mark(self._offered.popitem()[0])
        if act.alongside:
            self._move_on(act)

    def remove(self, act: Act) -> None:
        del self.options[act]
        self._rules.facts.discard(Term("act", (act,)))

    def close(self, hypothesis: Hypothesis) -> None:
        hypothesis.closed = True
        for fact in self.hypotheses.pop(hypothesis):
            self._rules.facts.discard(fact)
        for options in self.options.values():
            options.pop(hypothesis, None)
        self.nestings = {pair: steps for pair, steps in self.nestings.items() if hypothesis not in pair}

    def evoking(self, act: Act) -> list[Account]:
        """The accounts of an act that call up a plan, the best first."""
        plans = self._markers.meeting(act.verbs, act.things)
        found = [each for plan in plans for each in self._accounts_of(act, plan) if each.evokes]
        for plan in self.topics:
            found += [
                each for each in self._accounts_of(act, plan) if each.typical and each.weight >= _STRONG
            ]
        return sorted(
            found, key=lambda each: (not each.evokes, -each.weight * plausibility(each.assumptions))
        )

    def _accounts_of(self, act: Act, plan: PlanKind) -> list[Account]:
        known = act.accounts
        if plan not in known:
            known[plan] = self._matcher.accounts(act, plan)
        return known[plan]

    def _state(self, fact: Term) -> None:
        for action, found in self._rules.add(fact):
            action(self, found)

    def _evoke(self, act: Act) -> None:
        """An act calls up a new hypothesis only if no open one could take its best account."""
        chosen: dict[PlanKind, Hypothesis] = {}
        widened: dict[Hypothesis, list[PlanKind]] = {}
        for account in self.evoking(act):
            family = account.plan.family
            if not account.evokes and any(account.plan in each.kinds for each in self.hypotheses):
                continue
            if family not in chosen:
                chosen[family] = self._taking(account, act)
                firm = [each for each in account.bindings if each.slot == AGENT or not each.supposed]
                chosen[family].define(firm, account.plan)
            hypothesis = chosen[family]
            first_call = account.evokes and not hypothesis.called
            if first_call:
                hypothesis.called, hypothesis.evoker, hypothesis.opening = True, act, account.step_name
            if first_call or account.plan not in hypothesis.kinds:
                hypothesis.widen(account.plan)
                self.hypotheses.setdefault(hypothesis, [])
                widened.setdefault(hypothesis, []).append(account.plan)
        for hypothesis, plans in widened.items():
            self._restate(hypothesis, plans)

    def _taking(self, account: Account, act: Act) -> Hypothesis:
        """The open hypothesis that an account fits, or else a new one."""
        family = account.plan.family
        rivals = (
            each for each in reversed(self.hypotheses) if each.family is family and act.number < each.until
        )
        fitting = next((each for each in rivals if not _clashing(each, account, act)), None)
        if fitting and not repeating.starts_over(fitting, account, act, self._new_day):
            return fitting
        if fitting:
            self._end(fitting, act.number)
        return Hypothesis(family, act, account.step_name, act.number, since=act.number if fitting else 0)

    def _end(self, hypothesis: Hypothesis, number: int) -> None:
        """The verb that starts a plan over may have had another act, which the old plan has taken."""
        hypothesis.until = number
        hypothesis.marks = [each for each in hypothesis.marks if each.act.number < number]
        for act, options in self.options.items():
            if act.number >= number:
                options.pop(hypothesis, None)

    def _restate(self, hypothesis: Hypothesis, plans: list[PlanKind]) -> None:
        """Offer the acts so far anew to a hypothesis that now ranges over these kinds too."""
        new = [Term("plan", (hypothesis, hypothesis.family))]
        self._rules.facts.discard(new[0])
        new += [
            Term("awaits", (hypothesis, family, (step.name, subplan)))
            for plan in plans
            for step in plan.steps
            for subplan in step.subplans
            for family in self._markers.families.get(subplan.plan, ())
        ]
        self.hypotheses[hypothesis] += new
        for fact in new:
            self._state(fact)

    def _move_on(self, act: Act) -> None:
        reached = [each for each in self.options[act] if each.marks and each.marks[-1].act is act]
        for each in self.hypotheses:
            place = each.family.place
            if each in reached:
                each.left = None
            elif place and place.slot in each.proposed and any(one.agent is each.agent for one in reached):
                each.left = act.number

    def _offer(self, found: dict[Var, object]) -> None:
        act, hypothesis = found[_ACT], found[_PLAN]
        assert isinstance(act, Act) and isinstance(hypothesis, Hypothesis)
        if not hypothesis.since <= act.number < hypothesis.until:
            return
        accounts = [each for plan in hypothesis.kinds for each in self._accounts_of(act, plan)]
        if not accounts:
            return
        options = sorted(self._options(act, hypothesis, accounts), key=lambda each: -each.promise)
        kept: list[Option] = []
        for option in options:
            # An option that assumes more than a better one for the same step adds nothing.
            if len(kept) < _PER_PLAN and not any(_covers(each, option) for each in kept):
                kept.append(option)
        if not kept:
            return
        self.options[act][hypothesis] = kept
        self._offered[act] = None

    def _mark(self, act: Act) -> None:
        """Let an act count as progress in the plans that explain it about as well as any."""
        bests = [options[0] for options in self.options[act].values()]
        least = max(_STRONG, _NEAR * max(each.promise for each in bests))
        for option in (each for each in bests if each.promise >= least):
            hypothesis = option.hypothesis
            if all(each.act is not act for each in hypothesis.marks):
                hypothesis.latest = max(hypothesis.latest, act.number)
                hypothesis.marks = [*hypothesis.marks[-_MARKS:], Mark(act, option.step)]
                for binding in option.bindings:
                    known = hypothesis.proposed.get(binding.slot, [])
                    hypothesis.proposed[binding.slot] = [*known[-_MARKS:], binding.referent]

    def _options(self, act: Act, hypothesis: Hypothesis, accounts: list[Account]) -> Iterator[Option]:
        narrower = {above for each in accounts if each.evokes for above in [*each.plan.lineage()][1:]}
        merged: dict[object, Option] = {}
        for account in sorted(accounts, key=lambda each: -each.weight):
            plan, bindings = account.plan, account.bindings
            clashing = _clashing(hypothesis, account, act)
            usurps = any(
                each.slot != AGENT and each.identity is hypothesis.agent is not None for each in bindings
            )
            if usurps or any(each.slot != AGENT for each in clashing):
                continue
            step = plan.steps[account.step] if account.step >= 0 else None
            weight = account.weight * _timely(hypothesis, act, plan, step) * _familiar(hypothesis, bindings)
            weight *= _ON_SITE if account.typical and _on_site(hypothesis, act, plan) else 1.0
            weight *= _GENERAL if plan in narrower else 1.0
            if any(hypothesis.clashes(each, plan) for each in bindings if each not in clashing):
                weight *= _RENAMED
                bindings = tuple(
                    each for each in bindings if each in clashing or not hypothesis.clashes(each, plan)
                )
            if clashing:
                weight = min(weight * _HELPED, _MOST_HELPED)
                bindings = tuple(each for each in bindings if each.slot != AGENT)
            name = account.step_name
            key = (name, tuple(each[:2] for each in account.bindings))
            if key not in merged:
                merged[key] = Option(
                    hypothesis, name, account, bindings, account.assumptions, {}, bool(clashing)
                )
            merged[key].weights[plan] = max(weight, merged[key].weights.get(plan, 0.0))
        return iter(merged.values())

    def _nest(self, found: dict[Var, object]) -> None:
        inner, outer, step = found[_PLAN], found[_PARENT], found[_STEP]
        assert isinstance(inner, Hypothesis) and isinstance(outer, Hypothesis) and isinstance(step, tuple)
        if inner is not outer and step not in (steps := self.nestings.setdefault((inner, outer), [])):
            steps.append(step)


_RULES: rules.Rules[Callable[[Network, dict[Var, object]], None]] = rules.Rules(
    [
        (Network._offer, [Term("act", (_ACT,)), Term("plan", (_PLAN, _FAMILY))]),
        (Network._nest, [Term("plan", (_PLAN, _FAMILY)), Term("awaits", (_PARENT, _FAMILY, _STEP))]),
    ]
)


def _clashing(hypothesis: Hypothesis, account: Account, act: Act) -> list[Binding]:
    """The fillers that make an act part of some other plan. A plan that goes on keeps its agent and place."""
    plan = account.plan
    found = [each for each in account.bindings if hypothesis.clashes(each, plan)]
    if not (found and (step := account.step_name)):
        return found
    passed = {each.step for each in hypothesis.marks if each.act.number < act.number}
    if step not in passed and passed - {None} <= order.earlier(plan)[step] | _loose(plan):
        return [each for each in found if each.slot in (AGENT, plan.place and plan.place.slot)]
    return found


def _loose(plan: PlanKind) -> set[str]:
    return {step.name for step in plan.steps if step.after is not None or step.optional}


def _covers(better: Option, option: Option) -> bool:
    same = better.step == option.step and better.weights.keys() >= option.weights.keys()
    return same and better.weight >= option.weight and better.references <= option.references


def _on_site(hypothesis: Hypothesis, act: Act, plan: PlanKind) -> bool:
    there = plan.place is not None and plan.place.slot in hypothesis.proposed
    return there and hypothesis.left is None and act.number > hypothesis.evoker.number


def _timely(hypothesis: Hypothesis, act: Act, plan: PlanKind, step: StepKind | None) -> float:
    """How well a step follows on from the last one that the plan is known to have reached."""
    share = _ELSEWHERE if hypothesis.left is not None and act.number > hypothesis.left else 1.0
    if step is None or step.after == ():
        return share
    before = order.earlier(plan)
    if act.number < hypothesis.evoker.number and hypothesis.opening in before[step.name]:
        return _TOO_SOON
    marks = (each.step for each in reversed(hypothesis.marks) if each.act.number < act.number)
    reached = next((before[each] for each in marks if each and before.get(each)), frozenset())
    return share * (_BACKWARDS if step.name in reached else _SKIP ** len(before[step.name] - reached))


def _familiar(hypothesis: Hypothesis, bindings: tuple[Binding, ...]) -> float:
    share = 1.0
    for binding in (each for each in bindings if each.supposed and each.slot != AGENT):
        slots = [slot for slot, known in hypothesis.proposed.items() if binding.referent in known]
        share *= _SAME_SLOT if binding.slot in slots else _OTHER_SLOT if slots else 1.0
    return share
