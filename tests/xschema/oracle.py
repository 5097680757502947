"""The definitions, written as plainly as possible, and random nets to try them on."""

import itertools
import math
import random
from collections import Counter

import numpy as np

from cprm.logic.expressions import fold
from cprm.xschema import NetBuilder


class Oracle:
    """For nets without colours or subnets. A marking is a tuple in the order of the places."""

    def __init__(self, net):
        self.net = net
        self.places = [place.name for place in net.places]
        self.capacity = [math.inf if p.capacity is None else self.value(p.capacity, ()) for p in net.places]
        self.initial = tuple(int(self.value(place.tokens, ())) for place in net.places)

    def value(self, expression, marking):
        return fold(expression, self.net.values() | dict(zip(self.places, map(float, marking), strict=False)))

    def amounts(self, arcs, marking):
        return np.array(
            [sum(self.value(a.weight, marking) for a in arcs if a.place == p) for p in self.places]
        )

    def change(self, t, marking):
        return self.amounts(t.outputs, marking) - self.amounts(t.inputs, marking)

    def fire(self, t, marking):
        return tuple(int(n) for n in marking + self.change(t, marking))

    def rate(self, t, marking):
        taken = self.amounts(t.inputs, marking)
        degree = min((n // w for n, w in zip(marking, taken, strict=True) if w), default=1)
        return self.value(t.delay.arguments[0], marking) * min(degree, self.value(t.servers, marking))

    def ready(self, t, marking):
        held = dict(zip(self.places, marking, strict=True))
        return bool(
            (marking >= self.amounts(t.inputs, marking)).all()
            and all(held[a.place] >= self.value(a.weight, marking) for a in t.needs)
            and not any(held[a.place] >= self.value(a.weight, marking) > 0 for a in t.unless)
            and (marking + self.change(t, marking) <= self.capacity).all()
            and self.value(t.guard, marking)
            and self.value(t.weight, marking)
            and (t.delay is None or self.value(t.servers, marking))
            and (t.delay is None or t.delay.law != "exponential" or self.rate(t, marking))
        )

    def enabled(self, marking):
        ready = [t for t in self.net.transitions if self.ready(t, marking)]
        urgent = [t for t in ready if t.delay is None]
        return [t for t in urgent if t.priority == max(u.priority for u in urgent)] or ready

    def vanishing(self, marking):
        return any(t.delay is None for t in self.enabled(marking))

    def graph(self, start=None, timed=True):
        """Each marking, nearest first, with its firings."""
        graph, queue = {}, [self.initial if start is None else start]
        for marking in queue:
            if marking not in graph:
                graph[marking] = [
                    (t, self.fire(t, marking)) for t in self.enabled(marking) if timed or not t.delay
                ]
                queue += [after for _, after in graph[marking]]
        return graph

    def settle(self, marking):
        """Where instantaneous firings lead, or None if they may never end."""
        graph = self.graph(marking, timed=False)
        number = {each: at for at, each in enumerate(graph)}
        jump = np.zeros((len(graph), len(graph)))
        for here, firings in graph.items():
            jump[number[here], number[here]] = not firings
            for t, there in firings:
                jump[number[here], number[there]] += self.value(t.weight, here)
        end = limit(jump / jump.sum(axis=1, keepdims=True))[0]
        outcomes = {each: end[number[each]] for each in graph if not graph[each]}
        return outcomes if sum(outcomes.values()) > 1 - 1e-9 else None

    def generator(self):
        """The tangible markings, the matrix Q and the first distribution; or None if time can stop."""
        graph = self.graph()
        settled = {marking: self.settle(marking) for marking in graph}
        if None in settled.values():
            return None
        states = [marking for marking in graph if not self.vanishing(marking)]
        rates = np.zeros((len(states), len(states)))
        for at, here in enumerate(states):
            for t, there in graph[here]:
                for end, chance in settled[there].items():
                    rates[at, states.index(end)] += self.rate(t, here) * chance
        start = np.array([settled[self.initial].get(state, 0) for state in states])
        return states, rates - np.diag(rates.sum(axis=1)), start

    def step(self, marking):
        """One maximal step of transitions that have a rate or take one tick."""
        ready, outcomes = self.enabled(marking), Counter()
        odds = [1 - math.exp(-self.rate(t, marking)) if t.delay.law == "exponential" else 1 for t in ready]
        for tosses in itertools.product((0, 1), repeat=len(ready)):
            chance = math.prod(p if toss else 1 - p for p, toss in zip(odds, tosses, strict=True))
            if chance:
                self._draw(marking, list(itertools.compress(ready, tosses)), [], chance, outcomes)
        return outcomes

    def _draw(self, marking, eligible, chosen, chance, outcomes):
        def fit(together):
            taken = sum(self.amounts(t.inputs, marking) for t in together)
            filled = sum(np.maximum(self.change(t, marking), 0) for t in together)
            return (taken <= marking).all() and (marking + filled <= self.capacity).all()

        left = [t for t in eligible if t not in chosen and fit([*chosen, t])]
        top = [t for t in left if t.priority == max(u.priority for u in left)]
        for t in top:
            share = self.value(t.weight, marking) / sum(self.value(u.weight, marking) for u in top)
            self._draw(marking, left, [*chosen, t], chance * share, outcomes)
        if not top:
            outcomes[
                tuple(int(n) for n in sum((self.change(t, marking) for t in chosen), np.array(marking)))
            ] += chance


def limit(jump):
    """The rows that a lazy copy of a stochastic matrix tends to."""
    jump = (jump + np.eye(len(jump))) / 2
    for _ in range(50):
        jump = jump @ jump
        jump /= jump.sum(axis=1, keepdims=True)
    return jump


def random_net(seed, *, instantaneous=0.3, ticks=0.0, places=4, transitions=7):
    """A bounded net that uses every kind of arc and expression."""
    draw = random.Random(seed)
    names = [f"p{number}" for number in range(places)]
    builder = NetBuilder().parameter("k", 2)
    for name in names:
        builder.place(name, draw.choice([0, 1, 1, 2]), capacity=draw.choice([2, 3, "k"]))

    def arcs(counts):
        weights = [1] * 8 + [2, "k - 1", f"{draw.choice(names)} % 2", draw.choice(names)]
        return {name: draw.choice(weights) for name in draw.sample(names, draw.choice(counts))}

    for number in range(transitions):
        a, b = draw.sample(names, 2)
        toss = draw.random()
        rate = draw.choice([0.5, 1, 2.5, f"0.3 * {a}", f"max({a}, 1) / k"])
        timing = {"delay": 1} if toss < ticks else {"rate": rate, "servers": draw.choice([1, 2, "infinite"])}
        builder.transition(
            f"t{number}",
            arcs([1, 1, 1, 2] if toss > 1 - instantaneous else [0, 1, 1, 1, 2]),
            arcs([0, 1, 1, 1, 2]),
            needs=arcs([0, 0, 0, 0, 1]),
            unless=arcs([0, 0, 0, 0, 1]),
            guard=draw.choice([1] * 6 + [f"{a} <= {b}", f"{a} + {b} != k"]),
            weight=draw.choice([1, 1, 3, f"{a} + 1", b]),
            priority=draw.choice([0, 0, 0, 1]),
            **({} if toss > 1 - instantaneous else timing),
        )
    return builder.build()


def queue(size, arrival=0.9, **service):
    """Poisson arrivals to a queue of that size."""
    builder = NetBuilder("queue").parameter("arrival", arrival).place("queue", capacity=size)
    return (
        builder.transition("arrive", "", "queue", rate="arrival")
        .transition("serve", "queue", **service)
        .build()
    )
