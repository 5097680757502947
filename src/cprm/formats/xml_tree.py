"""The one XML reader. It fetches nothing, and no entity reaches a file."""

import re

from lxml import etree

from cprm.errors import Error, Location
from cprm.formats.files import PathLike, read_bytes

Element = etree._Element

_HALF_COMMENT = re.compile(rb"<!- [^<>\n]*->")
"""Some versions of pyAgrum write comments with one dash, which is not XML."""


def tag(element: Element) -> str:
    """Its name in lower case, without a namespace."""
    return element.tag.rpartition("}")[2].lower()


def parse(path: PathLike) -> Element:
    """The root element of a file, without comments. Each element knows its `sourceline`."""
    where = Location(str(path))
    root = root_of(_HALF_COMMENT.sub(b"", read_bytes(path)), where)
    # An entity left unexpanded would silently cut the text that it stands in.
    declarations = root.getroottree().docinfo.internalDTD
    declared = declarations is not None and declarations.entities()  # type: ignore[attr-defined]
    if declared or next(root.iter(etree.Entity), None) is not None:
        raise Error("XML entities are never expanded", "Write their text in place.", where)
    return root


def root_of(content: bytes, where: Location, *, entities: bool = False) -> Element:
    """With `entities`, those that the content itself spells out are expanded, within libxml2's bounds."""
    parser = etree.XMLParser(
        resolve_entities="internal" if entities else False,  # type: ignore[arg-type]
        no_network=True,
        load_dtd=False,
        huge_tree=not entities,  # One table can be more than the 10 MB of text that libxml2 allows.
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        remedy = "Mend it there, or save the file again."
        remedy += " An entity may stand only for a short text that is in the file itself." * entities
        cause = "the XML cannot be read" if entities else "the XML is not well formed"
        raise Error(f"{cause} ({error.msg})", remedy, where._replace(line=error.lineno or None)) from None
