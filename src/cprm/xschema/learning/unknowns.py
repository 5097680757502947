"""The numbers of a net that can be learned: which they are, and the net with a name in place of each."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from graphlib import TopologicalSorter
from typing import NamedTuple

from cprm import errors
from cprm.logic.expressions import Apply, Expression, Name, fold, names, shallow, write
from cprm.xschema import flat
from cprm.xschema.learning.estimates import Fit
from cprm.xschema.model import Named
from cprm.xschema.net import Net
from cprm.xschema.parts import Parameter, Transition

RATE, WEIGHT, PARAMETER = "rate", "weight", "parameter"
_MARK = ":?"


class Unknown(NamedTuple):
    """`of` is the transition or parameter that it belongs to. It stays above 0, unless it is `signed`.

    It is searched for by its logarithm or, if it is signed, in steps of `unit`.
    """

    name: str
    of: str
    kind: str
    value: float
    signed: bool = False
    unit: float = 1.0

    @property
    def symbol(self) -> Name:
        return Name(_MARK + self.name)


Choose = Callable[[Unknown], Expression]
"""Gives what to put in an unknown's place."""


def strengths(transition: Transition, *, steps: bool = False) -> dict[str, Expression]:
    """Its rate or its weight. On the step clock, timed transitions are drawn by weight too."""
    delay = transition.delay
    found = {RATE: delay.arguments[-1]} if delay and delay.law in ("exponential", "erlang") else {}
    return found | ({WEIGHT: transition.weight} if steps or delay is None else {})


def free_parameters(nets: Iterable[Net], *, steps: bool = False) -> dict[str, bool]:
    """The parameters that rates and weights alone read, each with whether it may be negative."""
    signed: dict[str, bool] = {}
    bound: set[str] = set()
    defaults: dict[str, list[Expression]] = {}
    for net in nets:
        for name, default in net.parameters:
            defaults.setdefault(name, []).append(default)
        rigid = [each for colour in net.colours for each in colour.bounds]
        for place in net.places:
            rigid += [place.tokens, place.capacity or 0.0]
            rigid += [each for arc in place.contents for each in (arc.weight, *arc.token)]
        for transition in net.transitions:
            rigid += _with(
                transition, dict.fromkeys(own := strengths(transition, steps=steps), 1.0)
            ).expressions()
            for expression in own.values():
                _sort(expression, False, signed, bound)
        bound.update(name for each in rigid for name in names(each))
    for _ in range(sum(any(map(names, each)) for each in defaults.values())):
        for name, default in ((name, each) for name, own in defaults.items() for each in own):
            if name in bound:
                bound.update(names(default))
            elif name in signed:
                _sort(default, signed[name], signed, bound)
    return {name: sign for name, sign in signed.items() if name in defaults and name not in bound}


def _sort(expression: Expression, within_exp: bool, signed: dict[str, bool], bound: set[str]) -> None:
    """A name that decides a condition, or is rounded, has no slope to follow."""
    match expression:
        case Name(name):
            signed[name] = signed.get(name, True) and within_exp
        case Apply("if", (condition, *branches)):
            bound.update(names(condition))
            for each in branches:
                _sort(each, within_exp, signed, bound)
        case Apply("+" | "-" | "*" | "/" | "neg" | "exp" | "log" as sign, arguments):
            for each in arguments:
                _sort(each, within_exp or sign == "exp", signed, bound)
        case _:
            bound.update(names(expression))


def rewritten(
    net: Net, free: Mapping[str, bool], owner: Callable[[str], str], choose: Choose, *, steps: bool = False
) -> Net:
    """The net with what `choose` gives for each unknown. `owner` gives the full name of a part."""
    parameters, symbols = [], []

    def noting(unknown: Unknown) -> Expression:
        if isinstance(chosen := choose(unknown), Name):
            symbols.append(Parameter(chosen.text, unknown.value))
        return chosen

    for name, default in net.parameters:
        if name in free and not isinstance(value := fold(default, {}), tuple) and (value > 0 or free[name]):
            chosen = noting(Unknown(owner(name), owner(name), PARAMETER, value, free[name]))
            default = default if chosen == value else chosen
        parameters.append(Parameter(name, default))
    transitions = [
        rewritten_transition(each, free, owner(each.name), noting, steps=steps) for each in net.transitions
    ]
    return replace(net, parameters=(*parameters, *symbols), transitions=tuple(transitions))


def rewritten_transition(
    transition: Transition, free: Collection[str], full: str, choose: Choose, *, steps: bool = False
) -> Transition:
    used: list[str] = []

    def number(kind: str, value: float, conditions: tuple[str, ...]) -> Expression:
        used.append(
            name := " ".join([full, *[WEIGHT] * (kind == WEIGHT and bool(transition.delay)), *conditions])
        )
        return choose(Unknown(name + f" ({used.count(name)})" * (used.count(name) > 1), full, kind, value))

    own = strengths(transition, steps=steps)
    transition = _with(
        transition, {kind: _numbers(each, free, (), partial(number, kind)) for kind, each in own.items()}
    )
    if call := transition.call:
        own_parameters = free_parameters([call.net], steps=steps)
        inner = rewritten(call.net, own_parameters, lambda name: f"{full}.{name}", choose, steps=steps)
        transition = transition._replace(call=call._replace(net=inner))
    return transition


