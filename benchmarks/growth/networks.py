"""Networks and relational models."""

import numpy as np

import cprm
from benchmarks.growth.features import Ways, feature, uploaded


@feature("Query a Bayesian network", "variables", 10, 1000)
def query(size, folder):
    random, builder, path = np.random.default_rng(size), cprm.NetworkBuilder(), folder / "network.bif"
    for at in range(size):
        parents = [f"v{each}" for each in range(max(0, at - 4), at) if random.random() < 0.5]
        table = random.dirichlet(np.ones(3), (3,) * len(parents))
        builder.variable(f"v{at}", ["a", "b", "c"]).table(f"v{at}", table, parents)
    cprm.save(builder.build(), path)
    return Ways(lambda: cprm.load(path).query().to_dict(), ["query", path], uploaded(path))
