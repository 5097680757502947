"""Typed tokens unfolded: a place for each value, and a transition for each binding of its variables."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

from cprm import limits
from cprm.errors import Error
from cprm.limits.nets import BINDINGS, NODES
from cprm.logic.expressions import Expression, Name, apply, fold, join, names, write
from cprm.logic.graphs import reached
from cprm.xschema.checking import check_distinct, value_names
from cprm.xschema.net import Net
from cprm.xschema.parts import ALL, Arc, Colour, Place, Transition, totals

_SMALLER = "Make the colours smaller, or the guards stricter."


def unfold(net: Net) -> Net:
    """The same net without colours. `fork(2)` becomes `fork.2`, and `fork` in an expression their sum."""
    if not net.colours:
        return net
    unfolder = _Unfolder(net)
    places = tuple(each for place in net.places for each in unfolder.places(place))
    transitions: list[Transition] = []
    for transition in net.transitions:
        for each in unfolder.transitions(transition):
            transitions.append(each)
            limits.check("unfolded transitions", len(transitions), NODES, _SMALLER)
    unfolded = Net(net.name, places, tuple(transitions), net.parameters, notes=net.notes)
    check_distinct(unfolded)
    return unfolded


def structural(net: Net) -> set[str]:
    """The parameters that decide how a net unfolds, and so cannot change once it has."""
    arcs = [arc for each in net.transitions for arc in each.arcs]
    arcs += [arc for place in net.places for arc in place.contents]
    deciding = [value for arc in arcs for value in arc.token]
    deciding += [bound for colour in net.colours for bound in colour.bounds]
    defaults = dict(net.parameters)
    read = (name for each in deciding for name in names(each))
    return set(reached(read, lambda name: names(defaults.get(name, 0.0)))) & defaults.keys()


def with_variables(transition: Transition, colours: Mapping[str, str]) -> Transition:
    """The transition, declaring those of the variables in `colours` that it uses."""
    if not colours:
        return transition
    used = {name for expression in transition.expressions() for name in names(expression)}
    return transition._replace(variables=tuple(pair for pair in colours.items() if pair[0] in used))


def shifted(value: Expression, colour: Colour, steps: float) -> Expression:
    """The value so many steps further round a colour."""
    low, high = colour.bounds or (0.0, len(colour.values) - 1.0)
    offset = apply("+", value, apply("-", float(steps), low))
    return join("+", [apply("%", offset, apply("+", apply("-", high, low), 1.0)), low], 0.0)


class _Domain:
    """The values of a colour, as numbers and as the ends of names."""

    def __init__(self, colour: Colour, parameters: Mapping[str, float]) -> None:
        self.colour = colour
        self.named = {value: float(number) for number, value in enumerate(colour.values)}
        low, high = [fold(bound, parameters) for bound in colour.bounds] or (0, len(colour.values) - 1)
        if isinstance(low, tuple) or isinstance(high, tuple) or low % 1 or high % 1 or high < low:
            raise Error(f"the colour {colour.name} has no values", "Give it whole bounds, the lower first.")
        limits.check(f"values of {colour.name}", high - low + 1, NODES, _SMALLER)
        numbers = range(int(low), int(high) + 1)
        self.low = low
        self.labels = dict(zip(map(float, numbers), colour.values or map(str, numbers), strict=True))

    def select(self, expression: Expression, known: Mapping[str, Expression]) -> list[str]:
        if expression == ALL:
            return list(self.labels.values())
        value = fold(fold(expression, known), self.named)
        if not isinstance(value, tuple):
            if self.colour.cyclic:
                value = self.low + (value - self.low) % len(self.labels)
            if value in self.labels:
                return [self.labels[value]]
        raise Error(
            f"{write(expression)} can be {write(value)}, which is not a value of {self.colour.name}",
            "Rule that out with a guard, or declare the colour cyclic.",
        )


class _Unfolder:
    def __init__(self, net: Net) -> None:
        parameters = net.values()
        self._domains = {colour.name: _Domain(colour, parameters) for colour in net.colours}
        self._types = {place.name: [self._domains[name] for name in place.colours] for place in net.places}
        size = sum(prod(len(each.labels) for each in domains) for domains in self._types.values())
        limits.check("unfolded places", size, NODES, _SMALLER)
        declared = self._types.keys() | parameters.keys()
        self._constants: dict[str, Expression] = {
            name: number for name, number in value_names(net.colours).items() if name not in declared
        }
        self._constants |= {name: parameters[name] for name in structural(net)}
        self._tried = self._made = 0

    def places(self, place: Place) -> list[Place]:
        if not place.colours:
            return [place]
        tokens = {arc.place: arc.weight for arc in self._arcs(place.contents, self._constants)}
        return [
            Place(name, tokens.get(name, 0.0), place.capacity, family=place.name)
            for name in self._members(place.name)
        ]

    def transitions(self, transition: Transition) -> Iterator[Transition]:
        read = {name for expression in transition.expressions() for name in names(expression)}
        known = {name: self._constants[name] for name in read & self._constants.keys()}
        for name in read:
            if self._types.get(name):
                known[name] = join("+", [Name(member) for member in self._members(name)], 0.0)
        plain = transition._replace(variables=(), guard=1.0)
        family = transition.name if transition.variables else ""
        for name, guard in self._bindings(transition.name, transition.variables, transition.guard, known):
            bound = plain.rebuilt(
                name, family, lambda arcs: self._arcs(arcs, known), lambda e: fold(e, known)
            )
            yield bound._replace(guard=guard)

    def _bindings(
        self,
        name: str,
        variables: tuple[tuple[str, str], ...],
        guard: Expression,
        known: dict[str, Expression],
    ) -> Iterator[tuple[str, Expression]]:
        """Set the variables in `known` in each way that the guard allows; give a name and the rest of it."""
        guard = fold(guard, known)
        if not variables:
            yield name, guard
            return
        (variable, colour), rest = variables[0], variables[1:]
        labels = self._domains[colour].labels
        if not isinstance(guard, tuple):
            sure = prod(len(self._domains[each].labels) for _, each in variables) if guard else 0
            limits.check("unfolded transitions", sure, NODES, _SMALLER)
        self._tried += len(labels)
        limits.check("bindings of variables", self._tried, BINDINGS, _SMALLER)
        for number, label in labels.items():
            known[variable] = number
            if (remainder := fold(guard, known)) != 0:
                yield from self._bindings(f"{name}.{label}", rest, remainder, known)
        del known[variable]

    def _members(self, place: str) -> list[str]:
        labels = [domain.labels.values() for domain in self._types[place]]
        return [".".join(parts) for parts in product([place], *labels)]

    def _arcs(self, arcs: tuple[Arc, ...], known: Mapping[str, Expression]) -> tuple[Arc, ...]:
        if not arcs:
            return ()
        terms: list[Arc] = []
        for arc in arcs:
            if (weight := fold(arc.weight, known)) == 0:
                continue
            domains = self._types[arc.place]
            labels = [each.select(value, known) for each, value in zip(domains, arc.token, strict=True)]
            self._made += prod(map(len, labels))
            limits.check("unfolded arcs", self._made, BINDINGS, _SMALLER)
            terms += [Arc(".".join(parts), weight) for parts in product([arc.place], *labels)]
        weights = totals(terms)
        # Tokens can be subtracted, as in "all but x", though never to below none.
        if any(arc.token and (isinstance(arc.weight, tuple) or arc.weight < 0) for arc in arcs):
            weights = {name: apply("max", weight, 0.0) for name, weight in weights.items()}
        return tuple([Arc(name, weight) for name, weight in weights.items() if weight != 0])
