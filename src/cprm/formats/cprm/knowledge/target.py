"""The target domain: `class` blocks with their wording, and `background`."""

from cprm.errors import Error, located, unknown
from cprm.formats.cprm import classes, rows
from cprm.formats.cprm.knowledge.fields import check_new, lookup, phrase
from cprm.formats.cprm.outline import Statement, items
from cprm.language.words import spelled
from cprm.reading.knowledge import LEVEL, Knowledge


def read_class(knowledge: Knowledge, statement: Statement) -> None:
    def says(attribute: str, values: tuple[str, ...], line: Statement) -> None:
        value, text = line.fields("says NAME: NAME")
        if value not in values:
            raise unknown("value", value, values)
        knowledge.phrases[attribute, value] = phrase(text)

    declared = classes.read_class(statement, {"says": says})
    check_new("class", declared.name, knowledge.classes)
    knowledge.classes[declared.name] = declared
    for attribute in declared.attributes:
        if attribute == LEVEL or attribute in knowledge.class_of:
            raise Error(
                f"the attribute name {attribute!r} is taken", "Rename it: all classes share one actor."
            )
        knowledge.class_of[attribute] = declared


def read_background(knowledge: Knowledge, statement: Statement) -> None:
    (actors,) = statement.fields("background ACTORS", block=True)
    for line in statement.block:
        with located(line.where):
            attribute, text = line.fields("NAME: LIKELIHOODS")
            fact = (attribute, rows.likelihoods(text, values_of(knowledge, attribute)))
        for actor in map(spelled, items(actors)):
            usual = spelled(knowledge.names[actor][0]) if actor in knowledge.names else actor
            knowledge.background.setdefault(usual, []).append(fact)


def measured(knowledge: Knowledge, statement: Statement) -> str:
    """The attribute that a `measures` line names."""
    (attribute,) = statement.fields("measures NAME")
    if not {"low", "high"} <= set(values_of(knowledge, attribute)):
        raise Error(f"{attribute} is not a level", "Give it the values low and high.")
    return attribute


def values_of(knowledge: Knowledge, attribute: str) -> tuple[str, ...]:
    return lookup("attribute", attribute, knowledge.class_of).attributes[attribute].values
