"""Action theories in the model language."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cprm.coordinated.actions import ActionTheory, ActionTheoryBuilder, syntax
from cprm.coordinated.actions.laws import RAMIFICATIONS, Effect, listed, proviso, spelled
from cprm.errors import Error, located
from cprm.formats.cprm import rows
from cprm.formats.cprm.outline import Statement, number
from cprm.relational.tables import BOOLEAN

_VERBS = {
    "causes": "causes",
    "possibly_changes": r"possibly[ _-]changes",
    "requires": "requires",
    "depends_on": r"depends[ _-]on",
}
_STATEMENTS = (
    "Start it with fluent, action, always, initially, impossible or ramification, "
    "or join two parts with causes, possibly_changes, requires, depends_on or after."
)
_CHANCE = re.compile(r"(\S+?)(?:\s*(%))?(\s+if\b.*)?", re.IGNORECASE)


def read(statements: Sequence[Statement]) -> ActionTheory:
    builder = ActionTheoryBuilder(Path(statements[-1].where.file).name.partition(".")[0])
    stated = False
    for line in map(_without_full_stop, statements):
        builder.where, keyword = line.where, line.keyword
        with located(line.where):
            if keyword == "ramification" and stated:
                raise Error("the ramification is stated twice", "Keep one.")
            stated |= keyword == "ramification"
            _read_statement(builder, keyword, line)
    return builder.build()


def _without_full_stop(line: Statement) -> Statement:
    text, block, where = line
    return Statement(text.rstrip(".; ") or text, block and list(map(_without_full_stop, block)), where)


def _read_statement(builder: ActionTheoryBuilder, keyword: str, line: Statement) -> None:
    if keyword in ("fluent", "fluents"):
        _read_fluents(builder, line)
    elif keyword in ("action", "actions"):
        builder.action(*syntax.names(line.fields(f"{keyword} NAMES")[0]))
    elif keyword == "ramification":
        builder.ramification(line.fields("ramification NAME")[0].lower())
    elif keyword == "always":
        builder.always(*_conditional(line.fields("always FORMULA")[0]))
    elif keyword == "initially":
        builder.initially(line.fields("initially FORMULA")[0])
    elif keyword == "impossible":
        builder.impossible(*line.fields("impossible NAME [if CONDITION]"))
    else:
        _read_law(builder, line)


def _read_fluents(builder: ActionTheoryBuilder, line: Statement) -> None:
    written, own = line.fields(f"{line.keyword} NAMES [: VALUES]", block=True)
    names, values = syntax.names(written), syntax.names(own) if own else BOOLEAN.values
    builder.fluent(*names, values=values)
    for each in line.block:
        builder.where = each.where
        with located(each.where):
            text, condition = _conditional(each.fields("prior PROBABILITIES")[0])
            single = re.fullmatch(r"[-\d.][^\s,]*", text)
            probabilities = number(text) if single else rows.distribution(text or "-", values)
            for name in names:
                builder.prior(name, probabilities, condition)


def _read_law(builder: ActionTheoryBuilder, line: Statement) -> None:
    for verb, pattern in _VERBS.items():
        subject, rest = syntax.split(line.text, pattern)
        if rest is None:
            continue
        if len(names := syntax.names(subject)) != 1:
            raise Error(f"`{verb}` follows {len(names)} names", "Write one statement for each.")
        if verb == "causes":
            _read_effect(builder, names[0], rest, line)
            return
        line.fields("STATEMENT")
        getattr(builder, verb)(names[0], *([rest] if verb == "requires" else _conditional(rest)))
        return
    formula, actions = syntax.proposition(line.fields("STATEMENT")[0])
    if not actions:
        raise Error(f"cannot read {line.text[:80]!r}", _STATEMENTS)
    builder.after(formula, actions)


def _read_effect(builder: ActionTheoryBuilder, action: str, text: str, line: Statement) -> None:
    text, probability = _chance(text)
    effect, condition = _conditional(text)
    overall = 1.0 if probability is None else probability
    if effect.lower().removesuffix(":").split() != ["one", "of"]:
        line.fields("STATEMENT")
        builder.causes(action, effect, condition, overall)
        return
    outcomes = []
    for each in line.block:
        with located(each.where):
            outcomes.append(_chance(each.fields("EFFECT")[0]))
    shares: dict[str, float] = {}
    for formula, share in outcomes:
        if (share is None) != (outcomes[0][1] is None):
            raise Error("only some outcomes have a probability", "Give each one, or none for equal shares.")
        shares[formula] = shares.get(formula, 0) + (1 / len(outcomes) if share is None else share)
    builder.causes(action, shares, condition.removesuffix(":"), overall)


def _conditional(text: str) -> tuple[str, str]:
    head, condition = syntax.split(text, "if")
    if condition == "":
        raise Error("no condition follows `if`", "Add one, or remove the word.")
    return head, condition or ""


def _chance(text: str) -> tuple[str, float | None]:
    """The text without its `with probability P`, which may come before or after its condition; and P."""
    head, rest = syntax.split(text, r"with\s+probability")
    if rest is None:
        return head, None
    if not (found := _CHANCE.fullmatch(rest)):
        raise Error(f"{rest[:80]!r} is not a probability", "Write it like 0.25.")
    return head + (found[3] or ""), number(found[1]) / (100 if found[2] else 1)


def write(thing: object) -> Iterator[str]:
    if not isinstance(thing, ActionTheory):
        raise Error(f"a {type(thing).__name__} cannot be saved as .cprm", "Save the theory, or this as .csv.")
    _, fluents, actions, laws, ramification = thing.description
    for name, values, priors, _ in fluents:
        yield f"fluent {spelled(name)}" + f": {listed(values)}" * (values != BOOLEAN.values)
        for row, condition, _ in priors:
            shares = ", ".join(
                f"{spelled(value)} {share!r}" for value, share in zip(values, row, strict=True)
            )
            yield f"  prior {repr(row[1]) if values == BOOLEAN.values else shares}{proviso(condition)}"
    yield f"action {listed(actions)}"
    if ramification != RAMIFICATIONS[0]:
        yield f"ramification {ramification}"
    yield ""
    for law in laws:
        yield str(law)
        if isinstance(law, Effect) and len(law.outcomes) > 1:
            yield from (f"  {formula} with probability {share!r}" for formula, share in law.outcomes)
