"""Networks, with their posteriors."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from cprm.errors import Error, unknown
from cprm.limits.pictures import NODES
from cprm.show.pictures import cards
from cprm.show.pictures.diagram import Diagram, check_size
from cprm.show.pictures.svg import MUTED, Figure, Picture, approximation, flowed, tag

Names = Iterable[str] | str | None


def network(
    model: Any, posterior: Any = None, *, evidence: Mapping[str, Any] | None = None, only: Names = None
) -> Picture:
    """Each variable with its `posterior`, or with what `evidence` makes of it. `only` names those to draw."""
    if posterior is not None and not (
        isinstance(posterior, Mapping)
        and all(isinstance(e, Mapping) and e for e in islice(posterior.values(), 1))
    ):
        raise Error("the second argument is no posterior", "Give what `query` returns, or `evidence=`.")
    names = chosen(model.variables, only)
    check_size(len(names), remedy="Name the variables to draw with `only` (--only).")
    if posterior is None:
        posterior = model.query(evidence, variables=None if only is None else names)
    given = {str(name).lower() for name in (*(evidence or ()), *getattr(model, "evidence", ()))}
    diagram = Diagram()
    for name in names:
        card = (
            cards.distribution(name, posterior[name], given=name.lower() in given)
            if name in posterior
            else cards.box(name)
        )
        diagram.node(name, card)
    if hasattr(model, "factors"):
        _factors(diagram, model.factors, {name: at for at, name in enumerate(model.variables)})
    else:
        ground = model.ground() if hasattr(model, "ground") else model
        visible = set(model.variables)
        for name in names:
            for parent in _parents(ground, name, visible):
                diagram.edge(parent, name)
    return diagram.figure().picture(f"{model.kind} {model.name}", approximation(posterior))


def marginals(posterior: Any, *, only: Names = None) -> Picture:
    """A posterior on its own knows no edges."""
    names = chosen(list(posterior), only)
    figures = (cards.distribution(name, posterior[name]) for name in islice(names, NODES))
    more = f"The first {NODES} of {len(names):,} variables. " * (len(names) > NODES)
    return flowed(figures, 860, 12).picture("Posterior probabilities", more + approximation(posterior))


def goal(estimate: Any) -> Picture:
    """A user's goal in a dialogue: the intent, and each slot that a value was heard for."""
    heard = {
        slot: estimate.distributions[slot].distribution for slot in estimate.probabilities if slot != "intent"
    }
    return marginals({"intent": estimate.intents} | heard)


def chosen(known: Iterable[str], only: Names) -> list[str]:
    if only is None:
        return list(known)
    spelled = {name.lower(): name for name in known} | {name: name for name in known}
    names = []
    for name in map(str, only if isinstance(only, Iterable) and not isinstance(only, str) else [only]):
        if not (found := spelled.get(name) or spelled.get(name.lower())):
            raise unknown("variable", name, known)
        names.append(found)
    return list(dict.fromkeys(names))


def _parents(ground: Any, name: str, visible: set[str]) -> list[str]:
    """Those that users see, behind any helpers that grounding has put between."""
    parents = list(ground.parents(name))
    seen = set(parents)
    for parent in parents:
        behind = [] if parent in visible else [each for each in ground.parents(parent) if each not in seen]
        parents += behind
        seen.update(behind)
    return [parent for parent in parents if parent in visible]


def _factors(diagram: Diagram, factors: Iterable[Any], positions: Mapping[str, int]) -> None:
    for factor in factors:
        scope = sorted((name for name in factor.variables if name in diagram), key=positions.__getitem__)
        if len(factor.variables) == len(scope) == 2:
            diagram.edge(scope[0], scope[1], head="none")
        elif len(scope) > 1:
            diagram.node(
                key := frozenset(scope), Figure(tag("rect", width=10, height=10, fill=MUTED), 10, 10)
            )
            for name in scope:
                diagram.edge(name, key, head="none")
