"""Random relational models, and their distribution by enumeration, straight from the definition."""

import random
import statistics
from functools import cache
from itertools import product

import numpy as np

from cprm.relational import RelationalBuilder

LEVELS = ("low", "mid", "high")
AGGREGATES = {
    "exists({} == high)": (2, lambda found: 2 in found),
    "all({} != low)": (2, lambda found: 0 not in found),
    "count({} >= mid) up to 2": (3, lambda found: min(sum(each >= 1 for each in found), 2)),
    "sum({}) up to 3": (4, lambda found: min(sum(found), 3)),
    "amplitude({}) up to 2": (3, lambda found: max(found) - min(found) if found else 0),
    "min({})": (3, lambda found: min(found, default=2)),
    "max({})": (3, lambda found: max(found, default=0)),
    "mode({})": (3, lambda found: min(statistics.multimode(found), default=0)),
    "median({})": (3, lambda found: int(statistics.median(found)) if found else 0),
}


class World:
    """Hubs, parts that refer to hubs (some of a subclass, some unsure of which), and one boss."""

    def __init__(self, seed, hubs=2, parts=3, unsure=1):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.builder, self.tables, self.classes, self.links = RelationalBuilder(), {}, {}, {}
        self.hubs = [f"h{each}" for each in range(hubs)]
        self.parts = [f"p{each}" for each in range(parts)]
        builder, pick = self.builder, self.random.choice
        builder.reference("Part.hub", "Hub").reference("Part.spare", "Hub").inverse("Hub.parts", "Part.hub")
        builder.reference("Boss.hubs", "Hub", many=True).reference("Boss.parts", "Part", many=True)
        builder.add_class("Fancy", "Part").add_class("Unsure", "Part")
        self._attribute("Hub.power", 2, [])
        self._attribute("Part.wear", 2, pick([[], ["hub.power"]]))
        self._attribute("Part.level", 3, pick([["wear", "hub.power"], ["wear", "hub.power", "spare.power"]]))
        self._attribute("Fancy.wear", 2, ["spare.power"])
        self._attribute("Hub.load", 2, [(pick(list(AGGREGATES)), "parts.level"), "power"])
        chains = self.random.sample(["parts.level", "hubs.parts.level", "parts.hub.parts.level"], 2)
        self._attribute("Boss.mood", 2, [(pick(list(AGGREGATES)), chain) for chain in chains])
        self.tables["Unsure", "hub"] = [], self.numbers.dirichlet([1] * hubs)
        builder.uncertain_reference("Unsure.hub", "Hub", self.hubs, self.tables["Unsure", "hub"][1])
        for name in self.hubs:
            self._instance(name, "Hub")
        for position, name in enumerate(self.parts):
            if position < unsure:
                self._instance(name, "Unsure", spare=[pick(self.hubs)])
            else:
                self._instance(
                    name, pick(["Part", "Part", "Fancy"]), hub=[pick(self.hubs)], spare=[pick(self.hubs)]
                )
        some = [each for each in self.parts if self.random.random() < 0.8]
        self._instance("boss", "Boss", hubs=self.hubs[: pick([1, hubs])], parts=some)
        self.model = builder.build()

    def _attribute(self, name, size, parents):
        shape = [2 if isinstance(each, str) else AGGREGATES[each[0]][0] for each in parents]
        table = self.numbers.dirichlet([1] * size, shape)
        self.tables[tuple(name.split("."))] = parents, table
        texts = [each if isinstance(each, str) else each[0].format(each[1]) for each in parents]
        self.builder.attribute(name, LEVELS if size == 3 else ("a", "b"), table, texts)

    def _instance(self, name, of, **links):
        self.classes[name], self.links[name] = of, links
        self.builder.instance(name, of, **links)

    def _targets(self, instance, slot, world):
        if (self.classes[instance], slot) == ("Unsure", "hub"):
            return [self.hubs[world[f"{instance}.hub"]]]
        if (self.classes[instance], slot) == ("Hub", "parts"):
            return [each for each in self.parts if self._targets(each, "hub", world) == [instance]]
        return self.links[instance][slot]

    def _values(self, instance, chain, world):
        *slots, attribute = chain.split(".")
        reached = {instance}
        for slot in slots:
            reached = {target for each in reached for target in self._targets(each, slot, world)}
        return [world[f"{each}.{attribute}"] for each in reached]

    def factor(self, variable, world):
        instance, attribute = variable.split(".")
        parents, table = (
            self.tables.get((self.classes[instance], attribute)) or self.tables["Part", attribute]
        )
        index = [
            self._values(instance, each, world)[0]
            if isinstance(each, str)
            else int(AGGREGATES[each[0]][1](self._values(instance, each[1], world)))
            for each in parents
        ]
        return table[(*index, world[variable])]

    @cache  # noqa: B019
    def joint(self, without=None):
        """An axis for each variable; `without` one variable's table."""
        names, shape = self.model.variables, [len(each) for each in self.model.states.values()]
        worlds = (dict(zip(names, states, strict=True)) for states in product(*map(range, shape)))
        chances = [
            np.prod([self.factor(name, world) for name in names if name != without]) for world in worlds
        ]
        return np.reshape(chances, shape)

    def evidence(self, share):
        states = self.model.states
        return {
            name: self.random.choice(values)
            for name, values in states.items()
            if self.random.random() < share
        }


def sample_tables(model, seed):
    """One draw of all instances, as a list of rows for each class."""
    skeleton, states = model.skeleton, model.sample(1, seed=seed).indices[0]
    names, tables = list(skeleton.instances), {}
    for of, members in skeleton.members.items():
        rows = tables[of.name] = [{"id": names[each]} for each in members.tolist()]
        for name, slot in of.slots.items():
            if slot.inverse or slot.uncertain:
                continue
            positions, links = skeleton.step(members, name)
            targets = [names[each] for each in skeleton.links[name].targets[links].tolist()]
            for position, target in zip(positions.tolist(), targets, strict=True):
                if slot.multiple:
                    tables.setdefault(f"{of.name}.{name}", []).append(
                        {"owner": rows[position]["id"], "target": target}
                    )
                else:
                    rows[position][name] = target
        for name, attribute in of.attributes.items():
            for row, state in zip(rows, states[skeleton.variables(members, name)].tolist(), strict=True):
                row[name] = attribute.values[state]
    return tables
