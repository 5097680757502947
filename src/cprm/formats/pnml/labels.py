"""What is written on the nodes and arcs of a place/transition net, with what ProM, WoPeD and cprm add."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from cprm.errors import Error
from cprm.formats.cprm.outline import number
from cprm.formats.pnml.drawing import Drawing, required, unsupported
from cprm.formats.xml_tree import Element
from cprm.logic.expressions import parse
from cprm.xschema import notation
from cprm.xschema.checking import check_delay, whole
from cprm.xschema.parts import Arc, Delay, Parameter, Place, Transition

_UNIT_RATE = Delay("exponential", (1.0,))
_STOCHASTIC = "toolspecific[@tool='StochasticPetriNet']"
_INVISIBLE = "toolspecific[@activity='$invisible$']"
_OWN = "toolspecific[@tool='cprm']"
_KNOWN_TOOLS = {"cprm", "nupn", "ProM", "StochasticPetriNet", "WoPeD"}


class Options(NamedTuple):
    titles: dict[str, str]
    drop_guards: bool
    timed: bool


def text(label: Element | None) -> str:
    """The content of a label, which the standard keeps in <text> and PIPE in <value>."""
    if label is None:
        return ""
    return (label.findtext("text") or label.findtext("value") or label.text or "").strip()


def count(label: Element | None, default: float, what: str) -> float:
    return float(whole(number(text(label)), what)) if text(label) else default


class Labels:
    """`ON` lists what a dialect understands on each element; anything else is refused."""

    ON: ClassVar[dict[str, set[str]]] = {
        "net": {"finalmarkings", "variables"},
        "place": {"initialMarking", "finalMarking", "capacity"},
        "transition": {"readVariable", "writeVariable"},
        "arc": {"inscription", "arctype", "type"},
    }

    def __init__(self, net: Element, drawing: Drawing, options: Options) -> None:
        self._net = net
        self._drawing = drawing
        self._options = options
        if later := {each.get("version", "1") for each in net.iterfind(f".//{_OWN}")} - {"1"}:
            raise Error(f"what the file keeps for cprm is of version {max(later)}", "Upgrade cprm.")
        for each in net.iterfind(f"{_OWN}/parameter"):
            drawing.parameters.append(Parameter(required(each, "name"), parse(text(each))))
        tools = {each.get("tool", "") for each in net.iter("toolspecific") if not each.get("rateDefinition")}
        for tool in sorted(tools - _KNOWN_TOOLS):
            drawing.notes.append(f"What the file keeps for the tool {tool!r} alone is not read.")
        woped = ".//toolspecific[@tool='WoPeD']"
        if {text(each) for each in net.iterfind(f"{woped}/time")} - {"0"} or (
            {text(each) for each in net.iterfind(f"{woped}/probability")} - {"0.0", "1.0"}
        ):
            drawing.notes.append("WoPeD's service times and branch probabilities are not read.")

    def place(self, element: Element, name: str) -> Place:
        tokens = count(element.find("initialMarking"), 0.0, f"the tokens of {name}")
        capacity = count(element.find("capacity"), 0.0, f"the capacity of {name}")
        own = {each.tag: parse(text(each)) for each in element.iterfind(f"{_OWN}/*")}
        return Place(name, own.get("tokens", tokens), own.get("capacity", capacity or None))

    def arcs(self, element: Element, place: Place, kind: str) -> Iterable[Arc]:
        if own := text(element.find(f"{_OWN}/weight")):
            return [Arc(place.name, parse(own))]
        return [Arc(place.name, count(element.find("inscription"), 1.0, "the weight of an arc"))]

    def transition(self, element: Element, name: str) -> Transition:
        if element.get("guard", "").strip().lower() not in ("", "true"):
            if not self._options.drop_guards:
                remedy = "Pass drop_guards=True, or --drop-guards, to read the net without its data."
                raise unsupported(f"the data guard of {name}", remedy)
            self._drawing.notes.append(
                "The data guards are dropped, so the net may do more than the file allows."
            )
        if (own := element.find(_OWN)) is not None:
            return _own_transition(name, {each.tag: text(each) for each in own})
        properties = {each.get("key", ""): text(each) for each in element.iterfind(f"{_STOCHASTIC}/*")}
        flags = {element.get("invisible", "").lower(), properties.get("invisible", "").lower()}
        silent = "true" in flags or element.find(_INVISIBLE) is not None
        if element.find(_STOCHASTIC) is not None:
            if self._options.timed:
                return self._stochastic(name, properties)._replace(silent=silent)
            self._drawing.notes.append(
                "The file's delays and priorities are read only with timed=True, or --timed."
            )
        self._drawing.notes.append("Transitions with no timing have the rate 1.")
        return Transition(name, delay=_UNIT_RATE, silent=silent)

    def finish(self, transitions: list[Transition]) -> Iterable[Transition]:
        """The transitions, now that they have their arcs."""
        return transitions

    def _stochastic(self, name: str, properties: dict[str, str]) -> Transition:
        kind = properties.get("distributionType", "").upper()
        given = [number(each) for each in properties.get("distributionParameters", "").split(";") if each]
        match kind, given:
            case "IMMEDIATE", _:
                delay = None
            case "EXPONENTIAL", [rate]:
                delay = Delay("exponential", (rate,))
            case "DETERMINISTIC", [time]:
                delay = Delay("fixed", (time,))
            case "UNIFORM", [low, high] if self._net.find(_STOCHASTIC) is not None:
                delay = Delay("uniform", (low, high))
            case "UNIFORM", [low, width]:
                self._drawing.notes.append(
                    "Uniform delays are read as PM4Py writes them: a start and a width."
                )
                delay = Delay("uniform", (low, low + width))
            case _:
                raise unsupported(
                    f"the {kind or 'unnamed'} delay of {name}", "Read the net without its timing."
                )
        if delay:
            check_delay(name, delay)
            self._drawing.notes.append(
                "Timed transitions race, whatever their weights, and forget when disabled."
            )
        priority = int(number(properties.get("priority") or "0"))
        return Transition(
            name, delay=delay, weight=number(properties.get("weight") or "1"), priority=priority
        )


def _own_transition(name: str, fields: dict[str, str]) -> Transition:
    if extra := fields.keys() - {"guard", "weight", "servers", "delay", "priority", "resumes", "silent"}:
        raise Error(f"cannot read <{min(extra)}> on {name}", "Upgrade cprm.")
    return Transition(
        name,
        guard=parse(fields.get("guard", "1")),
        delay=notation.read_delay(fields["delay"]) if "delay" in fields else None,
        weight=parse(fields.get("weight", "1")),
        priority=int(number(fields.get("priority", "0"))),
        servers=notation.read_servers(fields.get("servers", "1")),
        resumes="resumes" in fields,
        silent="silent" in fields,
    )
