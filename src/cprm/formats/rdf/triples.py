"""RDF/XML and Turtle to triples, in the order of the file. Nothing is fetched."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from logging import ERROR, getLogger
from pathlib import Path
from typing import Any, Self
from xml.sax.xmlreader import Locator

from lxml import etree, sax  # type: ignore[attr-defined]
from rdflib import OWL, RDF, Graph, URIRef
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler
from rdflib.term import Node

from cprm import limits
from cprm.errors import Error, Location
from cprm.formats import xml_tree
from cprm.formats.files import PathLike, beside, read_bytes, read_text
from cprm.limits import rdf as rdf_limits

_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<([?!]|[\w.-]+(:[\w.-]+)?\s)|\xff\xfe|\xfe\xff")
_FILE = re.compile(r"\w[\w.-]*\.(owl|rdfs?|ttl)", re.IGNORECASE)
_FAILURES = (ParserError, AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError)

# It logs a traceback for each literal that is not of its datatype, which OWL-S files are full of.
getLogger("rdflib.term").setLevel(ERROR)


@lru_cache(maxsize=1024)
def local(node: Node) -> str:
    """An IRI's last part."""
    return re.split(r"[#/]|(?<=^urn):(?:[^#/]*:)?", str(node).rstrip("#/"))[-1]


class Triples(Graph):
    """A file with those that it imports, if they lie beside it. `own` are the subjects of the first."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(bind_namespaces="none")
        self.about: dict[Node, dict[Node, dict[Node, None]]] = {}
        self.places: dict[Node, Location] = {}
        self.notes: list[str] = []
        self.at = Location(str(path))
        self._read(path)
        self.own = list(self.about)
        seen, read = set(), {Path(path).name}
        while imports := [each for each in self._imports() if each not in seen]:
            for each in imports:
                seen.add(each)
                if (name := local(each)) not in read and not self._read_beside(path, name):
                    self.notes.append(f"the import {each} is not beside the file, and is not read")
                read.add(name)

    def add(self, triple: tuple[Node, Node, Node]) -> Self:
        """rdflib's parsers call this. Its own store would lose the order, and takes longer to fill."""
        subject, predicate, target = triple
        if subject not in self.about:
            self.about[subject], self.places[subject] = {}, self.at
        self.about[subject].setdefault(predicate, {})[target] = None
        return self

    def all(self, subject: Node, predicate: Node) -> list[Node]:
        return list(self.about.get(subject, {}).get(predicate, ()))

    def named(self, subject: Node, *names: str) -> list[Node]:
        """By the last part of the predicate: each version of OWL-S has other name spaces."""
        found = self.about.get(subject, {}).items()
        return [each for predicate, targets in found if local(predicate) in names for each in targets]

    def members(self, head: Node) -> list[Node]:
        """Of an RDF list, or of one of OWL-S's own."""
        found, seen = [], set()
        while local(head) != "nil":
            firsts, rests = self.named(head, "first"), self.named(head, "rest") or [RDF.nil]
            if head in seen or len(firsts) != 1 or len(rests) != 1:
                remedy = "Give each cell one `first` and one `rest`, and end with `nil`."
                raise Error("a list is broken or circular", remedy, self.places.get(head))
            seen.add(head)
            found.append(firsts[0])
            head = rests[0]
        return found

    def _imports(self) -> Iterator[Node]:
        return (each for said in self.about.values() for each in said.get(OWL.imports, ()))

    def _read_beside(self, path: PathLike, name: str) -> bool:
        found = None
        with suppress(Error):  # An uploaded file has none beside it.
            found = beside(path, name) if _FILE.fullmatch(name) else None
        if found is None or not found.is_file():
            return False
        self._read(found)
        return True

    def _read(self, path: PathLike) -> None:
        content, self.at = read_bytes(path), Location(str(path))
        limits.check("bytes of RDF", len(content), rdf_limits.BYTES, "Split the file.", self.at)
        base = URIRef(Path(path).absolute().as_uri())
        try:
            with warnings.catch_warnings():
                # It would make a Boolean such as "yes" false. After an error it keeps the text.
                warnings.filterwarnings("error", "Parsing weird boolean")
                if _XML.match(content):
                    root = _root(content, self.at)
                    sax.saxify(root, _Handler(self, root, base))
                else:
                    self.parse(data=re.sub("\r\n?", "\n", read_text(path)), format="turtle", publicID=base)
        except BadSyntax as error:
            cause = f"the Turtle cannot be read ({error._why})"
            raise Error(
                cause, "Save it as Turtle or RDF/XML.", Location(str(path), error.lines + 1)
            ) from None
        # rdflib's parsers fail in many ways on text that is cut short or nested deep.
        except _FAILURES as error:
            reason = re.sub(r"^\S*:\d+:\d+: ", "", str(error))[:200]
            raise Error(f"the RDF cannot be read ({reason})", "Save the file again.", self.at) from None


def _root(content: bytes, where: Location) -> etree._Element:
    root = xml_tree.root_of(content, where, entities=True)  # OWL files abbreviate IRIs by them.
    if root.tag == f"{{{OWL}}}Ontology" and root.find(f"{{{OWL}}}Declaration") is not None:
        raise Error("this is OWL/XML, which is not RDF", "Save it as RDF/XML or Turtle.", where)
    return root


class _Handler(RDFXMLHandler, Locator):
    """Gives rdflib a tree that has been read safely, and tells the triples which line they are from."""

    def __init__(self, triples: Triples, root: etree._Element, base: str) -> None:
        super().__init__(triples)
        self._triples, self._elements, self._base = triples, root.iter(), base
        self._absolute: dict[tuple[object, str], URIRef] = {}
        self.setDocumentLocator(self)

    def absolutize(self, uri: str) -> URIRef:
        """Most IRIs come again and again, and joining one to its base is a third of all the work."""
        if (key := (self.current.base, uri)) not in self._absolute:
            self._absolute[key] = super().absolutize(uri)
        return self._absolute[key]

    def getPublicId(self) -> str:  # noqa: N802
        return self._base

    def getLineNumber(self) -> int:  # noqa: N802
        return self._triples.at.line or 0

    def getColumnNumber(self) -> int:  # noqa: N802
        return 0

    def startElementNS(self, *arguments: Any) -> None:  # noqa: N802
        self._triples.at = Location(self._triples.at.file, next(self._elements).sourceline)  # type: ignore[arg-type]
        super().startElementNS(*arguments)
