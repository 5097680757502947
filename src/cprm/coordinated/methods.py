"""Choose how to answer: exactly if a tick fits, else with clusters if the markings can be listed, else by
particles."""

from typing import NamedTuple, TypedDict

from cprm.coordinated.clusters import Clustered
from cprm.coordinated.continuous import Continuous, Mixed
from cprm.coordinated.engine import Engine
from cprm.coordinated.evidence import Shape
from cprm.coordinated.ground import Ground
from cprm.coordinated.specification import visible
from cprm.coordinated.tabular import EXACT, Tabular
from cprm.errors import Error, unknown, warn, whole
from cprm.inference.refusals import TooLargeError

METHODS = ("exact", "clusters", "particles")
_CLUSTERS = (1024, 128, 16, 1)
"""The joint states of a cluster, in the order in which they are tried."""


class Options(TypedDict, total=False):
    exact: bool
    """Refuse to approximate."""
    method: str | None
    cluster_size: int | None
    particles: int | None
    seed: int


class Choice(NamedTuple):
    exact: bool = False
    method: str | None = None
    cluster_size: int | None = None
    particles: int | None = None
    seed: int = 0

    @classmethod
    def of(cls, options: Options) -> "Choice":
        for name in options.keys() - cls._fields:
            raise unknown("option", name, cls._fields)
        choice = cls(**options)
        implied = (
            "particles"
            if choice.particles is not None
            else "clusters"
            if choice.cluster_size is not None
            else None
        )
        wanted = {choice.method, implied, "exact" if choice.exact else None} - {None}
        if choice.method not in (None, *METHODS):
            raise unknown("method", choice.method, METHODS)
        if len(wanted) > 1:
            raise Error(
                f"the options ask for different methods: {', '.join(sorted(map(str, wanted)))}", "Choose one."
            )
        for name in ("particles", "cluster_size"):
            if (number := getattr(choice, name)) is not None:
                whole(name, number)
        whole("the seed", choice.seed, 0)
        return choice._replace(exact=False, method=next(iter(wanted), None))


def choose(ground: Ground, shape: Shape, choice: Choice) -> Engine:
    if choice.method == "particles":
        return _particles(ground, shape, choice)
    sizes = {"exact": [EXACT], "clusters": [choice.cluster_size] if choice.cluster_size else _CLUSTERS}
    try:
        continuous = Continuous(ground.gaussians)
        tabular = Tabular(ground, shape, sizes.get(choice.method or "", [EXACT, *_CLUSTERS]))
    except TooLargeError as error:
        if choice.method:
            raise
        _tell(error.cause)
        return _particles(ground, shape, choice)
    engine: Engine = Mixed(tabular, continuous) if ground.gaussians else tabular
    if tabular.exact:
        return engine
    if not choice.method:
        _tell("the joint state is too large")
    return Clustered(
        engine, _particles(ground, shape, choice), [*visible(ground.states), *ground.wiring.places]
    )


def _tell(reason: str) -> None:
    warn(f"{reason}, so answers are approximate.")


def _particles(ground: Ground, shape: Shape, choice: Choice) -> Engine:
    from cprm.coordinated.particles import ParticleFilter

    return ParticleFilter(ground, shape, choice.particles, choice.seed)
