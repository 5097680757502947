"""A construction grammar, and what it falls back on when it has no analysis."""

from dataclasses import replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any

from cprm import limits
from cprm.errors import Error, whole
from cprm.grammar.ecg.analyser import Analyser
from cprm.grammar.ecg.definitions import Inflect, Sources, bare
from cprm.grammar.ecg.lattice import Lattice
from cprm.grammar.ecg.results import Analyses, Summary
from cprm.limits import ecg as ecg_limits


class ConstructionGrammar:
    """Made by `cprm.load`. `notes` tell of whatever in its files has no effect, or another than it seems
    to."""

    def __init__(self, sources: Sources, inflect: Inflect | None = None, *, strict: bool = True) -> None:
        self.name, self.examples, self.strict = sources.name, tuple(sources.examples), strict
        self.mappings = MappingProxyType(dict(sources.mappings))
        self._sources, self._inflect = sources, inflect
        borrowed = {each.name for each in sources.definitions if each.borrowed}
        self._analyser = Analyser(_without(sources, borrowed), inflect, strict=strict)
        templates = self._analyser.templates
        defined = templates.types.definitions.values()
        self.constructions = tuple(bare(each.name) for each in defined if each.kind == "construction")
        self.schemas = tuple(each.name for each in defined if each.kind != "construction")
        """With its maps and situations."""
        thirds = {role.where for each in defined for role in each.constituents if role.odds[2:]}
        left = ", ".join(
            dict.fromkeys(each.lemma for each in sources.tokens if each.construction in borrowed)
        )
        self.notes = (
            *sources.notes,
            *templates.types.lattice.notes,
            *(f"{where}: {note}" for where, note in templates.notes.items()),
            *(f"{where}: the third probability has no effect" for where in sorted(thirds)),
            *([f"these tokens are of types in packages that are not imported: {left}"] if left else []),
        )

    def __repr__(self) -> str:
        counts = f"{len(self.constructions):,} constructions, {len(self.schemas):,} schemas"
        return f"<ConstructionGrammar {self.name}: {counts}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(ConstructionGrammar, strict=self.strict), (self._sources, self._inflect)

    @cached_property
    def ontology(self) -> Lattice:
        """Its ontology types, without their `@`, and the tokens that name them."""
        return Lattice(self._sources.ontology, self._analyser.lexicon.meanings())

    def summary(self) -> Summary:
        types, words = len(self.ontology), len(self._analyser.lexicon)
        return Summary(self.name, len(self.constructions), len(self.schemas), types, words, self.notes)

    def analyse(self, text: str, k: int = 5, *, robust: bool = True, beam: int = 100) -> Analyses:
        """The `k` best semantic specifications of one sentence.

        If `robust`, an analysis may take liberties, which it lists. An English word or a name that the
        grammar lacks may be of any type construction of its word class. A grammar that is not
        `strict` may also borrow from the other packages on its paths, and swap optional constituents.

        `beam` bounds the different items that one construction may have over the same words.
        """
        if not isinstance(text, str):
            raise Error(f"cannot analyse a {type(text).__name__}", "Give the sentence as a string.")
        k, beam = whole("k", k), whole("the beam", beam)
        limits.check("analyses to give", k, ecg_limits.ANALYSES, "Ask for fewer.")
        if not robust or self.strict:
            return self._analyser.analyse(text, k, beam, guess=robust)
        found = self._analyser.analyse(text, k, beam, guess=True, pieces=False)
        if found and not found[0].guessed:
            return found
        wider = self._wider.analyse(text, k, beam, guess=True, pieces=False)
        best = max(filter(None, (found, wider)), key=lambda each: each[0].score, default=None)
        best = best or self._analyser.analyse(text, k, beam, guess=True)
        return replace(best, pruned=found.pruned or wider.pruned)

    @cached_property
    def _wider(self) -> Analyser:
        """Nothing says that the other packages work with this grammar, so whatever is faulty in them stays
        out."""
        sources = self._sources
        while True:
            try:
                return Analyser(sources, self._inflect, strict=False, loose=True)
            except Error as error:
                sources = _mended(sources, error)


def _mended(sources: Sources, error: Error) -> Sources:
    """Without the token or the borrowed definition that an error lies in; failing that, without any
    borrowed."""
    if any(each.where == error.where for each in sources.tokens):
        return replace(sources, tokens=[each for each in sources.tokens if each.where != error.where])
    borrowed = [each for each in sources.definitions if each.borrowed]
    if not borrowed:
        raise error
    above = [
        e for e in sources.definitions if e.where.file == error.file and e.where <= (error.where or e.where)
    ]
    faulty = [each for each in sorted(above, key=lambda each: each.where)[-1:] if each.borrowed]
    return _without(sources, {each.name for each in faulty or borrowed})


def _without(sources: Sources, names: set[str]) -> Sources:
    """Without these definitions, the borrowed ones that need them, and the tokens of either."""
    borrowed = [each for each in sources.definitions if each.borrowed]
    while more := {e.name for e in borrowed if e.name not in names and any(k in names for k, _ in e.uses())}:
        names = names | more
    return replace(
        sources,
        definitions=[each for each in sources.definitions if each.name not in names],
        tokens=[each for each in sources.tokens if each.construction not in names],
    )
