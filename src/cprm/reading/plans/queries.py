"""Conjunctive queries of a story, such as `inst(?s, shopping), goods(?s, ?x), inst(?x, milk)`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from cprm import limits
from cprm.errors import Error
from cprm.language.words import normal
from cprm.limits.plans import QUERY_ATOMS, QUERY_MATCHES, QUERY_TRIALS
from cprm.logic.facts import Facts
from cprm.logic.terms import Bindings, Term, Var, substitute

if TYPE_CHECKING:
    from cprm.reading.plans.results import Plan
    from cprm.reading.results import Reading

INSTANCE, PARENT = "inst", "parent"
_ATOM = re.compile(r"\s*+(\w++)\s*+\(\s*+([^(),]++),\s*+([^(),]++)\)\s*+(?:,|&|and\b|\Z)", re.IGNORECASE)
_REMEDY = "Write it like `inst(?s, shopping), goods(?s, ?x)`."
_JOIN = "Join its parts by shared variables."


@dataclass(frozen=True, repr=False)
class Match:
    bindings: Mapping[str, Any]
    """The plan, entity or event for each variable."""
    at_least: float
    """A lower bound on the probability that all the plans that it rests on are under way."""
    exact = False
    method = "union bound"

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={_name(each)}" for name, each in self.bindings.items())
        return f"<Match {shown}: at least {self.at_least:.2f}>"

    def __getitem__(self, variable: str) -> Any:
        return self.bindings[variable.removeprefix("?")]

    def to_dict(self) -> dict[str, Any]:
        named = {name: _name(each) for name, each in self.bindings.items()}
        return {"bindings": named, "at_least": self.at_least, "exact": self.exact, "method": self.method}


class _Search(Facts):
    """Parts that multiply before a last one fails would take for ever, though there is no answer to count."""

    _trials = 0

    def join(self, patterns: Sequence[Term], bindings: Bindings | None = None) -> Iterator[dict[Var, Any]]:
        self._trials += len(patterns)
        limits.check("combinations for a query to try", self._trials, QUERY_TRIALS, _JOIN)
        return super().join(patterns, bindings)


def query(reading: "Reading", text: str) -> list[Match]:
    """Every way to satisfy a query with the plans that are believed, the surest first."""
    atoms = _parse(text)
    things: list[Any] = [*reading.plans, *reading.entities, *reading.events]
    numbers = {id(each): number for number, each in enumerate(things)}
    sources: dict[Term, list[int]] = {}
    for predicate, subject, value, plan in _statements(reading):
        for each in (subject, value):
            if not isinstance(each, str) and id(each) not in numbers:
                numbers[id(each)] = len(things)
                things.append(each)
        atom = Term(
            predicate, (numbers[id(subject)], _word(value) if isinstance(value, str) else numbers[id(value)])
        )
        sources.setdefault(atom, []).extend([numbers[id(plan)]] if plan else [])
    found = list(islice(_Search(sources).join(atoms), QUERY_MATCHES + 1))
    limits.check("answers to a query", len(found), QUERY_MATCHES, _JOIN)
    matches = []
    for bindings in found:
        plans = {number for atom in atoms for number in sources[substitute(atom, bindings)][:1]}
        named = {name: each if isinstance(each, str) else things[each] for (name,), each in bindings.items()}
        matches.append(Match(named, max(0.0, 1 - sum(1 - things[each].probability for each in plans))))
    return sorted(matches, key=lambda each: -each.at_least)


def _statements(reading: "Reading") -> Iterator[tuple[str, Any, Any, Any]]:
    """Each as a predicate, its two arguments, and the plan that it rests on."""
    for entity in reading.entities:
        for name in dict.fromkeys([entity.name, *entity.name.split()[-1:], entity.kind]):
            yield INSTANCE, entity, name, None
    for event in reading.events:
        yield INSTANCE, event, event.lemma, None
    for plan in (each for each in reading.plans if each.probability > 0.5):
        yield from ((INSTANCE, plan, each, plan) for each in plan.types)
        others = {**plan.fillers, "patient": plan.fillers.get(_patient(plan), ()), PARENT: [plan.parent]}
        for slot, fillers in others.items():
            yield from ((_word(slot), plan, each, plan) for each in fillers if each)
        for step in plan.steps:
            for event in (each for each in step.events if each.happened > 0.5):
                yield from ((_word(step.name), plan, event, plan), (INSTANCE, event, step.name, plan))


def _patient(plan: "Plan") -> str:
    return next((slot for slot, each in plan.roles.items() if each and each is plan.patient), "")


def _parse(text: str) -> list[Term]:
    if not isinstance(text, str):
        raise Error(f"the query is a {type(text).__name__}", _REMEDY)
    atoms: list[Term] = []
    text, position = text.strip(), 0
    while position < len(text) or not atoms:
        if not (found := _ATOM.match(text, position)):
            raise Error(f"cannot read {text[position:][:40]!r} in the query", _REMEDY)
        predicate, *arguments = (each.strip() for each in found.groups())
        if not arguments[0].startswith("?") or (predicate.lower() != INSTANCE and arguments[1][:1] != "?"):
            raise Error(f"{found.group().strip(' ,')} names a thing outside `inst`", _REMEDY)
        if arguments[0] == arguments[1]:
            raise Error(f"{found.group().strip(' ,')} relates a thing to itself", "Give it two variables.")
        values = tuple(Var(each[1:]) if each.startswith("?") else _word(each) for each in arguments)
        atoms.append(Term(_word(predicate), values))
        limits.check("parts of a query", len(atoms), QUERY_ATOMS, "")
        position = found.end()
    return atoms


def _word(text: str) -> str:
    return normal(re.sub(r"""[\s_"]""", "", text))


def _name(thing: Any) -> str:
    return str(
        next((getattr(thing, each) for each in ("type", "name", "lemma") if hasattr(thing, each)), thing)
    )
