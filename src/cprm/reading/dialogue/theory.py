"""A service's goal as a Markov logic theory with its evidence. `query` answers as the tracker does."""

import json
from collections.abc import Iterator, Mapping

from cprm.markov_logic import Database, MarkovLogic, MarkovLogicBuilder
from cprm.markov_logic.database import Fact
from cprm.reading.dialogue.choices import Choice, Choices, clashes
from cprm.reading.dialogue.schema import OTHER, Service

_PREDICATES = (
    *("Goal(intent)", "Wants(slot, value)", "Known(intent, slot)", "Ready(intent)"),
    *("Takes(choice, mention!)", "Heard(mention)", "*Cue(mention, cue)", "*Clash(mention, mention, cue)"),
    *(
        "*Names(mention, intent)",
        "*Gives(mention, value)",
        "*Fills(choice, intent, slot)",
        "*Valued(mention)",
    ),
)
_DEFINITIONS = (
    "Takes(b,m) => Heard(m)",
    "Goal(i) <=> EXIST m Names(m,i) ^ Takes(Intent,m)",
    "Known(i,s) <=> EXIST b Fills(b,i,s) ^ (EXIST m Valued(m) ^ Takes(b,m))",
    "Wants(s,v) <=> EXIST b (EXIST i Fills(b,i,s) ^ Goal(i)) ^ (EXIST m Gives(m,v) ^ Takes(b,m))",
)


def theory_of(service: Service, weights: Mapping[str, float]) -> MarkovLogic:
    builder = MarkovLogicBuilder().predicate(*_PREDICATES)
    for definition in _DEFINITIONS:
        builder.hard(definition)
    for intent in service.intents.values():
        name = _quoted(intent.name)
        premises = [f"Goal({name})", *(f"Known({name},{_quoted(slot)})" for slot in intent.required)]
        builder.hard(f"Ready({name}) <=> {' ^ '.join(premises)}")
    for cue, weight in weights.items():
        clash = any(how in cue.split() for how in ("overrides", "repeats", "revises"))
        condition = f"Clash(m,later,{_quoted(cue)}) ^ Heard(later)" if clash else f"Cue(m,{_quoted(cue)})"
        builder.formula(f"Takes(b,m) ^ {condition}", weight)
    return builder.build()


def evidence_of(service: Service, choices: Choices) -> Database:
    blocks: dict[str, Choice] = {"Intent": choices.intent}
    facts = []
    for intent in service.intents.values():
        for slot in intent.slots:
            blocks[name := _quoted(f"{intent.name}.{slot}")] = choices.slot(intent, slot)
            facts.append(Fact("Fills", (name, _quoted(intent.name), _quoted(slot)), 1.0))
    names = {block: [f"M{b}_{at}" for at in range(len(blocks[block]))] for b, block in enumerate(blocks)}
    for block, choice in blocks.items():
        facts += _about(choice, names[block], intent=block == "Intent")
        facts += (Fact("Takes", (block, m), 0.0) for other in names if other != block for m in names[other])
    return Database(facts)


def _about(choice: Choice, names: list[str], *, intent: bool) -> Iterator[Fact]:
    for at, (name, candidate) in enumerate(zip(names, choice, strict=True)):
        yield Fact("Heard", (name,), float(candidate.mention.confidence))
        if (value := candidate.mention.value) not in (None, OTHER):
            yield Fact("Names" if intent else "Gives", (name, _quoted(value or "")), 1.0)
            yield Fact("Valued", (name,), 1.0)
        yield from (Fact("Cue", (name, _quoted(cue)), 1.0) for cue in candidate.cues)
        for later, cues in clashes(choice, at):
            yield from (Fact("Clash", (name, names[later], _quoted(cue)), 1.0) for cue in cues)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
