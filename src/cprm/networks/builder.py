"""A network put together piece by piece, with each piece checked as it comes. File readers use it too."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any, Self

import numpy as np

from cprm import limits
from cprm.errors import Error, Location, unknown
from cprm.inference.graph import Floats, Integers
from cprm.limits.networks import ALL_ENTRIES, STATES
from cprm.networks.bayesian import BayesianNetwork, CyclicError
from cprm.networks.definitions import (
    COMBINE,
    Aggregate,
    Definition,
    Deterministic,
    NoisyMax,
    Table,
    check_shape,
)
from cprm.networks.markov import Factor, MarkovNetwork
from cprm.networks.rows import RowError, as_numbers, check_weights, normalised
from cprm.networks.variables import state_index
from cprm.sheets.cells import names_of, true_position

Locator = Callable[[int | None], Location | None]
"""Where a definition was written, or one entry of its table, counted in C order."""


class NetworkBuilder:
    """Declare each variable, then give it a table or another definition; or give factors over several.

    Every method returns the builder, so that calls can be chained.
    """

    def __init__(self, name: str = "unnamed") -> None:
        self.name = str(name)
        self._states: dict[str, tuple[str, ...]] = {}
        self._indexes: dict[str, dict[str, int]] = {}
        self._shared: dict[tuple[str, ...], dict[str, int]] = {}
        """Variables with the same states have one index."""
        self._definitions: dict[str, Definition] = {}
        self._factors: list[Factor] = []
        self._entries = 0
        self._locate: Locator = lambda entry: None
        self._locators: dict[str, Locator] = {}

    def variable(self, name: str, states: Iterable[object] = ("no", "yes")) -> Self:
        if not isinstance(name, str) or not name:
            raise Error(f"a variable cannot be named {name!r}", "Name it with some text.")
        if name in self._states:
            raise Error(f"{name} is declared twice", "Rename or remove one.")
        names = (
            tuple(map(str, states)) if isinstance(states, Iterable) and not isinstance(states, str) else ()
        )
        if not names:
            raise Error(f"{name} has no states", "List one or more.")
        if names not in self._shared:
            limits.check("states of a variable", len(names), STATES, "Merge some.")
            indexes = {state: index for index, state in enumerate(names)}
            if len(indexes) < len(names):
                twice = next(state for index, state in enumerate(names) if indexes[state] != index)
                raise Error(f"{name} has the state {twice!r} twice", "Rename or remove one.")
            self._shared[names] = indexes
        try:
            "".join([name, *names]).encode()
        except UnicodeEncodeError:
            raise Error("a name is not UTF-8 text", "Save the file as UTF-8.") from None
        self._states[name], self._indexes[name] = names, self._shared[names]
        self._locators[name] = self._locate
        return self

    def table(self, name: str, probabilities: Any, parents: Iterable[str] = ()) -> Self:
        """A distribution for each combination of the parents' states.

        Give nested lists or an array with an axis for each parent and the variable's last, the same numbers
        as rows or flat, or a dict from a state (or a tuple of states) of the parents to a row.
        """
        parents, shape = self._family(name, parents)
        self._make_room(shape)
        if isinstance(probabilities, Mapping):
            probabilities = self._in_order(probabilities, parents)
        values = as_numbers(probabilities, shape, name)
        rows = normalised(values, lambda row: self._describe(name, parents, row))
        return self._define(name, Table(parents, shape, rows))

    def deterministic(self, name: str, results: Any, parents: Iterable[str] = ()) -> Self:
        """The variable's state for each combination of the parents' states.

        Give a function of those states, a dict from them, or a list in which the last parent runs fastest.
        """
        parents, shape = self._family(name, parents)
        self._make_room(shape[:-1])
        if callable(results):
            results = [results(*states) for states in product(*map(self.states, parents))]
        elif isinstance(results, Mapping):
            results = self._in_order(results, parents)
        results = np.array(results, object).ravel().tolist()
        if len(results) != math.prod(shape[:-1]):
            cause = f"{name} has {len(results):,} results"
            raise Error(
                cause, f"Give {math.prod(shape[:-1]):,}: one for each combination of its parents' states."
            )
        indexes = self.indexes(name)
        states = np.array([state_index(name, indexes, each) for each in results], np.int64).reshape(
            shape[:-1]
        )
        return self._define(name, Deterministic(parents, shape, states))

    def noisy_or(
        self, name: str, causes: Mapping[str, Any], leak: float = 0, *, true: str | None = None
    ) -> Self:
        """Each cause, and the leak, makes the variable true with its own probability.

        `causes[parent]` is that probability for when the parent is true, or a dict of them by its states.
        A true state is one named like yes, true, on or present; `true` names the variable's if it is not.
        """
        first = self.true_state(name, true) == 0

        def row(chance: Any) -> list[float]:
            if not isinstance(chance, int | float | np.number) or not 0 <= chance <= 1:
                raise Error(f"{chance!r} is no probability for a cause of {name}", "Give one from 0 to 1.")
            return [float(chance), 1 - float(chance)][:: 1 if first else -1]

        effects = {
            parent: {state: row(each) for state, each in chance.items()}
            if isinstance(chance, Mapping)
            else {self.states(parent)[self.true_state(parent)]: row(chance)}
            for parent, chance in _checked(name, causes).items()
        }
        return self.noisy_max(name, effects, row(leak), strongest_first=first)

    def noisy_max(
        self,
        name: str,
        causes: Mapping[str, Mapping[Any, Any]],
        leak: Any = None,
        *,
        strongest_first: bool = False,
    ) -> Self:
        """Each cause, and the leak, draws a state on its own; the variable takes the strongest.

        `causes[parent][state]` is a distribution over the variable's states, which run from none to
        strongest unless `strongest_first`. A state of a parent that is not listed has no effect.
        """
        parents, shape = self._family(name, _checked(name, causes))
        nothing = np.zeros(shape[-1])
        nothing[-1 if strongest_first else 0] = 1

        def row(values: Any, what: str) -> Floats:
            return normalised(as_numbers(values, shape[-1:], what), lambda _: what)

        effects = []
        for parent, size in zip(parents, shape, strict=False):
            self._make_room((size, shape[-1]), "Use fewer states.")
            if not isinstance(causes[parent], Mapping):
                raise Error(
                    f"the effect of {parent} on {name} is not a dict", "Give a row for each of its states."
                )
            effects.append(np.tile(nothing, (size, 1)))
            for state, values in causes[parent].items():
                effects[-1][self.index(parent, state)] = row(values, f"{name} caused by {parent}={state}")
        leaking = nothing if leak is None else row(leak, f"the leak of {name}")
        return self._define(name, NoisyMax(parents, shape, tuple(effects), leaking, strongest_first))

    def aggregate(
        self, name: str, kind: str, parents: Iterable[str] | Mapping[str, Any], *, true: str | None = None
    ) -> Self:
        """A function of any number of parents.

        - `any`, `all`, `odd` and `count` are about the parents that are true, or that are in the state (or
          one of the list of states) that a dict gives for each.
        - `sum` adds parents whose states are whole numbers.
        - `min` and `max` go by the order of the variable's states, which include those of the parents.

        The states of a count or a sum stand for 0, 1, 2 and so on; the last takes all that is larger.
        """
        if kind not in COMBINE:
            raise unknown("aggregate", kind, COMBINE)
        names, shape = self._family(name, parents)
        if not names:
            raise Error(f"{name} has nothing to aggregate", "List one or more parents.")
        outcomes = np.arange(shape[-1])
        if kind in ("any", "all", "odd") and self.true_state(name, true) == 0:
            outcomes = outcomes[::-1]
        if kind in ("count", "sum") and any(
            s.isdecimal() and s != str(n) for n, s in enumerate(self.states(name))
        ):
            raise Error(f"the states of {name} do not run 0, 1, 2", "List every number from 0 up.")
        wanted = parents if isinstance(parents, Mapping) else {}
        numbers = tuple(self._numbers(name, kind, each, wanted.get(each)) for each in names)
        return self._define(name, Aggregate(names, shape, kind, numbers, outcomes))

    def factor(self, variables: Iterable[str], weights: Any) -> Self:
        """A Markov network's table: weights with an axis for each variable, or a dict from their states."""
        variables = self._distinct(variables)
        shape = tuple(len(self.states(each)) for each in variables)
        self._make_room(shape)
        if isinstance(weights, Mapping):
            weights = self._in_order(weights, variables)
        what = f"the factor over {', '.join(variables)}"
        self._factors.append(Factor(variables, check_weights(as_numbers(weights, shape, what), what)))
        return self

    def build(self, *, markov: bool = False) -> BayesianNetwork | MarkovNetwork:
        """A Markov network if there are factors or `markov` says so, and otherwise a Bayesian network."""
        if not self._states:
            raise Error("the network has no variables", "Declare one or more.")
        if markov or self._factors:
            tables = [Factor((*each.parents, name), each.table()) for name, each in self._definitions.items()]
            return MarkovNetwork(self.name, self._states, [*tables, *self._factors])
        for name in (each for each in self._states if each not in self._definitions):
            raise Error(f"{name} has no table", "Give it one.", self._locators[name](None))
        try:
            return BayesianNetwork(self.name, self._states, self._definitions)
        except CyclicError as error:
            error.where = self._locators[error.cycle[0]](None)
            raise

    def states(self, name: str) -> tuple[str, ...]:
        """Those of a variable that has been declared."""
        if name not in self._states:
            raise unknown("variable", name, self._states)
        return self._states[name]

    def __contains__(self, name: object) -> bool:
        return name in self._states

    def indexes(self, name: str) -> dict[str, int]:
        """The position of each state of a variable."""
        if name not in self._indexes:
            raise unknown("variable", name, self._states)
        return self._indexes[name]

    def index(self, name: str, state: object) -> int:
        return state_index(name, self.indexes(name), state)

    def at(self, locate: Locator) -> Self:
        """For readers of files: say where the next piece was written. It is asked only if that is wrong."""
        self._locate = locate
        return self

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Give any `Error` from the block the place last told to `at`."""
        try:
            yield
        except Error as error:
            error.where = error.where or self._locate(error.entry if isinstance(error, RowError) else None)
            raise

    def _make_room(self, shape: tuple[int, ...], *remedy: str) -> None:
        check_shape(shape, *remedy)
        self._entries += math.prod(shape)
        limits.check("entries in a network's tables", self._entries, ALL_ENTRIES, "Use smaller tables.")

    def _distinct(self, variables: Iterable[str]) -> tuple[str, ...]:
        names = names_of(variables)
        if len(set(names)) < len(names):
            twice = Counter(names).most_common(1)[0][0]
            raise Error(f"{twice} is listed twice", "List each variable once.")
        return names

    def _family(self, name: str, parents: Iterable[str]) -> tuple[tuple[str, ...], tuple[int, ...]]:
        if name in self._definitions:
            raise Error(f"{name} has two tables", "Remove one.")
        names = self._distinct(parents)
        if name in names:
            raise CyclicError([name, name])
        return names, tuple([len(self.states(each)) for each in (*names, name)])

    def _define(self, name: str, definition: Definition) -> Self:
        self._definitions[name], self._locators[name] = definition, self._locate
        return self

    def _in_order(self, by_states: Mapping[Any, Any], variables: Sequence[str]) -> list[Any]:
        found = {}
        for key, value in by_states.items():
            states = key if isinstance(key, tuple) else (key,)
            if len(states) != len(variables):
                raise Error(
                    f"{key!r} is no key for a row", f"Give a state for each of {', '.join(variables)}."
                )
            spelled = tuple(self.states(v)[self.index(v, s)] for v, s in zip(variables, states, strict=True))
            found[spelled] = value
        try:
            return [found[states] for states in product(*map(self.states, variables))]
        except KeyError as error:
            raise Error(f"there is no row for {', '.join(error.args[0])}", "Add it.") from None

    def _describe(self, name: str, parents: tuple[str, ...], row: int) -> str:
        indexes = np.unravel_index(row, [len(self._states[each]) for each in parents])
        given = ", ".join(f"{each}={self._states[each][i]}" for each, i in zip(parents, indexes, strict=True))
        return f"{name} given {given}" if parents else name

    def true_state(self, name: str, true: str | None = None) -> int:
        states = self.states(name)
        if len(states) != 2:
            raise Error(
                f"{name} is used as true or false but has {len(states)} states", "Say which state is meant."
            )
        if (found := true_position(states) if true is None else self.index(name, true)) is None:
            raise Error(
                f"it is not clear whether {name} is true when {states[0]} or {states[1]}", "Say which."
            )
        return found

    def _numbers(self, name: str, kind: str, parent: str, wanted: Any) -> Integers:
        """What each state of a parent adds to an aggregate."""
        states = self.states(parent)
        if kind in ("min", "max", "sum") and wanted is not None:
            raise Error(f"{kind} takes no states", "List the parents alone.")
        if kind in ("min", "max"):
            return np.array([self.index(name, state) for state in states])
        if kind == "sum":
            if not all(state.isdecimal() and len(state) < 10 for state in states):
                raise Error(f"the states of {parent} cannot be added", "Name them 0, 1, 2 and so on.")
            return np.array([int(state) for state in states])
        if isinstance(wanted, list | tuple | set) and not wanted:
            raise Error(f"no state of {parent} counts for {name}", "Name one or more.")
        numbers = np.zeros(len(states), np.int64)
        for state in wanted if isinstance(wanted, list | tuple | set) else [wanted]:
            numbers[self.true_state(parent) if state is None else self.index(parent, state)] = 1
        return numbers


def _checked(name: str, causes: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(causes, Mapping):
        raise Error(f"the causes of {name} are not a dict", "Give the effect of each parent.")
    return causes
