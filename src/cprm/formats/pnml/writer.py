"""A net as a PNML place/transition net. What the standard has no place for goes in <toolspecific>."""

import re
from collections.abc import Mapping

from lxml import etree

from cprm.errors import Error
from cprm.formats.xml_tree import Element
from cprm.logic import expressions
from cprm.logic.expressions import Expression, fold
from cprm.xschema import notation
from cprm.xschema.flat import flatten
from cprm.xschema.net import Net
from cprm.xschema.parts import Transition

_GRAMMAR = "http://www.pnml.org/version-2009/grammar"
_ID = re.compile(r"[A-Za-z][\w.]*", re.ASCII)
_ARC_TYPES = {"inputs": "", "outputs": "", "needs": "read", "unless": "inhibitor"}


def write(thing: object) -> str:
    """Typed tokens are unfolded and subnets copied in, so that any editor can open the file."""
    if not isinstance(thing, Net):
        raise Error(f"a {type(thing).__name__} cannot be saved as PNML", "Save a net.")
    try:
        root = _document(flatten(thing))
    except ValueError:
        raise Error(
            "a name holds a character that XML does not allow", "Rename it, or save as .cprm."
        ) from None
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def _document(net: Net) -> Element:
    values = net.values()
    root = etree.Element("pnml", xmlns=f"{_GRAMMAR}/pnml")
    element = etree.SubElement(root, "net", id="_net", type=f"{_GRAMMAR}/ptnet")
    _label(element, "name", net.name)
    if net.parameters:
        own = _own(element, {})
        for name, default in net.parameters:
            etree.SubElement(own, "parameter", name=name).text = expressions.write(default)
    page = etree.SubElement(element, "page", id="_page")
    ids: dict[str, str] = {}
    for place in net.places:
        node = _node(page, "place", place.name, clashes=False)
        ids[place.name] = node.attrib["id"]  # type: ignore[assignment]
        fields = _amount(node, "initialMarking", "tokens", place.tokens, values) if place.tokens != 0 else {}
        if place.capacity is not None:
            fields["capacity"] = expressions.write(place.capacity)
        if fields:
            _own(node, fields)
    nodes = [_node(page, "transition", each.name, clashes=each.name in ids) for each in net.transitions]
    for transition, node in zip(net.transitions, nodes, strict=True):
        _own(node, notation.write_options(transition))
        if transition.silent:
            etree.SubElement(node, "toolspecific", tool="ProM", version="6.4", activity="$invisible$")
        _write_arcs(page, transition, str(node.attrib["id"]), ids, values)
    for number, arc in enumerate(page.iterchildren("arc")):
        arc.set("id", f"_a{number}")
    return root


def _write_arcs(
    page: Element, transition: Transition, key: str, ids: Mapping[str, str], values: Mapping[str, float]
) -> None:
    for kind, style in _ARC_TYPES.items():
        for place, weight, _ in getattr(transition, kind):
            source, target = (key, ids[place]) if kind == "outputs" else (ids[place], key)
            arc = etree.SubElement(page, "arc", id="", source=source, target=target)
            if weight != 1 and (fields := _amount(arc, "inscription", "weight", weight, values)):
                _own(arc, fields)
            if style:
                _label(arc, "arctype", style)


def _node(page: Element, tag: str, name: str, *, clashes: bool) -> Element:
    """Ids that we make up start with _, and those taken from names never do."""
    usable = _ID.fullmatch(name) and not clashes
    node = etree.SubElement(page, tag, id=name if usable else f"_{tag[0]}{name.encode().hex()}")
    _label(node, "name", name)
    return node


def _amount(
    node: Element, label: str, field: str, amount: Expression, values: Mapping[str, float]
) -> dict[str, str]:
    """Write an amount's present value for other tools, and return its expression if it is one."""
    if not isinstance(value := fold(amount, values), tuple):
        _label(node, label, expressions.write(value))
    return {field: expressions.write(amount)} if isinstance(amount, tuple) else {}


def _label(parent: Element, tag: str, content: str) -> None:
    etree.SubElement(etree.SubElement(parent, tag), "text").text = content


def _own(parent: Element, fields: Mapping[str, str]) -> Element:
    own = etree.SubElement(parent, "toolspecific", tool="cprm", version="1")
    for tag, content in fields.items():
        etree.SubElement(own, tag).text = content
    return own
