"""`realm` and `source` blocks: the general maps, and the nouns that tell when they apply."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from cprm.errors import Error, unknown
from cprm.formats.cprm.knowledge.fields import check_new, listed, lookup
from cprm.formats.cprm.knowledge.maps import is_bundled
from cprm.formats.cprm.outline import Statement, dispatch, items
from cprm.language.words import spelled
from cprm.reading.knowledge import Knowledge
from cprm.reading.sources import AGENTS, CLASS, OBJECTS, PREFIXES, REALM, SENSE, SUBJECTS, Realm, Source

_NOUNS = """act animal artifact attribute body cognition communication event feeling food group location
    motive object person phenomenon plant possession process quantity relation shape state substance
    time"""
_VERBS = """body change cognition communication competition consumption contact creation emotion motion
    perception possession social stative weather"""
_CLASSES = {
    f"{CLASS}{part}.{name}" for part, names in (("noun", _NOUNS), ("verb", _VERBS)) for name in names.split()
}


def read_realm(knowledge: Knowledge, statement: Statement) -> None:
    """Declare a realm, or add nouns to one that exists."""
    (name,) = statement.fields("realm NAME", block=True)
    realm = knowledge.sources.realms.setdefault(name, Realm(name))

    def called(line: Statement) -> None:
        (realm.called,) = line.fields("called NAME")

    def nouns(line: Statement) -> None:
        knowledge.sources.by_noun |= dict.fromkeys(_entries(knowledge, line), realm)

    def transparent(line: Statement) -> None:
        line.fields("transparent")
        realm.transparent = True

    dispatch(statement.block, {"called": called, "nouns": nouns, "transparent": transparent})


def read_source(knowledge: Knowledge, statement: Statement) -> None:
    """Declare a source or, without `extends`, add to one that exists."""
    name, parent = statement.fields("source NAME [extends NAME]", block=True)
    sources = knowledge.sources
    if parent:
        check_new("source", name, sources.declared)
        sources.declared[name] = replace(lookup("source", parent, sources.declared), name=name)
    source = sources.declared.setdefault(name, Source(name))

    def means(line: Statement) -> None:
        (source.means,) = line.fields("means NAME")

    def verbs(line: Statement) -> None:
        sources.by_verb |= dict.fromkeys(_entries(knowledge, line), source)

    def fallback(line: Statement) -> None:
        line.fields("fallback")
        source.fallback = True

    def allow(places: Iterable[str], realms: list[str]) -> None:
        found = frozenset(lookup("realm", each, sources.realms) for each in realms)
        source.allowed = source.allowed | dict.fromkeys(places, found)

    def grounds(line: Statement) -> None:
        prepositions, realms = map(items, line.fields("grounds PREPOSITIONS: REALMS"))
        allow(map(spelled, prepositions), realms)

    roles = dict.fromkeys((SUBJECTS, AGENTS, OBJECTS), lambda line: allow([line.keyword], listed(line)))
    dispatch(
        statement.block, {"means": means, "verbs": verbs, "fallback": fallback, "grounds": grounds, **roles}
    )


def _entries(knowledge: Knowledge, line: Statement) -> Iterator[str]:
    checked = not is_bundled(line.where)
    for item in listed(line):
        if checked and item.startswith(SENSE) and not knowledge.dictionary.has(item):
            raise Error(f"no word has the {item}", "Name it like sense:damage.v.01.")
        if item.startswith(CLASS) and item not in _CLASSES:
            raise unknown("class", item, sorted(_CLASSES))
        if item.startswith(REALM):
            lookup("realm", item.removeprefix(REALM), knowledge.sources.realms)
        yield item if item.startswith(PREFIXES) else spelled(item)


READERS: dict[str, Callable[[Knowledge, Statement], None]] = {"realm": read_realm, "source": read_source}
