"""The stochastic process of a net (Theorem 2), as a Markov chain over its tangible markings."""

import numpy as np

from cprm.errors import Error
from cprm.inference.markov.chain import Floats, Indices, inflows
from cprm.limits.nets import STRENGTH
from cprm.logic.expressions import Expression
from cprm.xschema import flat
from cprm.xschema.checking import check_delay
from cprm.xschema.embedding import Embedding, NotMarkovError
from cprm.xschema.exploration import Exploration, UnboundedError
from cprm.xschema.frontier import STOPPED, VANISHING
from cprm.xschema.loops import without_vanishing
from cprm.xschema.net import Net
from cprm.xschema.parts import Delay


class Process:
    """`chain` starts in the distribution `start`, and its states are the markings `states`.

    It never leaves a marking in which `stop` holds. With fixed delays it stands for the embedded chain: it
    has the process's long-run behaviour, but not its behaviour at a given time.
    """

    def __init__(
        self, net: Net, max_states: int | None, stop: Expression | None = None, *, timed: bool = False
    ):
        self._net = net = flat.staged(net, erlang_stages(net, timed))
        self.exponential = all(each.delay.law == "exponential" for each in net.transitions if each.delay)
        try:
            search = Exploration(net, stop=stop, edges=True, max_states=max_states).run()
        except UnboundedError:
            if self.exponential:
                raise
            raise NotMarkovError("only its timing can keep the net bounded") from None
        search.forget_index()
        self.markings = search.markings
        self._graph, self._labels, kinds = search.graph()
        _check_strengths(net, self._graph.rates, self._labels)
        self.stopped, self._vanishing = kinds == STOPPED, kinds == VANISHING
        self._reduction = self._embedding = None
        self.chain, self.states = self._graph, np.arange(len(kinds))
        if search.tally["vanishing"]:
            self._reduction = without_vanishing(net, self._graph, self._labels, self._vanishing)
        if not self.exponential:
            self._embedding = Embedding(net, self.markings, self._graph, self._labels, kinds)
            self.chain = self._embedding.chain
            if self._reduction:
                self._reduction = without_vanishing(net, self.chain, self._labels, self._vanishing)
        if self._reduction:
            self.chain, self.states = self._reduction.chain, self._reduction.kept
            self.start = self._reduction.entry(0)
        else:
            self.start = np.zeros(len(kinds))
            self.start[0] = 1

    def measure(self, shares: Floats) -> tuple[Floats, Floats]:
        """The probability of each marking and the throughput of each transition, given the chain's shares.

        A vanishing marking is given the time that it would take if its weights were rates, which makes its
        flows right, and is then set to 0.
        """
        time = self._reduction.restored(shares) if self._reduction else shares
        completions: dict[int, float] = {}
        if self._embedding:
            time, completions = self._embedding.spread(time)
        throughput = inflows(self._graph, time, self._labels, len(self._net.transitions))
        for transition, flow in completions.items():
            throughput[transition] = flow
        time[self._vanishing] = 0
        return time, throughput

    def next_firing(self, probabilities: Floats) -> Floats | None:
        """The probability that each transition fires next (equation 6), if all delays are exponential."""
        if not self.exponential or any(place.name.startswith(flat.HIDDEN) for place in self._net.places[-1:]):
            return None
        starts, _, rates = self._graph
        (live,) = (starts[1:] > starts[:-1]).nonzero()
        shares = np.zeros(len(probabilities))
        shares[live] = probabilities[live] / np.add.reduceat(rates, starts[live])
        return inflows(self._graph, shares, self._labels, len(self._net.transitions))


def _check_strengths(net: Net, strengths: Floats, labels: Indices) -> None:
    """Past the limit, their products and ratios would overflow."""
    for edge in (strengths.argmin(), strengths.argmax()) if len(strengths) else ():
        if not 1 / STRENGTH <= strengths[edge] <= STRENGTH:
            cause = f"the rate or weight of {net.transitions[labels[edge]].name} can be {strengths[edge]:g}"
            raise Error(cause, f"To solve the net, keep it from {1 / STRENGTH:g} to {STRENGTH:g}.")


def erlang_stages(net: Net, timed: bool) -> dict[str, tuple[Expression, Delay]]:
    """Erlang delays as stages. Fixed delays are left as they are, unless the question is `timed`."""
    stages = {}
    for each in net.transitions:
        if each.delay is None or each.delay.law == "exponential":
            continue
        law, arguments = each.delay
        check_delay(each.name, each.delay)
        if (own := flat.erlang_stages(each)) and not isinstance(arguments[-1], tuple):
            stages[each.name] = own
        elif law == "erlang":
            raise NotMarkovError(
                f"the Erlang delay of {each.name} has several servers or depends on the marking"
            )
        elif law != "fixed" or timed:
            raise NotMarkovError(f"{each.name} has a {law} delay")
        elif each.resumes:
            raise NotMarkovError(f"the fixed delay of {each.name} resumes")
    return stages
