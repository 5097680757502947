"""The proof that the rest of an endless chain, such as the mothers of mothers, changes nothing.

The objects still to come are stood in for by a few, each with the function that makes it and a rank. Ranks
keep only the order of generations, which is enough to show that no one is their own ancestor. Whatever is
true of the real objects is true of their stand-ins, so if no cost or conflict comes up here, none does there.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from cprm.genprob.clauses import Clause
from cprm.genprob.conditionals import is_ground, places, variables_of
from cprm.genprob.program import Program
from cprm.genprob.state import Instance, State
from cprm.limits import genprob as limits
from cprm.logic.facts import Facts
from cprm.logic.rules import Matcher
from cprm.logic.terms import Term, Var, match, substitute


class _StandIn(NamedTuple):
    rank: int
    maker: Any


def harmless(
    state: State, postponed: Iterable[Instance], asked: Sequence[Term], ignored: frozenset[Clause]
) -> bool:
    """Whether these instances and all that follows cost nothing, break nothing and match nothing `asked`."""
    program = state.program
    patterns = (*asked, *(atom for clause in program.clauses for atom in clause.premises))
    inner = (value for atom in patterns for _, value in places(atom))
    if any(isinstance(value, Term) and not is_ground(value) for value in inner):
        return False
    state.spend(len(state.facts))
    matcher = Matcher(program.rules, Facts(state.facts, state.tick))
    known = {member for _, member in state.named} | {
        value for atom in state.facts for _, value in places(atom)
    }
    ranks = max(len(clause.sorts) + len(_made(clause)) for clause in program.clauses)
    pending, size = [(each.clause, each.bindings) for each in postponed], 0
    while pending:
        clause, bindings = pending.pop()
        if clause in ignored or not _may_differ(program, clause, bindings):
            continue
        if not clause.certain or program.constrains(clause):
            return False
        for atom in _conclusions(program, clause, bindings, known, ranks):
            if atom in matcher.facts:
                continue
            state.spend()
            size += 1
            if (
                size > limits.SKETCH
                or atom in state.denied
                or any(match(each, atom) is not None for each in asked)
            ):
                return False
            pending += matcher.add(atom)
    return True


def _made(clause: Clause) -> list[Any]:
    """The fresh variables and the terms of a clause's first outcome, inner ones first."""
    terms = [value for each in clause.outcomes[:1] for atom in each.atoms for _, value in places(atom)]
    built = [value for value in reversed(terms) if isinstance(value, Term) and not is_ground(value)]
    return [*(name for each in clause.outcomes[:1] for name in each.fresh), *dict.fromkeys(built)]


def _conclusions(
    program: Program, clause: Clause, bindings: dict[Var, Any], known: set[Any], ranks: int
) -> Iterator[Term]:
    """The outcome's atoms and the sorts of their objects, with any ranks that are in the right order."""
    options = [dict[Any, Any](bindings)]
    for made in _made(clause):
        options = [
            values | {made: each}
            for values in options
            for each in _stand_ins(clause, made, values, known, ranks)
        ]
    for values, atom in product(options, clause.outcomes[0].atoms):
        arguments = [values.get(each, each) for each in atom.args]
        used = sorted({each.rank for each in arguments if isinstance(each, _StandIn)})
        for chosen in combinations(range(1, ranks + 1), len(used)):
            moved = (
                each._replace(rank=chosen[used.index(each.rank)]) if isinstance(each, _StandIn) else each
                for each in arguments
            )
            yield (concluded := Term(atom.functor, tuple(moved)))
            members = program.sorts.members(concluded)
            yield from (Term(sort, (each,)) for sort, each in members if sort in program.guards)


def _stand_ins(clause: Clause, made: Any, values: dict[Any, Any], known: set[Any], ranks: int) -> list[Any]:
    parents = tuple(values.get(each, each) for each in (made.args if isinstance(made, Term) else clause.keys))
    if isinstance(made, Term) and Term(made.functor, parents) in known:
        return [Term(made.functor, parents)]
    oldest = max((each.rank for each in parents if isinstance(each, _StandIn)), default=0)
    maker = made.functor if isinstance(made, Term) else (clause, made)
    return [_StandIn(rank, maker) for rank in range(oldest + 1, ranks + 1)]


def _may_differ(program: Program, clause: Clause, bindings: dict[Var, Any]) -> bool:
    """One stand-in is many objects, so it may differ from itself, unless both are one function's value."""
    for pair in clause.different:
        one, other = (substitute(each, bindings) for each in pair)
        if isinstance(one, _StandIn) and isinstance(other, _StandIn):
            if _one_function(program, clause, *pair):
                return False
        elif one == other and not any(isinstance(value, _StandIn) for _, value in places(Term("", (one,)))):
            return False
    return True


def _one_function(program: Program, clause: Clause, one: Any, other: Any) -> bool:
    """Whether two premises differ only in these, at a place that the rest of the atom determines."""
    for premise in clause.premises:
        if not isinstance(one, Var) or premise.args.count(one) != 1 or other in premise.args:
            continue
        place = premise.args.index(one)
        sources = [
            (maker, atom)
            for maker in program.clauses
            for each in maker.outcomes
            for atom in each.atoms
            if atom.functor == premise.functor
        ]
        if len(sources) == 1 and substitute(premise, {one: other}) in clause.premises:
            maker, atom = sources[0]
            value = atom.args[place]
            inputs = maker.keys if value in maker.outcomes[0].fresh else variables_of([Term("", (value,))])
            if set(inputs) <= {*atom.args[:place], *atom.args[place + 1 :]}:
                return True
    return False
