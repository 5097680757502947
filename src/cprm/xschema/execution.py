"""The token game (Definitions 2 and 3): fire what is enabled, in an order of your choosing."""

from collections.abc import Mapping
from numbers import Real
from typing import Self

import numpy as np

from cprm.errors import Error, unknown
from cprm.logic.expressions import Expression
from cprm.prose import some
from cprm.xschema import flat
from cprm.xschema.checking import whole
from cprm.xschema.firing import play
from cprm.xschema.formulas import Ints
from cprm.xschema.net import Net
from cprm.xschema.program import Lowered


class Player:
    """The firing rule on one marking at a time, with a place in each column."""

    def __init__(self, lowered: Lowered) -> None:
        self._lowered = lowered
        self._program = lowered.program()
        self._strengths = np.empty(len(lowered.rules))

    def enabled(self, marking: Ints) -> list[int]:
        self.after(marking, -1)
        return np.flatnonzero(self._strengths).tolist()

    def after(self, marking: Ints, transition: int) -> Ints:
        result = marking.copy()
        play(self._program, transition, marking, result, self._strengths)
        self._lowered.check(self._program)
        return result


class Execution:
    """A net at play. Delays take no time, but instantaneous transitions still go first, by priority."""

    def __init__(self, net: Net, marking: Mapping[str, int] | None = None) -> None:
        self.net = net
        self._lowered = Lowered(flat.bind(net))
        self._player = Player(self._lowered)
        self._names = [transition.name for transition in self._lowered.net.transitions]
        self._capacities: dict[str, Expression] = flat.capacities(self._lowered.net)
        self._tokens = np.array(self._lowered.initial(), np.int64)
        if marking is not None:
            self._tokens[:] = 0
            for place, tokens in marking.items():
                self.add(place, tokens)

    def __repr__(self) -> str:
        marked = {place: tokens for place, tokens in self.marking.items() if tokens}
        return f"<Execution of {self._lowered.net.name}: {marked}>"

    @property
    def marking(self) -> dict[str, int]:
        return dict(zip(self._lowered.places, self._tokens.tolist(), strict=True))

    @property
    def enabled(self) -> list[str]:
        """The transitions that may fire next."""
        return [self._names[number] for number in self._player.enabled(self._tokens)]

    def fire(self, *transitions: str) -> Self:
        """Fire transitions in turn. If one is not enabled when its turn comes, nothing changes."""
        tokens = self._tokens
        for name in transitions:
            enabled = {self._names[number]: number for number in self._player.enabled(tokens)}
            if name not in enabled:
                if name not in self._names:
                    raise unknown("transition", name, self._names)
                raise Error(f"{name} is not enabled", f"Enabled: {some(list(enabled)) or 'none'}.")
            tokens = self._player.after(tokens, enabled[name])
        self._tokens = tokens
        return self

    def add(self, place: str, tokens: int = 1) -> Self:
        """Put tokens in a place from outside the net, or take them away with a negative number."""
        if place not in self._lowered.places:
            raise unknown("place", place, self._lowered.places)
        column = self._lowered.places[place]
        if not isinstance(tokens, Real):
            raise Error(f"the tokens of {place} cannot be {tokens!r}", "Give a whole number.")
        count = whole(self._tokens.item(column) + min(tokens, 1e300), f"the tokens of {place}")
        if place in self._capacities and count > whole(self._capacities[place], f"the capacity of {place}"):
            raise Error(f"{place} cannot hold {count} tokens", "Add fewer, or raise its capacity.")
        self._tokens[column] = count
        return self
