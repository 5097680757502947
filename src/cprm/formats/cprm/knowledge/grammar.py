"""What words and grammar do to the controller: `mark`, `phase`, `stage`, `aspect` and `modifier`."""

from collections.abc import Iterator

from cprm.errors import Error, unknown
from cprm.formats.cprm import rows
from cprm.formats.cprm.knowledge.fields import check_new, expression, listed, lookup, pattern
from cprm.formats.cprm.outline import Statement, dispatch, items, number
from cprm.language.clauses import GRAMMAR
from cprm.language.words import spelled
from cprm.logic.expressions import Apply, Expression
from cprm.reading.knowledge import BASE, Aspect, Knowledge
from cprm.reading.schemas import Stage
from cprm.reading.verbs import Trust


def read_mark(knowledge: Knowledge, statement: Statement) -> None:
    name, condition = statement.fields("mark NAME: CONDITION")
    knowledge.marks[name] = _on_controller(knowledge, condition)


def read_phase(knowledge: Knowledge, statement: Statement) -> None:
    name, condition = statement.fields("phase NAME: CONDITION")
    knowledge.phases[name] = _on_controller(knowledge, condition)


def read_happened(knowledge: Knowledge, statement: Statement) -> None:
    knowledge.happened = _on_controller(knowledge, *statement.fields("happened: CONDITION"))


def read_stage(knowledge: Knowledge, statement: Statement) -> None:
    name, option = statement.fields("stage NAME [, NAME]", block=True)
    check_new("stage", name, knowledge.stages)
    if option not in ("", "earlier"):
        raise unknown("option", option, ["earlier"])
    cases: list[tuple[Expression, Expression]] = []

    def case(line: Statement) -> None:
        usage = "when CONDITION: POWER" if line.keyword == "when" else "otherwise: POWER"
        *condition, power = (_on_controller(knowledge, part) for part in line.fields(usage))
        cases.append((condition[0] if condition else 1.0, power))

    dispatch(statement.block, {"when": case, "otherwise": case})
    strength: Expression = 0.0
    for condition, power in reversed(cases):
        strength = Apply("if", (condition, power, strength))
    knowledge.stages[name] = Stage(strength, bool(option))


def read_aspect(knowledge: Knowledge, statement: Statement) -> None:
    aspect = Aspect(statement.fields("aspect NAME", block=True)[0])
    marks = list(knowledge.marks)

    def words(line: Statement) -> None:
        for word in map(spelled, listed(line)):
            if line.keyword == "grammar" and word not in GRAMMAR:
                raise unknown("feature of grammar", word, GRAMMAR)
            knowledge.aspects[line.keyword, word] = aspect

    def patterns(line: Statement) -> None:
        for each in (pattern(item, -1 if line.keyword == "adverbs" else 0) for item in listed(line)):
            knowledge.operators.setdefault((line.keyword, each.words[each.head]), []).insert(
                0, (each, aspect)
            )

    def when(line: Statement) -> None:
        before, after = line.fields("when MARKS: MARKS")
        aspect.rows |= dict.fromkeys(
            rows.weights(before, marks, "mark"), rows.distribution(after, marks, "mark")
        )

    def otherwise(line: Statement) -> None:
        aspect.otherwise = rows.distribution(line.fields("otherwise: MARKS")[0], marks, "mark")

    def flag(line: Statement) -> None:
        line.fields(line.keyword)
        setattr(aspect, line.keyword, True)

    def trust(line: Statement) -> None:
        plain, denied = line.fields("trust SHARE [, if denied SHARE]")
        knowledge.verbs.trust[aspect.name] = Trust(share(plain), share(denied) if denied else None)

    readers = {
        "governs": patterns,
        "complements": patterns,
        "trust": trust,
        "adverbs": patterns,
        "when": when,
        "otherwise": otherwise,
        "decides": flag,
        "copular": flag,
    }
    lists = ("grammar", "modals", "prepositions", "reports", "judges")
    dispatch(statement.block, readers | dict.fromkeys(lists, words))


def read_modifier(knowledge: Knowledge, statement: Statement) -> None:
    parameter, value, words = statement.fields("modifier NAME = VALUE: WORDS")

    def declared() -> Iterator[str]:
        return (each.name for schema in knowledge.schemas.values() for each in schema.net.parameters)

    if parameter not in declared():  # Nets are built on first use, so stop at the first that has it.
        raise unknown("parameter", parameter, sorted(set(declared())))
    for word in map(spelled, items(words)):
        if " " in word:
            raise Error(f"{word!r} is more than one word", "List single adverbs and adjectives.")
        knowledge.modifiers.setdefault(word, {})[parameter] = number(value)


def share(text: str) -> float:
    if not 0 <= (found := number(text)) <= 1:
        raise Error(f"{text!r} is not a probability", "Give a number from 0 to 1.")
    return found


def _on_controller(knowledge: Knowledge, text: str) -> Expression:
    return expression(text, lookup("schema", BASE, knowledge.schemas).net)
