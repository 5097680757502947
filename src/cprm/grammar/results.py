"""What parsing with a probabilistic grammar gives back."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

from cprm.genprob.results import Model, Ranked
from cprm.grammar.trees import Tree
from cprm.prose import some

_SHOWN = 8


@dataclass(frozen=True)
class Parse:
    tree: Tree
    log_probability: float
    unknown: tuple[str, ...] = field(default=(), kw_only=True)
    """The words that the grammar lacks, and that were read as its `<unk>`."""
    optimal: bool = field(default=True, kw_only=True)
    """It is proved that no parse but those before it does better."""

    @property
    def exact(self) -> bool:
        return self.optimal

    def to_dict(self) -> dict[str, Any]:
        return {
            "tree": str(self.tree),
            "log_probability": self.log_probability,
            "unknown": list(self.unknown),
            "optimal": self.optimal,
            "exact": self.exact,
        }


@dataclass(frozen=True)
class JointParse(Parse):
    """Its `log_probability` is that of the tree and the model together."""

    syntax_log_probability: float
    model: Model
    """The theory's best model, given the atoms of this parse."""

    def to_dict(self) -> dict[str, Any]:
        own = {"syntax_log_probability": self.syntax_log_probability}
        return super().to_dict() | own | {"model": self.model.to_dict()}


@dataclass(frozen=True)
class Failure:
    """Why a sentence has no parse."""

    tokens: tuple[str, ...]
    position: int
    """How many of the tokens begin some sentence of the grammar."""
    unknown: tuple[str, ...]
    expected: tuple[str, ...]
    """The parts of speech, and the words that rules name, that could come at that position."""
    undefined: tuple[str, ...] = ()
    """Nonterminals that have no rule."""

    def __str__(self) -> str:
        if self.position < len(self.tokens):
            place = f"no parse: it fails at word {self.position + 1}, {self.tokens[self.position]!r}"
        else:
            place = "no parse: the sentence ends too soon"
        shown = some(self.expected, _SHOWN)
        unknown = f" Unknown words: {', '.join(map(repr, self.unknown))}." if self.unknown else ""
        if self.undefined:
            unknown += f" No rule rewrites {some(self.undefined, _SHOWN)}: put words in quotes."
        return f"{place}, where the grammar expects {shown or 'no word'}.{unknown}"

    def to_dict(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in ("tokens", "unknown", "expected", "undefined")}
        return {"message": str(self), "position": self.position, **lists}


@dataclass(frozen=True)
class Parses(Ranked[Parse]):
    """The best parses of a sentence, best first; or none, and the reason."""

    _listed = "parses"
    tokens: tuple[str, ...]
    parses: tuple[Parse, ...]
    failure: Failure | str | None = None
    """Where the grammar fails, or in words why a theory allows none of its parses."""
    log_inside: float | None = None
    """The log of the sum over all parses, if it was asked for."""
    complete: bool = True
    """False if a search for them stopped at its limit."""

    @property
    def exact(self) -> bool:
        return self.complete

    def to_dict(self) -> dict[str, Any]:
        failure = self.failure.to_dict() if isinstance(self.failure, Failure) else {"message": self.failure}
        return {
            "tokens": list(self.tokens),
            "parses": [parse.to_dict() for parse in self],
            "failure": failure if self.failure else None,
            "log_inside": None if self.log_inside == -math.inf else self.log_inside,
            "exact": self.exact,
        }


@dataclass(frozen=True)
class Summary:
    kind: ClassVar[str] = "probabilistic context-free grammar"
    start: str
    rules: int
    nonterminals: int
    words: int
    useless: tuple[str, ...]
    """Nonterminals that derive no sentence, such as those with no rule."""
    deficient: tuple[str, ...]
    """Nonterminals whose rules add up to less than 1."""

    def __str__(self) -> str:
        sizes = f"{self.rules:,} rules, {self.nonterminals:,} nonterminals, {self.words:,} words"
        lines = [f"A {self.kind} of {self.start}: {sizes}."]
        for what, names in ("Derive no sentence", self.useless), ("Add up to less than 1", self.deficient):
            lines += [f"{what}: {', '.join(names)}"] if names else []
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}
