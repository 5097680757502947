"""The past of the particles that have come through."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from cprm.coordinated.particles.layout import Layout
from cprm.coordinated.particles.stepping import Cloud, Frame, Stepper
from cprm.coordinated.particles.switching import Hindsight
from cprm.inference.graph import Floats, Integers


def ancestors(
    stepper: Stepper, frames: Sequence[Frame], particles: Integers, random: np.random.Generator | None = None
) -> Iterator[tuple[Cloud, Integers]]:
    """From `particles[block]` of the last frame backwards. With `random` their continuous state is drawn."""
    hindsights = None
    for frame in reversed(frames):
        if hindsights is not None:
            particles = np.take_along_axis(frame.parents, particles % frame.parents.shape[1], axis=1)
        cloud = stepper.gathered(frame.cloud, particles)
        hindsights = hindsights or [Hindsight(each, random) for each in cloud.normals]
        for hindsight, normals in zip(hindsights, cloud.normals, strict=True):
            hindsight.revise(normals)
        yield cloud, particles


def with_hindsight(layout: Layout, frame: Frame, last: Frame, constants: Collection[str]) -> Floats:
    """A frame's weights, changed so that some constant hubs are as likely as they are in the last."""
    now, then = (layout.strata(each.cloud.values, constants) for each in (frame, last))
    masses, regions = np.zeros((2, len(now), max(now.max(), then.max()) + 1)), np.arange(len(now))[:, None]
    for mass, strata, each in zip(masses, (now, then), (frame, last), strict=True):
        np.add.at(mass, (regions, strata), each.weights[layout.region_starts[:-1]])
    own, final = masses[:, regions, now][:, layout.region_of]
    weights: Floats = np.divide(frame.weights, own, out=np.zeros_like(own), where=own > 0) * final
    return weights
