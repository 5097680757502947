"""How a feature is declared for the timing sweep."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Ways(NamedTuple):
    """One job, from the file to the answer, through each interface that offers it."""

    python: Callable[[], object]
    command: Sequence[object] | None = None
    """The arguments of `cprm`."""
    http: Callable[[Callable[..., dict]], object] | None = None
    """Takes `post(route, **body)`, which gives the reply."""


class Feature(NamedTuple):
    name: str
    unit: str
    sizes: tuple[int, int, int]
    """Small, large, and ten times that."""
    needs: float
    """By how much the job itself grows from the second size to the third."""
    make: Callable[[int, Path], Ways]
    """Writes seeded inputs of a size into an empty folder."""


FEATURES: list[Feature] = []


def feature(name, unit, small, large, needs=10):
    def declare(make):
        FEATURES.append(Feature(name, unit, (small, large, 10 * large), needs, make))
        return make

    return declare


def uploaded(path, **query):
    """The `http` of a job that uploads a model and queries it."""

    def http(post):
        model = post("/api/models", name=path.name, content=path.read_text(encoding="utf-8"))
        return post(f"/api/models/{model['id']}/query", **query)

    return http
