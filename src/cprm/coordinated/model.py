"""A dynamic relational model whose classes may own x-schemas, and the questions that it answers."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from cprm import limits
from cprm.coordinated.clusters import Clustered
from cprm.coordinated.continuous import Continuous
from cprm.coordinated.encoder import Encoder, Interventions, folded
from cprm.coordinated.engine import Engine
from cprm.coordinated.evidence import Evidence, Shape
from cprm.coordinated.ground import WATCHED, Ground
from cprm.coordinated.methods import Choice, Options, choose
from cprm.coordinated.results import Beliefs, Chance, Track, Trajectories, Trajectory
from cprm.coordinated.specification import Specification, visible
from cprm.coordinated.tabular import EXACT, Tabular
from cprm.coordinated.tracker import Tracker
from cprm.errors import Error, Location, whole
from cprm.inference.refusals import ImpossibleError, TooLargeError
from cprm.inference.temporal.interface import ImpossibleTickError
from cprm.limits.coordinated import DRAWN_VALUES
from cprm.prose import counted, some
from cprm.relational.classes import PREVIOUS

if TYPE_CHECKING:
    from cprm.xschema.learning.estimates import Fit

Names = Iterable[str]


class Summary(NamedTuple):
    name: str
    clock: str
    instances: int
    attributes: int
    places: int
    transitions: int
    markings: list[int] | None
    """Of each independent part of the net. None, like the next, where exact inference does not fit."""
    multiplications: int | None
    """In one tick of exact smoothing."""

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "coordinated model", **self._asdict()}

    def __str__(self) -> str:
        sizes = ", ".join(counted(getattr(self, name), name[:-1]) for name in self._fields[2:6])
        head = f"Coordinated model {self.name}, on the {self.clock} clock: {sizes}."
        if self.markings is None:
            return f"{head}\nExact inference does not fit, so answers will be approximate."
        largest = (
            f" The largest part of its net has {max(self.markings):,} markings." if self.markings else ""
        )
        if self.markings and max(self.markings) == 1:
            largest = (
                " Its marking never changes: check that a place starts with tokens, as in `place p = 1`."
            )
        return f"{head}\nExact smoothing takes {self.multiplications:,} multiplications a tick.{largest}"


class CoordinatedModel:
    """Observations are a dict for each tick, a DataFrame or a loaded CSV file; the first row is tick 0.

    A value that is a dict is soft evidence. `do` maps ticks to the attributes that are set then. `ignore`
    names columns that are no variables. The other options are those of `Options`.
    """

    fit: "Fit | None" = None
    """How it was learned, if it was."""

    def __init__(self, specification: Specification) -> None:
        self.specification = specification
        self.ground = Ground(specification)
        self.encoder = Encoder(self.ground)
        self._engine = lru_cache(maxsize=8)(choose)
        self._exact = lru_cache(maxsize=4)(lambda shape, idle: Tabular(self.ground, shape, [EXACT], idle))
        self._watching = lru_cache(maxsize=8)(self.ground.watching)

    @property
    def states(self) -> dict[str, tuple[str, ...]]:
        """The values of each discrete attribute."""
        return {name: self.ground.states[name] for name in visible(self.ground.states)}

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(self.ground.wiring.places)

    @property
    def transitions(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.ground.wiring.declared.transitions)

    @property
    def parameters(self) -> dict[str, float]:
        return self.specification.parameters

    def with_parameters(
        self, values: Mapping[str, float] | None = None, /, **more: float
    ) -> "CoordinatedModel":
        return CoordinatedModel(self.specification.with_parameters({**(values or {}), **more}))

    def filter(
        self, observations: Any, *, do: Interventions = None, ignore: Names = (), **options: Unpack[Options]
    ) -> Track:
        """Each tick given the observations up to it."""
        evidence = self.encode(observations, do, ignore)
        with self._answering(evidence, options) as engine:
            return Track(engine.filter(evidence)[0])

    def smooth(
        self,
        observations: Any,
        *,
        lag: int | None = None,
        do: Interventions = None,
        ignore: Names = (),
        **options: Unpack[Options],
    ) -> Track:
        """Each tick given all the observations or, with `lag`, those up to so many ticks after it."""
        evidence = self.encode(observations, do, ignore)
        with self._answering(evidence, options) as engine:
            if lag is None or whole("the lag", lag, 0) >= evidence.ticks - 1:
                return Track(engine.smooth(evidence))
            return Track(engine.lagged(evidence, lag))

    def predict(
        self,
        observations: Any = (),
        horizon: int = 1,
        *,
        do: Interventions = None,
        ignore: Names = (),
        **options: Unpack[Options],
    ) -> Beliefs:
        """The beliefs at `horizon` ticks after the last observation."""
        evidence = self.encode(observations, do, ignore, whole("the horizon", horizon, 0))
        with self._answering(evidence, options) as engine:
            estimates, _ = engine.filter(evidence, skip=evidence.ticks - 1)
        return Beliefs(estimates, 0, evidence.ticks - 1, estimates.log_evidence)

    def reach(
        self,
        condition: str,
        observations: Any = (),
        horizon: int = 1,
        *,
        do: Interventions = None,
        ignore: Names = (),
        **options: Unpack[Options],
    ) -> Chance:
        """P(a condition holds at the last tick observed or at one of the next `horizon` | observations)."""
        evidence = self.encode(observations, do, ignore, whole("the horizon", horizon, 0))
        last = max(evidence.ticks - horizon - 1, 0)
        ahead = evidence.part(last, evidence.ticks)
        with self._answering(evidence, options, self._watching(condition)) as engine:
            belief = engine.filter(evidence.part(0, last), skip=last - 1)[1] if last else None
        with self.naming_ticks(ahead, last):
            anyhow, _ = engine.filter(ahead, belief, ahead.ticks - 1)
        try:
            unmet = ahead.observing(WATCHED, slice(None), 0)
            never = engine.filter(unmet, belief, ahead.ticks - 1)[0].log_evidence
        except ImpossibleTickError:
            never = -math.inf
        return Chance(condition, horizon, max(0.0, -math.expm1(never - anyhow.log_evidence)), anyhow.how)

    def viterbi(self, observations: Any, *, do: Interventions = None, ignore: Names = ()) -> Trajectory:
        """The most probable markings and discrete attributes. It is exact, or else refused."""
        evidence = self.encode(observations, do, ignore)
        try:
            continuous = Continuous(self.ground.gaussians)
            discrete = continuous.on_regimes(evidence)
            engine = self._exact(evidence.shape, self._idle(discrete))
        except TooLargeError as error:
            raise TooLargeError(
                error.cause, "Viterbi is exact or nothing: smooth or sample instead."
            ) from None
        with self.naming_ticks(evidence):
            run, log = engine.viterbi(discrete)
            return Trajectory(
                Trajectories(run, self.ground.states, None), log + continuous.log_evidence(evidence)
            )

    def sample(
        self,
        ticks: int = 0,
        observations: Any = (),
        *,
        runs: int = 1,
        do: Interventions = None,
        ignore: Names = (),
        **options: Unpack[Options],
    ) -> Trajectories:
        """Trajectories drawn given the observations, which go on for `ticks` more ticks."""
        evidence = self.encode(observations, do, ignore, whole("the number of ticks", ticks, 0))
        values = whole("the number of runs", runs) * evidence.ticks * len(self.encoder.names)
        limits.check("values to draw", values, DRAWN_VALUES, "Draw fewer or shorter runs.")
        with self._answering(evidence, options) as engine:
            drawn = engine.sample(evidence, runs, np.random.default_rng(options.get("seed", 0)))
            # With nothing observed, a simulation is exact however large the model is.
            source = engine.particles if isinstance(engine, Clustered) else engine
            how = source.filter(evidence, skip=evidence.ticks - 1)[0].how if evidence.observed else None
        return Trajectories(drawn, self.ground.states, how)

    def track(self, log: Any, **options: Any) -> Any:
        """Each case of an event log, with its firings as evidence."""
        from cprm.coordinated.logs import track

        return track(self, log, **options)

    def tracker(self, *, lag: int = 0, ignore: Names = (), **options: Unpack[Options]) -> Tracker:
        """An online filter, which can also smooth `lag` ticks back."""
        choice = Choice.of(options)

        def engine(shape: Shape) -> Engine:
            return self._engine(self.ground, shape, choice)

        return Tracker(self, engine, whole("the lag", lag, 0), folded(ignore))

    def learn(self, data: Any, **options: Any) -> "CoordinatedModel":
        """A model with the tables and rates that sequences of observations, or an event log, speak for."""
        from cprm.coordinated.learning import learn

        return learn(self, data, **options)

    def summary(self) -> Summary:
        markings = products = None
        with suppress(TooLargeError):
            Continuous(self.ground.gaussians)
            engine = self._exact(Shape(), frozenset())
            markings = [len(part.markings) for each in engine.components for part in each.parts.values()]
            products = sum(each.products for each in engine.interfaces)
        return Summary(
            self.specification.name,
            "timed" if self.ground.clock.timed else "step",
            len(self.specification.skeleton),
            len(self.states) + len(self.ground.gaussians),
            len(self.places),
            len(self.transitions),
            markings,
            products,
        )

    def __repr__(self) -> str:
        sizes = f"{len(self.states) + len(self.ground.gaussians):,} attributes, {len(self.places):,} places"
        return f"<CoordinatedModel {self.specification.name}: {sizes}>"

    def encode(
        self, observations: Any, do: Interventions = None, ignore: Names = (), more: int = 0, first: int = 0
    ) -> Evidence:
        """The evidence of the ticks from `first` on, with what the model itself states of tick 0."""
        try:
            evidence = self.encoder.encode(observations, do, ignore, more)
        except Error as error:
            if first and error.where and error.where.line is None:
                error.where = Location(f"tick {first}")
            raise
        if not evidence.ticks:
            raise Error(
                "there are no observations", "Give a row for each tick; an empty one observes nothing."
            )
        for name, value in self.ground.stated.items() if first == 0 else ():
            evidence = evidence.observing(name, slice(0, 1), value)
        return replace(evidence, locate=lambda _: None) if first else evidence

    @contextmanager
    def naming_ticks(self, evidence: Evidence, first: int = 0) -> Iterator[None]:
        """Turn an engine's finding that evidence is impossible into the error that users get."""
        try:
            yield
        except ImpossibleTickError as found:
            seen = sorted(evidence.part(found.tick, found.tick + 1).observed)
            error = ImpossibleError(
                f"what is observed at tick {first + found.tick} ({some(seen, 8)}) is impossible",
                "Check it against the earlier rows, or give it some probability in the model.",
            )
            error.where = evidence.locate(found.tick)
            raise error from None

    @contextmanager
    def _answering(
        self, evidence: Evidence, options: Options, ground: Ground | None = None
    ) -> Iterator[Engine]:
        with self.naming_ticks(evidence):
            yield self._engine(ground or self.ground, evidence.shape, Choice.of(options))

    def _idle(self, evidence: Evidence) -> frozenset[str]:
        """Static attributes that nothing reads, sets or observes."""
        ground = self.ground
        nodes = (*ground.first.values(), *ground.later.values())
        used = {name.removeprefix(PREVIOUS) for node in nodes for name in node.parents}
        used |= {*ground.wiring.reads, *ground.wiring.writes, *evidence.forced, *evidence.observed}
        return frozenset(name for name in ground.states if ground.is_static(name) and name not in used)
