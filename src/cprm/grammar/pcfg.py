"""Probabilistic context-free grammars."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING
from unicodedata import normalize

from cprm import limits
from cprm.errors import Error, unknown, whole
from cprm.grammar.chart import Chart
from cprm.grammar.productions import ROUNDING, Production, Word, checked, shortest
from cprm.grammar.results import Failure, Parse, Parses, Summary
from cprm.grammar.tables import Tables
from cprm.grammar.trees import BRACKETS, Tree, stripped
from cprm.limits import grammars

if TYPE_CHECKING:
    from cprm.genprob.theory import Theory

UNKNOWN = "<unk>"
"""A grammar with this word takes for it every word that it lacks."""
Sentence = str | Iterable[str]
_PIECE = re.compile(r"(?i)\d+(?:[.,:]\d+)+|\w+?(?=n['\u2019]t\b)|n['\u2019]t\b|(?<=\w)['\u2019]\w+|\w+|\S")


class Grammar:
    """A sentence is a list of tokens, or a string to be split by `tokens`."""

    def __init__(self, productions: Iterable[Production], start: str | None = None) -> None:
        """The start symbol is by default that of the first rule."""
        self.productions = checked(productions)
        if not self.productions:
            raise Error("the grammar has no rule", "Write rules like S -> NP VP [1.0].")
        self.start = start or self.productions[0].left
        if self.start not in (defined := {rule.left for rule in self.productions}):
            raise unknown("start symbol", self.start, sorted(defined))
        self.words = frozenset(
            part.text for rule in self.productions for part in rule.right if isinstance(part, Word)
        )

    @classmethod
    def estimate(cls, trees: Iterable[Tree], rare: int = 0, strip: bool = False) -> "Grammar":
        """The most likely grammar of some trees. Words seen at most `rare` times become `<unk>`.

        `strip` drops function tags, indices and traces. Trees whose roots have different labels are put under
        a new ROOT.
        """
        trees, rare = list(trees) if isinstance(trees, Iterable) else [trees], whole("rare", rare, 0)
        if not trees or not all(isinstance(tree, Tree) for tree in trees):
            raise Error("there are no trees to learn from", "Give bracketed trees, as in a .mrg file.")
        if strip:
            trees = [left for tree in trees if (left := stripped(tree))]
        if len({tree.label for tree in trees}) > 1:
            trees = [tree if tree.label == "ROOT" else Tree("ROOT", (tree,)) for tree in trees]
        parts = [part for tree in trees for part in tree.walk()]
        seen = Counter(part for part in parts if isinstance(part, str))
        words = {word: Word(word if times > rare else UNKNOWN) for word, times in seen.items()}
        phrases = [part for part in parts if isinstance(part, Tree)]
        totals = Counter(phrase.label for phrase in phrases)
        counts = Counter(
            (
                phrase.label,
                tuple(words[each] if isinstance(each, str) else each.label for each in phrase.children),
            )
            for phrase in phrases
        )
        order = {label: at for at, label in enumerate(totals)}
        rules = (
            Production(left, right, times / totals[left]) for (left, right), times in counts.most_common()
        )
        return cls(sorted(rules, key=lambda rule: order[rule.left]))

    def tokens(self, text: str) -> list[str]:
        """Split at spaces. What the grammar lacks is split further, at punctuation and clitics."""
        return [
            self.spelling(piece)
            for chunk in text.split()
            for piece in (
                [chunk] if self.spelling(chunk) in self.words else _PIECE.findall(normalize("NFC", chunk))
            )
        ]

    def spelling(self, word: str) -> str:
        """The word as the grammar has it, if that is in lower case or as treebanks write it."""
        plain = normalize("NFC", word).replace("\u2019", "'")
        spellings = (word, plain, plain.lower(), BRACKETS.get(word, word))
        return next((each for each in spellings if each in self.words), word)

    def parse(self, tokens: Sentence, *, theory: "Theory | None" = None) -> Parse | None:
        """The most probable parse, or None. `parses` says why there is none."""
        return next(iter(self.parses(tokens, theory=theory)), None)

    def parses(
        self,
        tokens: Sentence,
        k: int = 1,
        *,
        inside: bool = False,
        theory: "Theory | None" = None,
        chart: bool = True,
        limit: int | None = None,
    ) -> Parses:
        """The `k` most probable parses, or as many as there are. `inside` adds the sum over all.

        With a `theory`, each counts together with the theory's best model of it. Without the `chart`, the
        general solver works on the grammar's translation. Both take at most `limit` steps.
        """
        limits.check("parses", k := whole("k", k), grammars.PARSES, "Ask for fewer.")
        words = self._listed(tokens)
        if theory is not None and (inside or not chart):
            raise Error(
                "joint parsing needs the chart, and gives no sum", "Leave out the theory or the rest."
            )
        found = self._by_chart(words, k, theory, limit) if chart else self._by_solver(words, k, limit)
        return replace(found, log_inside=self.log_inside(words)) if inside else found

    def log_inside(self, tokens: Sentence) -> float:
        """The log probability of the sentence: of the sum over all its parses."""
        return Chart(self._tables, self._known(self._listed(tokens)), summed=True).log_probability

    def theory(self, tokens: Sentence) -> "Theory":
        """The GenProb theory whose models are the parses of a sentence, but for those with a cycle."""
        from cprm.grammar.translation import translated

        return translated(self.productions, self.start, self._known(self._listed(tokens)))

    def summary(self) -> Summary:
        totals: dict[str, float] = {}
        for rule in self.productions:
            totals[rule.left] = totals.get(rule.left, 0.0) + rule.probability
        used = (part for rule in self.productions for part in rule.right if isinstance(part, str))
        symbols, useful = dict.fromkeys([*totals, *used]), shortest(self.productions)
        return Summary(
            self.start,
            len(self.productions),
            len(symbols),
            len(self.words),
            tuple(symbol for symbol in symbols if symbol not in useful),
            tuple(symbol for symbol, total in totals.items() if total < 1 - ROUNDING),
        )

    def __repr__(self) -> str:
        return f"<Grammar of {self.start}: {len(self.productions):,} rules>"

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.productions, self.start)

    def _by_chart(self, words: tuple[str, ...], k: int, theory: "Theory | None", limit: int | None) -> Parses:
        chart, lacking = Chart(self._tables, self._known(words)), self._lacking(words)
        if chart.log_probability == -math.inf:
            return Parses(words, (), self._failure(words, chart))
        if theory is not None:
            from cprm.grammar.joint import JointSearch

            steps = grammars.JOINT_STEPS if limit is None else limit
            return JointSearch(chart, words, theory, k, steps).parses(lacking)
        best = islice(chart.derivations(), k)
        return Parses(
            words, tuple(Parse(chart.tree(edges, words), score, unknown=lacking) for score, edges in best)
        )

    def _by_solver(self, words: tuple[str, ...], k: int, limit: int | None) -> Parses:
        from cprm.grammar.translation import solved

        steps = grammars.SOLVER_STEPS if limit is None else limit
        return solved(self.theory(words), words, k, steps, self._lacking(words))

    def _listed(self, tokens: Sentence) -> tuple[str, ...]:
        if isinstance(tokens, str):
            return tuple(self.tokens(tokens))
        listed = tuple(tokens) if isinstance(tokens, Iterable) else (tokens,)
        if not all(isinstance(token, str) for token in listed):
            raise Error("a sentence is made of strings", 'Give its words, like ["the", "dog", "barks"].')
        return listed

    def _known(self, words: Sequence[str]) -> list[str]:
        return [word if word in self.words else UNKNOWN for word in words]

    def _lacking(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word for word in words if word not in self.words))

    def _failure(self, words: tuple[str, ...], chart: Chart) -> Failure:
        position, expected = chart.expectations()
        labels, wanted = self._tables.labels, expected.tolist()
        names = {
            labels[symbol] or repr(word)
            for word, symbols in self._tables.lexicon.items()
            for symbol in symbols
            if wanted[symbol]
        }
        used = {part for rule in self.productions for part in rule.right if isinstance(part, str)}
        undefined = sorted(used.difference(rule.left for rule in self.productions))
        return Failure(words, position, self._lacking(words), tuple(sorted(names)), tuple(undefined))
