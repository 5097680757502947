"""A flat net lowered to the arrays that the firing rule reads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cprm.errors import Error, unknown
from cprm.limits.nets import TOKENS
from cprm.logic.expressions import Apply, Expression, Name, fold, join
from cprm.xschema import flat
from cprm.xschema.checking import check_delay, whole
from cprm.xschema.formulas import ONE, Assembler, Formulas, Ints, Records, record, records
from cprm.xschema.net import Net
from cprm.xschema.parts import LAWS, Transition, totals

INSTANT, EXPONENTIAL, FIXED, ERLANG, UNIFORM, WEIBULL, LOGNORMAL = range(7)
_LAWS = {law: code for code, law in enumerate(LAWS, EXPONENTIAL)}

BAD_STRENGTH, BAD_AMOUNT, BAD_DELAY, OVERFLOW = range(1, 5)
COMPUTED = 3
"""The `reads` of an arc whose place is in a formula. It is 1 if only `need` and `most` bear on the place."""
WORD_BITS = 62
"""Two fields can be added in one word without reaching its sign."""
WIDE = TOKENS.bit_length()

FIELD = record("word shift mask capacity")
_RULE = record(
    "law rank guard strength weight priority first second degree resumes "
    "dynamic constant tests checks tests_end"
)
_ARC = record("rule place need most take give taken given reads")
_TEST = record("word borders need room take give")
_NEED, _MOST, _TAKE, _GIVE, _TAKEN, _GIVEN, _READS = range(2, 9)


class Program(NamedTuple):
    """A marking is a row of words. Place p is the bit field `fields[p]`.

    `rules[t]` is transition t. Its `rank` is 0 if it is timed, and otherwise grows with its priority. These
    are numbers of formulas: `guard`, `weight`, `degree`, the delay's arguments `first` and `second`, and
    `strength`, which is the rate of an exponential transition and the weight of any other. If it has no guard
    and its strength is a plain number, `constant` is that number's register, and otherwise -1.

    Its `arcs` start at `arc_starts[t]`, one for each place that it touches: that must hold from `need` to
    `most` tokens, and loses `take` and gains `give`. If the rule is `dynamic`, some arcs have the formulas
    `taken` and `given` instead (-1 elsewhere). `reads` tells whether the place bears on what t does.

    From `tests` to `tests_end` are the same arcs, added up word by word; only the first `checks` can fail.
    `borders` has the bit above
    each field of the word, and `room` is what can be added to fields that hold at most `most`.

    `fault` is set to a code and a transition when a formula gives a number that makes no sense.
    """

    fields: Records
    rules: Records
    arcs: Records
    arc_starts: Ints
    tests: Records
    formulas: Formulas
    fault: Ints

    def private(self) -> "Program":
        """A copy that one thread can use while others use theirs."""
        formulas = self.formulas._replace(registers=self.formulas.registers.copy())
        return self._replace(formulas=formulas, fault=np.zeros(2, np.int64))


class Lowered:
    """A flat net in numbers, for any layout of its markings. `conditions` are further formulas."""

    def __init__(self, net: Net, conditions: Sequence[Expression] = ()) -> None:
        self.net = net
        self.places = {place.name: number for number, place in enumerate(net.places)}
        self.values = net.values()
        self._capacities = flat.capacities(net)
        self._assembler = Assembler(self.places, self.values)
        priorities = sorted({each.priority for each in net.transitions if each.delay is None})
        self._ranks = {priority: rank for rank, priority in enumerate(priorities, 1)}
        self._arc_numbers: list[int] = []
        numbers: list[int] = []
        for number, transition in enumerate(net.transitions):
            numbers += self._lower(number, transition)
        self.rules = records(numbers, _RULE)
        self.arcs = records(self._arc_numbers, _ARC)
        self.conditions = [self._assembler.add(condition) for condition in conditions]
        self._capacity = np.full(len(net.places), -1)
        for name, capacity in self._capacities.items():
            self._capacity[self.places[name]] = self._assembler.add(capacity)
        self._formulas = self._assembler.formulas()

    def initial(self, values: Mapping[str, float] | None = None) -> list[int]:
        """The declared marking."""
        marking = []
        for name, start, capacity, *_ in self.net.places:
            count = 0 if start == 0 else whole(fold(start, values or self.values), f"the tokens of {name}")
            if capacity is not None:
                most = whole(fold(capacity, values or self.values), f"the capacity of {name}")
                if count > most:
                    raise Error(f"{name} starts with {count} tokens but holds {most}", "Raise its capacity.")
            marking.append(count)
        return marking

    def program(self, widths: Sequence[int] | None = None) -> Program:
        """The arrays for fields of these widths in bits. With none, each place has a word to itself."""
        fields = np.zeros(len(self.places), FIELD)
        fields["capacity"] = self._capacity
        if widths is None:
            fields["word"], fields["mask"] = np.arange(len(fields)), TOKENS
        else:
            fields["word"], fields["shift"] = positions(widths)
            fields["mask"] = (1 << np.array(widths, np.int64)) - 1
        tests, owners = self._tests(fields)
        idle = (tests["need"] | tests["room"]) == 0
        tests, rules = tests[np.argsort(2 * owners + idle, kind="stable")], self.rules.copy()
        rules["checks"] = np.bincount(owners[~idle], minlength=len(rules))
        every = np.arange(len(self.rules) + 1)
        starts = owners.searchsorted(every)
        rules["tests"], rules["tests_end"] = starts[:-1], starts[1:]
        return Program(
            fields,
            rules,
            self.arcs,
            self.arcs["rule"].searchsorted(every),
            tests,
            self._formulas._replace(registers=self._formulas.registers.copy()),
            np.zeros(2, np.int64),
        )

    def _tests(self, fields: Records) -> tuple[Records, Ints]:
        """The arcs added up by word, and the transition of each sum."""
        arcs = self.arcs.view(np.int64).reshape(-1, _ARC.itemsize // 8)
        word, shift, mask, _ = fields.view(np.int64).reshape(-1, FIELD.itemsize // 8)[arcs[:, 1]].T
        if not len(arcs):
            return records([], _TEST), word
        parts = arcs[:, :_TAKEN].copy()
        parts[:, 1] = mask + 1
        parts[:, _MOST] = np.maximum(mask - arcs[:, _MOST], 0)
        parts <<= shift[:, None]
        key = arcs[:, 0] * len(fields) + word
        (firsts,) = np.concatenate(([True], key[1:] != key[:-1])).nonzero()
        tests = np.add.reduceat(parts, firsts)
        tests[:, 0] = word[firsts]
        return records(tests, _TEST), arcs[firsts, 0]

    def _lower(self, number: int, transition: Transition) -> tuple[int, ...]:
        add = self._assembler.add
        arcs: dict[str, list[int]] = {}
        try:
            conditions = self._lower_arcs(number, transition, arcs)
        except KeyError as missing:
            raise unknown("place", missing.args[0], self.places) from None
        delay, guard = transition.delay, transition.guard
        law, rank, first, second, busy = INSTANT, 0, ONE, ONE, ONE
        strength, weight = add(flat.strength(transition)), add(transition.weight)
        conditions += flat.provisos(transition)
        if delay is None:
            rank = self._ranks[transition.priority]
        else:
            law = _LAWS[delay.law]
            rate = delay.arguments[-1]
            if law > FIXED or not (isinstance(rate, tuple) or 0 <= rate < np.inf):
                check_delay(transition.name, delay)
            if not isinstance(transition.servers, tuple) and transition.servers not in (1, np.inf):
                whole(transition.servers, f"the servers of {transition.name}")
            if law != EXPONENTIAL:
                first, second, busy = add(delay.arguments[0]), add(rate), add(flat.degree(transition))
        condition = add(join("and", [guard, *conditions], 1.0) if conditions else guard)
        used = [condition, strength, busy]
        if conditions:
            used += [formula for arc in arcs.values() for formula in arc[_TAKEN:_READS] if formula >= 0]
        for formula in used:
            for place in self._assembler.reads[formula]:
                self._arc(arcs, number, self.net.places[place].name)[_READS] = COMPUTED
        for arc in sorted(arcs.values()):
            self._arc_numbers += arc
        dynamic = len(used) > 3
        constant = self._assembler.constants.get(strength, -1) if condition == ONE else -1
        tail = (transition.priority, first, second, busy, transition.resumes, dynamic, constant, 0, 0, 0)
        return (law, rank, condition, strength, weight, *tail)

    def _arc(self, arcs: dict[str, list[int]], number: int, place: str) -> list[int]:
        if place not in arcs:
            arcs[place] = [number, self.places[place], 0, TOKENS, 0, 0, -1, -1, 0]
        return arcs[place]

    def _lower_arcs(
        self, number: int, transition: Transition, arcs: dict[str, list[int]]
    ) -> list[Expression]:
        """Fill in the arcs of fixed weight, and return the conditions that the others set."""
        conditions: list[Expression] = []
        taken, given = totals(transition.inputs), totals(transition.outputs)
        for place in taken | given:
            arc = self._arc(arcs, number, place)
            take, give = taken.get(place, 0.0), given.get(place, 0.0)
            capacity = self._capacities.get(place)
            if isinstance(take, tuple) or isinstance(give, tuple) or isinstance(capacity, tuple):
                arc[_TAKEN], arc[_GIVEN] = self._assembler.add(take), self._assembler.add(give)
                conditions.append(1.0 if take in (0, Name(place)) else Apply(">=", (Name(place), take)))
                if capacity is not None:
                    conditions.append(flat.within(place, take, give, capacity))
                continue
            arc[_NEED] = arc[_TAKE] = _count(take, transition)
            arc[_GIVE] = _count(give, transition)
            arc[_READS] = take > 0
            if capacity is not None and give > take:
                most = int(capacity - give + take)
                arc[_MOST], arc[_READS] = max(most, 0), 1
                conditions += [0.0] if most < 0 else []
        for place, weight, _ in transition.needs:
            if isinstance(weight, tuple):
                conditions.append(Apply(">=", (Name(place), weight)))
            else:
                arc = self._arc(arcs, number, place)
                arc[_NEED], arc[_READS] = max(arc[_NEED], _count(weight, transition)), 1
        for place, weight, _ in transition.unless:
            if isinstance(weight, tuple):
                conditions.append(flat.below(place, weight))
            elif weight:
                arc = self._arc(arcs, number, place)
                arc[_MOST], arc[_READS] = min(arc[_MOST], _count(weight, transition) - 1), 1
        return conditions

    def check(self, program: Program) -> None:
        """Raise the error for a fault that the firing rule has met, if it has."""
        if not program.fault[0]:
            return
        code, number = program.fault.tolist()
        program.fault[:] = 0
        name = self.net.transitions[number].name.removeprefix(flat.HIDDEN)
        cause = {
            BAD_STRENGTH: f"the rate or weight of {name} is negative, infinite or undefined",
            BAD_AMOUNT: f"an arc of {name} has a weight that is not a whole number, 0 or more,",
            BAD_DELAY: f"the delay of {name} is negative or undefined",
            OVERFLOW: f"{name} puts more than {TOKENS:.1e} tokens in a place",
        }[code]
        raise Error(f"{cause} in a reachable marking", "Correct it, or rule that marking out with a guard.")


def _count(weight: float, transition: Transition) -> int:
    return int(weight) if weight in (0, 1) else whole(weight, f"the weight of an arc of {transition.name}")


def positions(widths: Sequence[int]) -> tuple[list[int], list[int]]:
    """The word and the shift of each field, when they are laid out in order and none spans two words."""
    words, shifts = [], []
    word = used = 0
    for width in widths:
        if used + width > WORD_BITS:
            word, used = word + 1, 0
        words.append(word)
        shifts.append(used)
        used += width
    return words, shifts
