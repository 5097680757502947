"""The dialect of PIPE, which Storm writes too: rates, capacities, and tokens in named colours."""

import re
from collections.abc import Iterable
from math import inf
from typing import ClassVar

from cprm.errors import Error, unknown
from cprm.formats.cprm.outline import number
from cprm.formats.pnml.drawing import Drawing, required, unsupported
from cprm.formats.pnml.labels import Labels, Options, text
from cprm.formats.xml_tree import Element
from cprm.logic.expressions import Expression, Name, join, parse, quote
from cprm.xschema import flat, notation
from cprm.xschema.checking import whole
from cprm.xschema.parts import Arc, Colour, Delay, Parameter, Place, Transition, totals

_COLOUR = "Token"
_REFERENCE = re.compile(r"(#|\bcap)\(\s*([^(),]+?)\s*(?:,\s*([^(),]+?)\s*)?\)")


class PipeLabels(Labels):
    """A net is given a colour only if it has tokens of more than one."""

    ON: ClassVar[dict[str, set[str]]] = {
        "net": {"token", "tokenclass", "labels", "note", "definition", "stategroup"},
        "place": {"initialMarking", "capacity", "tagged"},
        "transition": {"orientation", "rate", "timed", "infiniteServer", "priority", "parameter"},
        "arc": {"inscription", "arcpath", "type", "tagged"},
    }

    def __init__(self, net: Element, drawing: Drawing, options: Options) -> None:
        super().__init__(net, drawing, options)
        used = (kind for each in net.iter("initialMarking", "inscription") for kind in _amounts(text(each)))
        self._kinds = tuple(dict.fromkeys(used))
        self._typed = len(self._kinds) > 1
        self._capacities = {each.get("id", ""): self._capacity(each) for each in net.iter("place")}
        self._bounds = {options.titles.get(key): each for key, each in self._capacities.items()}
        self._labelled = {text(each.find("name")): each.get("id", "") for each in net.iter("place")}
        if self._typed:
            drawing.colours.append(Colour(_COLOUR, self._kinds))
        self._definitions: dict[str | None, str] = {}
        for each in net.iter("definition"):
            name = each.get("name") or required(each, "id")
            self._definitions |= {each.get("id"): name, name: name}
            drawing.parameters.append(Parameter(name, self._expression(required(each, "expression"))))

    def place(self, element: Element, name: str) -> Place:
        if _flag(element, "tagged"):
            raise unsupported(f"the tagged token in {name}")
        contents = self._tokens(name, text(element.find("initialMarking")))
        if self._typed:
            return Place(name, colours=(_COLOUR,), contents=contents)
        return Place(name, contents[0].weight if contents else 0.0, self._capacity(element) or None)

    def transition(self, element: Element, name: str) -> Transition:
        rate = self._rate(element)
        if not _flag(element, "timed"):
            return Transition(name, weight=rate, priority=int(number(text(element.find("priority")) or "1")))
        servers = inf if _flag(element, "infiniteServer") else 1.0
        return Transition(name, delay=Delay("exponential", (rate,)), servers=servers)

    def arcs(self, element: Element, place: Place, kind: str) -> Iterable[Arc]:
        if _flag(element, "tagged"):
            raise unsupported("a tagged arc")
        written = text(element.find("inscription"))
        arcs = self._tokens(place.name, written)
        if arcs or (written and kind != "unless"):
            return arcs
        if not self._typed:
            return [Arc(place.name)]
        return [
            Arc(place.name, 1.0, (Name(f"{_COLOUR}.{each}"),)) for each in self._kinds if kind == "unless"
        ]

    def finish(self, transitions: list[Transition]) -> Iterable[Transition]:
        return map(self._within_capacities, transitions) if self._typed else transitions

    def _rate(self, transition: Element) -> Expression:
        """Beside the name of a rate parameter, <rate> is only a copy of its value."""
        link = transition.find("toolspecific[@rateDefinition]")
        if link is not None and (key := link.get("rateDefinition")) in self._definitions:
            return Name(self._definitions[key])
        return self._expression(text(transition.find("parameter")) or text(transition.find("rate")) or "1")

    def _within_capacities(self, transition: Transition) -> Transition:
        """PIPE's capacity counts the tokens of all colours together."""
        guards, taken = [], totals(transition.inputs)
        for name, given in totals(transition.outputs).items():
            if capacity := self._bounds[name]:
                guards.append(flat.within(name, taken.get(name, 0.0), given, capacity))
        return transition._replace(guard=join("and", guards, 1.0))

    def _capacity(self, place: Element) -> float:
        written = text(place.find("capacity")).rpartition(",")[2] or "0"
        return float(whole(number(written), f"the capacity of {place.get('id')}"))

    def _tokens(self, place: str, written: str) -> tuple[Arc, ...]:
        return tuple(
            Arc(place, self._expression(amount), (Name(f"{_COLOUR}.{kind}"),) if self._typed else ())
            for kind, amount in _amounts(written).items()
        )

    def _expression(self, written: str) -> Expression:
        def replace(found: re.Match[str]) -> str:
            function, key, kind = found.groups()
            key = key if key in self._capacities else self._labelled.get(key, key)
            if key not in self._capacities:
                raise unknown("place", key, self._capacities)
            if function == "cap":
                return str(self._capacities[key])
            if kind and self._typed:
                raise unsupported(f"the count of one colour, {found[0]},")
            return "0" if kind and kind not in self._kinds else quote(self._options.titles[key])

        return parse(_REFERENCE.sub(replace, written))


def _amounts(written: str) -> dict[str, str]:
    """The amounts other than 0 in `Default,1,Red,2`, or in a bare number. PIPE writes an inner comma as @."""
    parts = [part.replace("@", ",") for part in notation.split(written, ",")] if written else []
    parts = ["Default", *parts] if len(parts) == 1 else parts
    if len(parts) % 2:
        raise Error(f"cannot read the tokens {written[:80]!r}", "Write them like `Default,1,Red,2`.")
    return {kind: amount for kind, amount in zip(parts[::2], parts[1::2], strict=True) if amount != "0"}


def _flag(element: Element, tag: str) -> bool:
    written = text(element.find(tag)).lower()
    if written not in ("", "true", "false"):
        raise unknown(f"value of <{tag}>", written, ["true", "false"])
    return written == "true"
