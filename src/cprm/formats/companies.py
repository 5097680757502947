"""A table of companies and their aliases."""

import re

from cprm.errors import Error, Location, located, warn
from cprm.formats import table
from cprm.formats.files import PathLike
from cprm.prose import some
from cprm.reading.corpus.companies import LEGAL_FORM

_NAME = re.compile(r"(?:company|firm|entity|issuer)?[ _]?(?:name)?", re.IGNORECASE)
_ALIAS = re.compile(r"alias|ticker|symbol|name|\baka\b|known as|synonym", re.IGNORECASE)
_BETWEEN = re.compile(rf"[;|\n]|,(?!\s*+(?:{LEGAL_FORM}|llp|co)\.?\s*+(?:[,;|\n]|\Z))", re.IGNORECASE)


def read(path: PathLike) -> dict[str, list[str]]:
    """The aliases of each company. One may have several rows, and a cell may list several aliases."""
    with located(Location(str(path))):
        found = table.read(path)
    name = next((each for each in found.columns if _NAME.fullmatch(each)), None)
    others = [each for each in found.columns if each != name and _ALIAS.search(each)]
    if name is None:
        remedy = "Head the names `company`, and the other names of each `aliases`."
        raise Error("no column is named 'company'", remedy, found.header)
    if unused := [each for each in found.columns if each not in (name, *others)]:
        warn(f"not taken for aliases: {some(unused)}.", found.header)
    companies: dict[str, list[str]] = {}
    for number, row in enumerate(found):
        aliases = [each.strip() for column in others for each in _BETWEEN.split(row[column]) if each.strip()]
        if row[name]:
            companies.setdefault(" ".join(row[name].split()), []).extend(aliases)
        elif aliases:
            raise Error(f"the alias {aliases[0]!r} has no company", "Name it.", found.where(number))
    if not companies:
        raise Error("no company is listed", "Give one or more.", found.header)
    return companies
