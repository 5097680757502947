"""Vanishing markings removed from a graph, and the error for a loop among them that time never leaves."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cprm.errors import Error
from cprm.inference.markov.chain import Chain, Flags, sources
from cprm.inference.markov.classes import classes
from cprm.inference.markov.elimination import Reduction, TrappedError, remove
from cprm.limits.nets import STATE_BYTES
from cprm.prose import some
from cprm.xschema.flat import HIDDEN
from cprm.xschema.net import Net

if TYPE_CHECKING:
    from cprm.xschema.tick import Graph


def endless(net: Net, transitions: NDArray[np.integer]) -> Error:
    names = [net.transitions[number].name for number in np.unique(transitions)]
    shown = [name for name in names if not name.startswith(HIDDEN)]
    return Error(
        f"time never passes in a loop of instantaneous transitions: {some(shown)}",
        "Give one of them a rate or a delay, or give the loop a way out.",
    )


def without_vanishing(net: Net, chain: Chain, labels: NDArray[np.integer], vanishing: Flags) -> Reduction:
    try:
        reduction = remove(chain, vanishing, room=STATE_BYTES / 24)
    except TrappedError as trap:
        of = classes(chain).of
        raise endless(net, labels[of[sources(chain)] == of[trap.state]]) from None
    if reduction is None:
        raise Error("the chain without its vanishing markings is too large", "Simulate the net.")
    return reduction


def leave_loops(net: Net, graph: "Graph") -> int:
    """Finish a tick whose graph has cycles, as `tick` does one that has none."""
    nodes, edges = graph.sizes[:2]
    chain = Chain(graph.starts[: nodes + 1], graph.targets[:edges].astype(np.int32), graph.chances[:edges])
    reduction = without_vanishing(net, chain, graph.labels[:edges], np.diff(chain.starts) > 0)
    finals = reduction.kept
    graph.order[: len(finals)], graph.mass[finals] = finals, reduction.entry(0)
    return len(finals)
