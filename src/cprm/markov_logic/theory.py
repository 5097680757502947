"""A Markov logic theory, and the questions that it answers."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

from cprm.errors import Error, Location, located, unknown
from cprm.logic.terms import Term, Var
from cprm.markov_logic import formulas as f
from cprm.markov_logic.clausal import HIDDEN, Converter
from cprm.markov_logic.database import Database, Evidence, Fact
from cprm.markov_logic.formulas import Formula
from cprm.markov_logic.network import GroundNetwork, Options
from cprm.markov_logic.results import AtomPosterior, BestWorld, Fit, Probability, Summary
from cprm.markov_logic.signature import Predicate, Signature
from cprm.markov_logic.syntax import STRING, parse
from cprm.markov_logic.world import Universe, World

Names = str | Iterable[str] | None
"""Predicates or atoms, in a list or with commas between them: `Smokes`, `Friends(Anna,x)`."""
_LISTED = re.compile(rf'(?:\((?:{STRING}|[^)"])*+\)|[^,])++')
_ANSWER = f"{HIDDEN}answer"


class MarkovLogic:
    """Made by `cprm.load` or a `MarkovLogicBuilder`, and never changed.

    In a question, `predicates` are asked about and are open: their atoms are unknown unless the evidence
    gives them. Any other predicate is closed if the evidence mentions it or it is marked `*`, and otherwise
    open. `open_world` and `closed_world` overrule that. With no `predicates`, all that are not closed by a
    `*` or by `closed_world` are asked about.
    """

    def __init__(
        self,
        signature: Signature,
        formulas: Iterable[Formula],
        mentioned: Mapping[str, Mapping[str, None]],
        values: Iterable[Fact] = (),
        fit: Fit | None = None,
    ) -> None:
        self.signature, self.formulas, self.mentioned = signature, tuple(formulas), mentioned
        self.values = tuple(values)
        """Of functions."""
        self.fit = fit
        """How its weights were learned, if they were."""

    @property
    def weights(self) -> dict[str, float | None]:
        """By the text of each formula: infinite if it is hard, and None if it is still to be learned."""
        weights: dict[str, float | None] = {}
        for each in self.formulas:
            earlier = weights.get(each.text)
            weights[each.text] = each.weight if earlier is None else earlier + (each.weight or 0)
        return weights

    def query(
        self,
        evidence: Evidence = None,
        predicates: Names = None,
        *,
        open_world: Names = None,
        closed_world: Names = None,
        **options: Unpack[Options],
    ) -> AtomPosterior:
        """The probability of each atom: exact in every component that fits, and sampled in the rest."""
        return self.ground(evidence, predicates, open_world=open_world, closed_world=closed_world).query(
            **options
        )

    def most_probable(
        self,
        evidence: Evidence = None,
        predicates: Names = None,
        *,
        open_world: Names = None,
        closed_world: Names = None,
        prove: bool | float = False,
        **options: Unpack[Options],
    ) -> BestWorld:
        """The world of least cost. `prove` is True, or the seconds that a proof may take."""
        network = self.ground(evidence, predicates, open_world=open_world, closed_world=closed_world)
        return network.most_probable(prove=prove, **options)

    def probability(
        self,
        formula: str,
        given: str | None = None,
        evidence: Evidence = None,
        predicates: Names = (),
        *,
        open_world: Names = None,
        closed_world: Names = None,
        **options: Unpack[Options],
    ) -> Probability:
        """P(formula | given, evidence). Free variables mean "for all". Their predicates are open."""
        mentioned = {kind: dict(constants) for kind, constants in self.mentioned.items()}
        question = self._closed_formula(formula, "the formula", mentioned)
        extra = [question._replace(body=Term(f.IFF, (Term(_ANSWER), question.body)))]
        if given is not None:
            extra.append(self._closed_formula(given, "the condition", mentioned))
        signature = self.signature.copy()
        signature.predicates[_ANSWER] = Predicate(())
        shut = {
            *self._names(closed_world),
            *(name for name, each in signature.predicates.items() if each.closed),
        }
        used = {
            atom.functor for each in extra for atom in f.atoms(each.body)
        } & self.signature.predicates.keys()
        opened = [*self._names(predicates), *self._names(open_world), *(used - shut)]
        theory = MarkovLogic(signature, [*self.formulas, *extra], mentioned, self.values)
        network = theory._ground(evidence, [Term(_ANSWER)], opened, self._names(closed_world))
        return network.query(**options).of_formula(_ANSWER, formula, given)

    def learn(self, databases: Any, predicates: Names = None, **options: Any) -> "MarkovLogic":
        """A theory with the weights that best explain `predicates` given the rest. See `learning.learn`."""
        from cprm.markov_logic.learning import learn

        return learn(self, databases, self._names(predicates) or self._unstarred(), **options)

    def ground(
        self,
        evidence: Evidence = None,
        predicates: Names = None,
        *,
        open_world: Names = None,
        closed_world: Names = None,
    ) -> GroundNetwork:
        """The ground network, to look at its size, to score worlds, or to ask more than once."""
        shut = self._names(closed_world)
        asked = self._patterns(predicates) or self._patterns([n for n in self._unstarred() if n not in shut])
        return self._ground(evidence, asked, self._names(open_world), shut)

    def summary(self) -> Summary:
        counts = {"predicates": len(self.signature.predicates), "formulas": len(self.formulas)}
        counts["hard formulas"] = sum(each.hard for each in self.formulas)
        counts["unweighted formulas"] = sum(each.weight is None for each in self.formulas)
        return Summary("Markov logic theory", counts)

    def to_dict(self) -> dict[str, Any]:
        formulas = [
            {"formula": each.text, "weight": None if each.hard else each.weight, "hard": each.hard}
            for each in self.formulas
        ]
        return {"formulas": formulas} | ({"fit": self.fit.to_dict()} if self.fit else {})

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    def universe(self, evidence: Evidence, mentioned: Mapping[str, Iterable[str]] | None = None) -> Universe:
        """The evidence, checked against the declarations."""
        database = Database.of([Database(self.values), evidence]) if self.values else Database.of(evidence)
        return Universe(self.signature, mentioned or self.mentioned, database)

    def _ground(
        self, evidence: Evidence, asked: Sequence[Term], opened: Sequence[str], shut: Sequence[str]
    ) -> GroundNetwork:
        for formula in (each for each in self.formulas if each.weight is None):
            remedy = "Put a weight before it or a full stop after it, or learn the weights first."
            raise Error(f"the formula {formula.text} has no weight", remedy, formula.where)
        mentioned = {kind: dict(constants) for kind, constants in self.mentioned.items()}
        for pattern in asked:
            self.signature.check(pattern, mentioned)
        wanted = {*opened, *(each.functor for each in asked)}
        for name in wanted.intersection(shut):
            raise Error(f"{name} is both closed and open or asked about", "Choose one.")
        universe = self.universe(evidence, mentioned)
        converter = Converter(universe.signature, universe.domains, hide=True)
        clauses = [
            c for at, each in enumerate(self.formulas) if each.weight for c in converter.clauses(each, at)
        ]
        declared = universe.signature.predicates.items()
        silent = {name for name, each in declared if not each.closed and name not in universe.given}
        world = World(universe, wanted | silent.difference(shut))
        return GroundNetwork(world, self.formulas, clauses, asked)

    def _closed_formula(self, text: str, role: str, mentioned: dict[str, dict[str, None]]) -> Formula:
        with located(where := Location(role)):
            if not isinstance(text, str):
                raise Error(f"{text!r} is no formula", "Give text, and give evidence as evidence=.")
            parsed = parse(
                text.rstrip().removesuffix("."), self.signature.predicates, self.signature.functions
            )
            if parsed.head or parsed.templates or f.EITHER in re.sub(rf"{STRING}|\([^()]*\)", "", text):
                raise Error("a question has no :-, + or *", "Ask about one plain formula.")
            types = self.signature.check(parsed.body, mentioned)
        body = f.quantified(f.FORALL, f.free_variables(parsed.body), parsed.body)
        return Formula(body, math.inf, types, where=where)

    def _unstarred(self) -> list[str]:
        return [name for name, each in self.signature.predicates.items() if not each.closed]

    def _names(self, names: Names) -> list[str]:
        return list(dict.fromkeys(each.functor for each in self._patterns(names)))

    def _patterns(self, names: Names) -> list[Term]:
        texts = [names] if isinstance(names, str) or not isinstance(names, Iterable | None) else names or ()
        patterns, declared = [], self.signature.predicates
        for text in (each.strip() for listed in texts for each in _LISTED.findall(str(listed))):
            name = text.partition("(")[0].strip()
            if name not in declared:
                raise unknown("predicate", name, declared)
            general = Term(name, tuple(Var(f"a{at}") for at in range(len(declared[name].types))))
            patterns.append(general if text == name else parse(text, declared).body)
            if patterns[-1].functor != name or any(isinstance(each, Term) for each in patterns[-1].args):
                raise Error(
                    f"{text} is not a predicate or an atom", "Ask for a formula's probability instead."
                )
        return patterns