def _numbers(
    expression: Expression,
    free: Collection[str],
    conditions: tuple[str, ...],
    number: Callable[[float, tuple[str, ...]], Expression],
) -> Expression:
    """Each branch and each term has one number to learn, unless a parameter already scales it."""
    if not isinstance(value := fold(expression, {}), tuple):
        chosen = number(value, conditions) if value > 0 else value
        return expression if chosen == value else chosen
    match expression:
        case Apply("if", (condition, then, otherwise)):
            outer = tuple(each for each in conditions if each != "otherwise")
            then = _numbers(then, free, (*outer, f"if {write(condition)}"), number)
            return Apply("if", (condition, then, _numbers(otherwise, free, (*outer, "otherwise"), number)))
        case Apply("+", terms):
            return Apply("+", tuple(_numbers(each, free, conditions, number) for each in terms))
        case Apply("*" | "/" as sign, (left, right)) if not any(
            isinstance(each, Name) and each.text in free for each in _factors(expression)
        ):
            if _has_number(left, free):
                return Apply(sign, (_numbers(left, free, conditions, number), right))
            return Apply(sign, (left, _numbers(right, free, conditions, number)))
    return expression


def _has_number(expression: Expression, free: Collection[str]) -> bool:
    return _numbers(expression, free, (), lambda *_: Name(_MARK)) != expression


def _factors(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, Apply) and expression.operator in ("*", "/"):
        for each in expression.arguments:
            yield from _factors(each)
    else:
        yield expression


def _with(transition: Transition, changed: Mapping[str, Expression]) -> Transition:
    delay = transition.delay
    if delay and RATE in changed:
        delay = delay._replace(arguments=(*delay.arguments[:-1], changed[RATE]))
    return transition._replace(delay=delay, weight=changed.get(WEIGHT, transition.weight))


def meanings(parameters: Iterable[Parameter]) -> dict[str, Expression]:
    """Each parameter in terms of numbers and symbols alone. A subnet's copy of a symbol is that symbol."""
    found = {
        name: Name(name[name.index(_MARK) :]) if _MARK in name else default
        for name, default in parameters
        if not name.startswith(_MARK)
    }
    reads = {name: [other for other in names(each) if other in found] for name, each in found.items()}
    for name in TopologicalSorter(reads).static_order():
        found[name] = shallow(fold(found[name], found))
    return found


class Opening:
    """A `Choose` that gives symbols, and lists the unknowns. Those that `fixed` names keep their values."""

    def __init__(self, fixed: Iterable[str]) -> None:
        self.unknowns: dict[str, Unknown] = {}
        self._fixed = dict.fromkeys(fixed, False)
        self._known: dict[str, None] = {}
        self.kept: dict[str, str] = {}
        """What is not learned, and why."""

    def __call__(self, unknown: Unknown) -> Expression:
        if self.holds(unknown.name, unknown.of, f"{unknown.kind}s"):
            return unknown.value
        return self.unknowns.setdefault(unknown.name, unknown).symbol

    def holds(self, name: str, of: str, group: str) -> bool:
        """A number is named in full, by what it belongs to, with or without its class, or by its group."""
        aliases = (of, name, group, of.partition(".")[2] or of)
        self._known |= dict.fromkeys(aliases)
        named = [each for each in aliases if each in self._fixed]
        self._fixed |= dict.fromkeys(named, True)
        self.kept |= {name: "as asked"} if named else {}
        return bool(named)

    def noted(self, fit: Fit) -> Fit:
        return replace(fit, kept=Named({**self.kept, **fit.kept}))

    def check(self, others: Iterable[str]) -> None:
        """`others` may be named too, though they have nothing to learn."""
        known = [*self._known, *others, "rates", "weights", "parameters", "tables"]
        for name, used in self._fixed.items():
            if not used and name not in known:
                raise errors.unknown("name to keep fixed,", name, known)

    def reopened(self, bound: Net, opened: Net) -> Net:
        """A flat, bound net with the symbolic rates and weights that its transitions have in `opened`."""
        symbols = tuple(Parameter(each.symbol.text, each.value) for each in self.unknowns.values())
        opened = flat.flatten(opened.extend(Net("", parameters=symbols)))
        known = meanings(opened.parameters)
        own = {each.name: strengths(each, steps=True) for each in opened.transitions}
        transitions = [
            _with(each, {kind: fold(value, known) for kind, value in own.get(each.name, {}).items()})
            for each in bound.transitions
        ]
        return replace(bound, transitions=tuple(transitions), parameters=symbols)
