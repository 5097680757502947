"""Embodied Construction Grammar, in the files of ICSI's workbench.

A `.prefs` file names the files of a grammar and the packages to take from them. A `.grm` file is a grammar
with the `.ont`, `.tokens`, `.ecgmorph` and `.morph` files of the same name. An `.ont` file alone is an
ontology.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cprm.errors import Error, Location, unknown
from cprm.formats.ecg import tables
from cprm.formats.ecg.packages import Packages
from cprm.formats.files import PathLike, beside
from cprm.grammar.ecg import ConstructionGrammar
from cprm.grammar.ecg.definitions import Sources
from cprm.grammar.ecg.lattice import Lattice

Settings = dict[str, list[tuple[str, Location]]]

_BESIDE = {
    ".ont": "ONTOLOGY_PATHS",
    ".tokens": "TOKEN_PATH",
    ".ecgmorph": "MORPHOLOGY_PATH",
    ".morph": "TABLE_PATH",
}
_READ = {
    *_BESIDE.values(),
    *(
        "GRAMMAR_EXTENSIONS",
        "GRAMMAR_PATHS",
        "IMPORT_PATHS",
        "PACKAGE_NAME",
        "MAPPING_PATH",
        "EXAMPLE_SENTENCES",
    ),
}
_OF_THE_WORKBENCH = {
    *("ROBUST", "BEAM_SIZE", "BEAM_WIDTH", "VARIABLE_BEAM", "DEFAULT_OMISSION_PROB", "DEBUG"),
    *("ANALYZE_IN_CONTEXT", "NUM_ANALYSES_RETURNED", "MULTI_ROOT_PENALTY"),
}
"""Settings for the search of ICSI's analyser, which say nothing of the grammar."""
_WORD_FORMS = "celex.ecgmorph"


def read(
    path: PathLike, packages: Iterable[str] = (), strict: bool | None = None
) -> ConstructionGrammar | Lattice:
    """`packages` are taken as well as those that a `.prefs` file names.

    A grammar is `strict` unless it has settings for ICSI's workbench, whose grammars need its laxness.
    """
    file = Path(path)
    plain = file.with_suffix("") if file.suffix.lower() == ".gz" else file
    if plain.suffix.lower() == ".ont":
        return _ontology(path, bool(strict))
    where = Location(str(path))
    if is_project := plain.suffix.lower() == ".prefs":
        settings = _settings(path, strict)
    else:
        settings = {}
        with suppress(Error):  # An uploaded file has none beside it.
            found = {key: beside(path, plain.stem + suffix) for suffix, key in _BESIDE.items()}
            settings = {key: [(each.name, where)] for key, each in found.items() if each.is_file()}
    more = [packages] if isinstance(packages, str) else packages
    strict = _is_strict(settings, strict)
    sources = _sources(
        plain, [] if is_project else [file], settings, [(name, where) for name in more], strict
    )
    return ConstructionGrammar(sources, _inflect, strict=strict)


def _ontology(path: PathLike, strict: bool) -> Lattice:
    try:
        return Lattice(tables.ontology(path), strict=strict)
    except Error as error:
        if error.cause.startswith("undefined"):
            error.remedy += " If another file has it, load a .prefs file that names both."
        raise


def _inflect(word: str) -> Iterable[tuple[str, str, bool]]:
    from cprm.language.inflection import readings  # Loading a grammar does not need spaCy.

    return readings(word)


def _settings(path: PathLike, strict: bool | None) -> Settings:
    settings: Settings = {}
    places: dict[str, Location] = {}
    listing: tuple[str, Location] | None = None
    for text, where in tables.lines(path):
        found = re.fullmatch(r"(\w+)\s*(::==|=)\s*(.*)", text)
        if listing and found and found[1].upper() in _READ | _OF_THE_WORKBENCH:
            break
        if listing is None:
            if not found:
                raise Error(
                    f"cannot read {text[:60]!r}", "Write KEY = VALUE, or KEY ::== and lines up to `;`.", where
                )
            key, text = found[1].upper(), found[3]
            if key in _READ and key in settings:
                raise Error(f"{key} is set twice", "List all its values after one ::==.", where)
            settings[key], places[key] = [], where
            if found[2] == "=":
                settings[key].append((text, where))
                continue
            listing = (key, where)
        if value := text.removesuffix(";").strip():
            settings[listing[0]].append((value, where))
        listing = None if text.endswith(";") else listing
    if listing:
        raise Error(f"the list {listing[0]} has no end", "Close it with a line `;`.", listing[1])
    for key in settings if _is_strict(settings, strict) else ():
        if key not in _READ | _OF_THE_WORKBENCH:
            raise unknown("setting", key, sorted(_READ), places[key])
    return settings


def _is_strict(settings: Settings, strict: bool | None) -> bool:
    return _OF_THE_WORKBENCH.isdisjoint(settings) if strict is None else strict


def _sources(
    file: Path, own: list[Path], settings: Settings, more: list[tuple[str, Location]], strict: bool
) -> Sources:
    sources = Sources(file.stem, examples=[text for text, _ in settings.get("EXAMPLE_SENTENCES", ())])
    sources.notes += [
        f"the setting {key} has no effect" for key in settings if key not in _READ | _OF_THE_WORKBENCH
    ]

    def paths(*keys: str) -> Iterator[Path]:
        for name, where in (each for key in keys for each in settings.get(key, ())):
            if (found := beside(file, name.replace("\\", "/"))).exists():
                yield found
            elif found.name != _WORD_FORMS:  # spaCy stands in for it.
                raise Error(f"cannot find {name}", "Check its name and folder.", where)

    extensions = {f".{each}" for text, _ in settings.get("GRAMMAR_EXTENSIONS", ()) for each in text.split()}
    files = {each: each for each in own}
    for root in paths("GRAMMAR_PATHS", "IMPORT_PATHS"):
        within = (each for each in root.rglob("*") if each.suffix.lower() in (extensions or {".grm"}))
        for each in sorted(within) if root.is_dir() else [root]:
            files.setdefault(each.resolve(), each)
    packages, named = (
        Packages(list(files.values()), sources.notes, strict=strict),
        settings.get("PACKAGE_NAME"),
    )
    sources.definitions = packages.definitions(named and [*named, *more])
    if not sources.definitions:
        raise Error("the grammar defines nothing", "Give it a construction, or check its paths and packages.")
    sources.ontology = [line for each in paths("ONTOLOGY_PATHS") for line in tables.ontology(each)]
    sources.tokens = [token for each in paths("TOKEN_PATH") for token in tables.tokens(each)]
    for each in paths("MORPHOLOGY_PATH"):
        tables.add_forms(each, sources.morphology)
    for each in paths("TABLE_PATH"):
        tables.add_table(each, sources.morphology)
    sources.mappings = {kind: name for each in paths("MAPPING_PATH") for kind, name in tables.mappings(each)}
    return sources
