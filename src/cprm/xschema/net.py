"""A net: its description, how nets are composed, and the questions that it answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cprm.errors import Error, unknown
from cprm.logic.expressions import Expression, Name, fold, names
from cprm.prose import some
from cprm.xschema.parts import Arc, Call, Colour, Delay, Parameter, Place, Transition

if TYPE_CHECKING:
    from cprm.xschema.execution import Execution
    from cprm.xschema.learning.estimates import Fit
    from cprm.xschema.model import Model
    from cprm.xschema.simulation.results import Simulation
    from cprm.xschema.solving import Distribution, Reach
    from cprm.xschema.step import StepClock
    from cprm.xschema.summary import Summary
    from cprm.xschema.sweep import Sweep
    from cprm.xschema.verification import StateSpace

__all__ = ["Arc", "Call", "Colour", "Delay", "Net", "Parameter", "Place", "Transition"]

Part = TypeVar("Part", Place, Transition, Parameter, Colour)


@dataclass(frozen=True, repr=False)
class Net:
    """An x-schema. `notes` tell what was assumed or dropped when it was read from another tool's file."""

    name: str
    places: tuple[Place, ...] = ()
    transitions: tuple[Transition, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    colours: tuple[Colour, ...] = ()
    notes: tuple[str, ...] = ()
    fit: "Fit | None" = field(default=None, init=False, compare=False)
    """The estimates, if it came from `learn`."""

    def __repr__(self) -> str:
        return f"<Net {self.name}: {len(self.places)} places, {len(self.transitions)} transitions>"

    def __hash__(self) -> int:
        return hash((self.name, len(self.places), len(self.transitions), self.parameters))

    @cached_property
    def depth(self) -> int:
        """The levels of subnets below this net."""
        return max((each.call.net.depth + 1 for each in self.transitions if each.call), default=0)

    def extend(self, *others: "Net", name: str | None = None) -> "Net":
        """This net with the parts of `others`. A later part replaces an earlier one of the same name."""
        nets = (self, *others)
        return Net(
            name or self.name,
            _merged(net.places for net in nets),
            _merged(net.transitions for net in nets),
            _merged(net.parameters for net in nets),
            _merged(net.colours for net in nets),
            tuple(dict.fromkeys(note for net in nets for note in net.notes)),
        )

    def include(self, other: "Net", prefix: str) -> "Net":
        """This net with a copy of `other`, whose `ready` is then called `PREFIX.ready`."""
        return self.extend(other.prefixed(prefix))

    def prefixed(self, prefix: str) -> "Net":
        """A copy with `PREFIX.` before the name of each place, transition and parameter."""
        return _prefixed(self, f"{prefix}.")

    def learn(self, data: Any, **options: Any) -> "Net":
        """A net with the rates and weights that an event log, or sequences of markings, speak for."""
        from cprm.xschema.learning.nets import learn

        return learn(self, data, **options)

    def with_parameters(self, values: Mapping[str, float] | None = None, /, **more: float) -> "Net":
        """A copy with other defaults. Names that hold dots can be given in a mapping."""
        values = {**(values or {}), **more}
        known = dict(self.parameters)
        for name, value in values.items():
            if name not in known:
                raise unknown("parameter", name, known)
            if not isinstance(value, Real) or not isfinite(value):
                raise Error(f"the parameter {name} cannot be {value!r}", "Give it a finite number.")
        changed = [Parameter(name, float(value)) for name, value in values.items()]
        return replace(self, parameters=_merged([self.parameters, changed]))

    def values(self) -> dict[str, float]:
        """The value of each parameter."""
        return resolve(dict(self.parameters))

    # Each question imports its engine when it is asked, so that describing a net loads none of them.

    def summary(self) -> "Summary":
        from cprm.xschema.summary import summarise

        return summarise(self)

    def execute(self, marking: Mapping[str, int] | None = None) -> "Execution":
        """Play the net by hand, from its declared marking or from this one."""
        from cprm.xschema.execution import Execution

        return Execution(self, marking)

    def step_clock(self) -> "StepClock":
        """Run the net in maximal steps, exactly or at random."""
        from cprm.xschema.step import StepClock

        return StepClock(self)

    def state_space(self, *, max_states: int | None = None) -> "StateSpace":
        """Count the reachable markings, and find deadlocks, bounds and dead transitions."""
        from cprm.xschema import verification

        return verification.state_space(self._model(), max_states)

    def reachable(self, condition: str, *, max_states: int | None = None) -> list[str] | None:
        """A shortest firing sequence after which the condition holds, or None if there is none."""
        from cprm.xschema import verification

        return verification.reachable(self._model(), condition, max_states)

    def steady_state(
        self, *, tolerance: float = 1e-10, max_states: int | None = None, seed: int = 0
    ) -> "Distribution | Simulation":
        """The long run from the declared marking. It is simulated, from `seed`, if it cannot be solved."""
        from cprm.xschema import solving

        return solving.steady_state(self._model(), tolerance, max_states, seed)

    def transient(
        self, time: float, *, max_states: int | None = None, seed: int = 0
    ) -> "Distribution | Simulation":
        """Where the net is at a time. It is simulated, from `seed`, if it cannot be solved."""
        from cprm.xschema import solving

        return solving.transient(self._model(), time, max_states, seed)

    def reach(
        self,
        condition: str,
        *,
        within: float | None = None,
        avoiding: str | None = None,
        max_states: int | None = None,
        seed: int = 0,
    ) -> "Reach":
        """How likely a condition is to come true `within` a time and before `avoiding`, and how soon."""
        from cprm.xschema import solving

        return solving.reach(self._model(), condition, within, avoiding, max_states, seed)

    def simulate(
        self,
        until: float,
        *,
        runs: int = 10,
        seed: int = 0,
        warm_up: float = 0,
        observe: Sequence[str] = (),
        waiting: Sequence[str] = (),
        arrivals: Iterable[tuple[float, str, int]] = (),
        log: bool = False,
        level: float = 0.95,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> "Simulation":
        """Averages over the time from `warm_up` to `until`, in independent runs on all cores.

        `observe` lists expressions to average, and `waiting` the places whose tokens' waits to measure.
        `arrivals` adds tokens from outside, as (time, place, tokens). `log` keeps every firing. With the
        address of a Dask `scheduler`, the runs are made on its cluster.
        """
        from cprm.xschema.simulation.experiment import Experiment, simulate

        design = Experiment(until, runs, seed, warm_up, tuple(arrivals), level, workers, scheduler)
        return simulate(self._model(), design, observe, waiting, log)

    def sweep(
        self,
        scenarios: Mapping[str, Iterable[float]] | Iterable[Mapping[str, float]],
        measures: Sequence[str] = (),
        *,
        question: "Callable[[Net], Distribution | Simulation] | None" = None,
    ) -> "Sweep":
        """One table of `measures`, for each combination of values or each listed scenario.

        A measure is a transition, for its throughput, or else an expression, for its mean. `question` is
        asked of each scenario; the default is `steady_state`.
        """
        from cprm.xschema.sweep import sweep

        return sweep(self, scenarios, measures, question or Net.steady_state)

    def _model(self) -> "Model":
        from cprm.xschema.model import Model

        return Model(self)


def resolve(defaults: Mapping[str, Expression]) -> dict[str, float]:
    """The values of parameters that may be defined by each other, in any order."""
    values = {name: value for name, value in defaults.items() if not isinstance(value, tuple)}
    reads = {name: names(default) for name, default in defaults.items() if name not in values}
    try:
        for name in TopologicalSorter(reads).static_order() if reads else ():
            if name not in defaults:
                raise unknown("parameter", name, defaults)
            values[name] = cast(float, fold(defaults[name], values))
    except CycleError as error:
        circle = some(list(dict.fromkeys(error.args[1])))
        raise Error(f"the parameters {circle} depend on each other", "Give one a number.") from None
    return {name: values[name] for name in defaults}


def _merged(lists: Iterable[Iterable[Part]]) -> tuple[Part, ...]:
    return tuple({part.name: part for parts in lists for part in parts}.values())


@lru_cache(maxsize=1024)
def _prefixed(net: Net, prefix: str) -> Net:
    own = {name: Name(prefix + name) for name, *_ in (*net.places, *net.parameters)}

    def change(expression: Expression) -> Expression:
        return fold(expression, own)

    # Colours are shared, except those whose size each copy can set for itself.
    sized = {each.name: prefix + each.name for each in net.colours if any(map(names, each.bounds))}
    places = [place.rewritten(prefix, change) for place in net.places]
    transitions = [transition.rewritten(prefix, change) for transition in net.transitions]
    if sized:
        places = [each._replace(colours=tuple(sized.get(c, c) for c in each.colours)) for each in places]
        transitions = [
            each._replace(variables=tuple((name, sized.get(c, c)) for name, c in each.variables))
            for each in transitions
        ]
    colours = [
        each._replace(name=sized.get(each.name, each.name), bounds=tuple(map(change, each.bounds)))
        for each in net.colours
    ]
    parameters = [Parameter(prefix + name, change(default)) for name, default in net.parameters]
    return Net(net.name, tuple(places), tuple(transitions), tuple(parameters), tuple(colours), net.notes)
