"""`schema` blocks, and the `link` blocks that join schemas."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from cprm.errors import Error, located, unknown
from cprm.formats.cprm import nets
from cprm.formats.cprm.knowledge.fields import check_new, expression, listed, lookup, pattern
from cprm.formats.cprm.knowledge.maps import is_bundled, read_evidence
from cprm.formats.cprm.outline import Statement, items
from cprm.language.words import spelled
from cprm.logic.expressions import Name, names, parse, substitute
from cprm.reading.knowledge import BASE, FRAME, SENSE, THEME, Knowledge, Pattern, Trigger
from cprm.reading.schemas import Link, Map, Schema
from cprm.relational.tables import numbered
from cprm.xschema.net import Net

_HEADS = {"verbs": 0, "causatives": 0, "nouns": -1, "exertions": -1, "adjectives": -1}
"""Where each list's patterns have their head."""
_FLAGS = ("absolute", "background", "decisive", "scalar")


class Schemas:
    """Reads schemas in order. `finish` reads what needed the other schemas, or the stages."""

    def __init__(self, knowledge: Knowledge, subnets: Mapping[str, Net]) -> None:
        self._knowledge = knowledge
        self._subnets = subnets
        self._templates: dict[str, list[Statement]] = {}
        self._linked: list[tuple[Schema, str, str, Statement]] = []
        self._evidence: list[tuple[Schema, list[Statement]]] = []
        self._unchecked: list[Schema] = []
        self._readers: dict[str, Callable[[Schema, Statement], None]] = {
            **dict.fromkeys(_HEADS, self._words),
            **dict.fromkeys(_FLAGS, self._flag),
            "domain": self._domain,
            "role": self._role,
            "requires": self._requires,
            "bind": self._bind,
            "wielded": self._wielded,
        }

    def read_link(self, statement: Statement) -> None:
        (name,) = statement.fields("link NAME", block=True)
        check_new("link", name.lower(), self._templates)
        self._templates[name.lower()] = statement.block
        self._readers[name.lower()] = self._link

    def read_schema(self, statement: Statement) -> None:
        """Declare a schema or, without `extends`, add words and parts of a net to one that exists."""
        name, parent_name = statement.fields("schema NAME [extends NAME]", block=True)
        adds = not parent_name and name in self._knowledge.schemas
        schema = self._knowledge.schemas[name] if adds else self._declare(name, parent_name, statement)
        structure, rest = [], []
        for line in statement.block:
            if (keyword := line.keyword) in nets.KEYWORDS:
                structure.append(line)
            elif adds and keyword not in _HEADS:
                raise unknown("statement", keyword, [*_HEADS, *nets.KEYWORDS], line.where)
            elif keyword in self._readers:
                with located(line.where):
                    self._readers[keyword](schema, line)
            else:
                rest.append(line)
        if structure:
            base = schema.build
            schema.build = lambda: nets.read_net(name, structure, base(), self._subnets)
        if rest:
            self._evidence.append((schema, rest))
        if not is_bundled(statement.where):
            self._unchecked.append(schema)

    def finish(self) -> None:
        for schema in self._unchecked:
            with located(schema.where):
                schema.net = schema.build()
                for parameter in schema.binds:
                    lookup("parameter", parameter, dict(schema.net.parameters))
        for schema, other, strength, line in self._linked:
            with located(line.where):
                lookup("schema", other, self._knowledge.schemas)
                expression(strength, schema.net)
        known = [*nets.KEYWORDS, *self._readers, "tells", *self._knowledge.stages]
        for schema, lines in self._evidence:
            for line in (each for each in lines if each.keyword not in known):
                raise unknown("statement", line.keyword or line.text[:40], known, line.where)
            read_evidence(self._knowledge, schema, Map(schema.name, literal=True), lines)

    def _declare(self, name: str, parent_name: str, statement: Statement) -> Schema:
        schemas, where = self._knowledge.schemas, statement.where
        check_new("schema", name, schemas)
        if name == BASE:
            schemas[name] = Schema(name, None, partial(Net, name), where)
        else:
            parent = lookup("schema", parent_name or BASE, schemas)
            schemas[name] = replace(
                parent, name=name, parent=parent, build=lambda: parent.net, where=where, own_maps=[]
            )
        return schemas[name]

    def _words(self, schema: Schema, line: Statement) -> None:
        category, triggers = line.keyword, self._knowledge.triggers
        for item in listed(line):
            if item.startswith((FRAME, SENSE)):
                known = is_bundled(line.where) or self._knowledge.dictionary.has(item)
                if category not in ("verbs", "causatives") or not known:
                    raise Error(
                        f"no verb has the {item}", "Name it like frame:Cause_harm or sense:damage.v.01."
                    )
                found = Pattern((item,), 0)
            else:
                found = pattern(item, _HEADS[category])
            # A later entry comes first, so that a user's file can claim a word.
            triggers.setdefault(found.words[found.head], []).insert(0, Trigger(found, category, schema))

    def _flag(self, schema: Schema, line: Statement) -> None:
        line.fields(line.keyword)
        schema.flags |= {line.keyword}

    def _domain(self, schema: Schema, line: Statement) -> None:
        (schema.domain,) = line.fields("domain NAME")

    def _role(self, schema: Schema, line: Statement) -> None:
        role, prepositions = line.fields("role NAME: PREPOSITIONS")
        schema.roles = schema.roles | dict.fromkeys(map(spelled, items(prepositions)), role)

    def _requires(self, schema: Schema, line: Statement) -> None:
        schema.requires = tuple(lookup("kind", name, self._knowledge.kinds).name for name in listed(line))

    def _wielded(self, schema: Schema, line: Statement) -> None:
        schema.wielded_by |= set(map(spelled, listed(line, "wielded by")))

    def _bind(self, schema: Schema, line: Statement) -> None:
        parameter, text = line.fields("bind NAME: EXPRESSION")
        class_of, prefix = self._knowledge.class_of, f"{THEME}."
        domains = {prefix + name: owner.attributes[name].values for name, owner in class_of.items()}
        value = substitute(numbered(parse(text), domains), lambda name: Name(name.removeprefix(prefix)))
        owners = {class_of[name] for name in names(value)}
        if len(owners) != 1:
            raise Error(
                "a parameter is bound to attributes of one class", "Write it like `theme.growth == low`."
            )
        schema.binds = schema.binds | {parameter: (owners.pop(), value)}

    def _link(self, schema: Schema, line: Statement) -> None:
        _, other, strength = line.fields("NAME NAME [: STRENGTH]")
        if not is_bundled(line.where):
            self._linked.append((schema, other, strength or "1", line))
        words = {"other": other, "strength": f"({strength or 1})"}

        def filled(template: Statement) -> Statement:
            text = re.sub(r"\b(other|strength)\b", lambda found: words[found.group()], template.text)
            return Statement(text, [filled(each) for each in template.block], line.where)

        def join(net: Net) -> Net:
            whole = net.include(self._knowledge.schemas[other].net, other)
            return nets.read_net(net.name, map(filled, self._templates[line.keyword]), whole, self._subnets)

        schema.links = schema.links | {other: Link(line.keyword, other, join)}
