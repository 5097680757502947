"""The NET language, as Hugin, SamIam, GeNIe, bnlearn, pgmpy and pyAgrum write it."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cprm.errors import Error, warn
from cprm.formats.files import PathLike
from cprm.formats.source import (
    QUOTED,
    Source,
    bayesian,
    identifiers,
    numbers,
    quoted,
    rows_of,
    stem,
    unquoted,
)
from cprm.inference.graph import Floats
from cprm.networks import NetworkBuilder
from cprm.networks.definitions import check_shape
from cprm.networks.network import Network
from cprm.networks.rows import row_errors
from cprm.prose import counted

_COMMENT = re.compile(rf"({QUOTED})|%.*")
_CLASS = re.compile(r"\s*+class\s++(\w++)\s*+\{")
_VALUE = rf'(?:[^;"(){{}}]++|{QUOTED}|[()])*+'
# pyAgrum lists intervals such as [0;1[ among the states, without quotes.
_ATTRIBUTE = re.compile(rf'\s*+(\w++)\s*+=\s*+(\((?:[^()"{{}}]++|{QUOTED})*+\)(?=\s*+;)|{_VALUE})\s*+;')
_BLOCK = re.compile(rf'\s*+(?:(\w++)([^{{}}=;]*+)\{{((?:[^{{}}"]++|{QUOTED})*+)\}}|\w++\s*+={_VALUE};)')
_WORDS = re.compile(rf'{QUOTED}|[^\s"]+')
_BRACKETS = str.maketrans("(),", "   ")
_NAME = "cprm_name"
"""The attribute that keeps a name which is no identifier."""

Attributes = dict[str, re.Match[str]]


def read(path: PathLike) -> Network:
    source, builder = Source(path), NetworkBuilder(stem(path))
    if "%" in source.text:
        source.text = "".join(filter(None, _COMMENT.split(source.text)))
    start, end = 0, len(source.text)
    if wrapper := _CLASS.match(source.text):
        builder.name, start, end = wrapper[1], wrapper.end(), len(source.text.rstrip().removesuffix("}"))
    remedy = "Expected a net, node or potential block, with its braces closed."
    names, potentials = {}, []
    with builder.locating():
        for block in source.scan(_BLOCK, remedy, start, end):
            if block[1] is None:
                continue
            builder.at(source.locator(block.start(1)))
            attributes = _attributes(source, block)
            *kind, name = f"{block[1]} {block[2]}".split()
            if block[1].lower() == "potential":
                potentials.append((block, attributes))
            elif block[1].lower() == "net":
                builder.name = _text(attributes, "name") or builder.name
            elif " ".join(kind).lower() in ("node", "discrete node"):
                names[name] = _text(attributes, _NAME) or name
                builder.variable(names[name], _states(attributes))
            else:
                raise Error(
                    f"`{' '.join([*kind, name])[:60]}` is not a discrete chance node",
                    "Decision, utility, function, continuous, temporal and instance nodes are not supported.",
                )
        by_hugin, weighed = "HR_" in source.text, []
        for block, attributes in potentials:
            builder.at(
                source.locator(block.start(1), attributes["data"].start(2) if "data" in attributes else None)
            )
            child, _, given = block[2].translate(_BRACKETS).partition("|")
            if len(child.split()) != 1:
                raise Error("a potential is for one node", "Write `potential (CHILD | PARENT PARENT)`.")
            name, *parents = (names.get(each, each) for each in (child.strip(), *given.split()))
            shape = [len(builder.states(each)) for each in (*parents, name)]
            values = _values(name, shape, attributes)
            if values.size == math.prod(shape) and _divide_weights(values.reshape(-1, shape[-1]), by_hugin):
                if _list(attributes, "model_data"):
                    raise _not_generated(name)
                weighed.append((name, block.start(1)))
            builder.table(name, values, parents)
    network = builder.build()
    for name, offset in weighed[:1]:
        tables = counted(len(weighed), "table")
        warn(
            f"rows of {name} are read as weights, and divided by their sums ({tables} in all).",
            source.where(offset),
        )
    return network


def _attributes(source: Source, block: re.Match[str]) -> Attributes:
    attributes: Attributes = {}
    for part in source.scan(_ATTRIBUTE, "Write `NAME = VALUE;`.", *block.span(3)):
        if (key := part[1].lower()) in attributes and key in ("data", "states"):
            raise Error(f"{key} is given twice", "Remove one.", source.where(part.start(1)))
        attributes[key] = part
    return attributes


def _text(attributes: Attributes, key: str) -> str:
    text = unquoted(attributes[key][2].strip()) if key in attributes else ""
    return text if key == _NAME or text.isprintable() else ""


def _list(attributes: Attributes, key: str) -> list[str]:
    inner = attributes[key][2].strip().removeprefix("(").removesuffix(")") if key in attributes else ""
    return [unquoted(word) for word in _WORDS.findall(inner)]


def _states(attributes: Attributes) -> list[str]:
    """Their labels. Hugin leaves those empty for numbers, intervals and truth values."""
    labels = _list(attributes, "states")
    if any(labels):
        return labels
    subtype, values = _text(attributes, "subtype"), _list(attributes, "state_values")
    if subtype == "boolean":
        return ["false", "true"]
    if subtype == "interval":
        return [f"{low} - {high}" for low, high in pairwise(values)]
    return values or [str(index) for index in range(len(labels))]


def _not_generated(name: str) -> Error:
    return Error(
        f"the table of {name} is given only by an expression", "Generate it in Hugin, and save again."
    )


def _values(name: str, shape: list[int], attributes: Attributes) -> Floats:
    check_shape(shape)
    if "data" not in attributes:
        if "model_data" in attributes:
            raise _not_generated(name)
        if unread := sorted(attributes.keys() - {"experience", "fading", "model_nodes", "label"}):
            raise Error(
                f"the potential of {name} has {unread[0]} but no data", "Write `data = ( 0.2 0.8 );`."
            )
        return np.full(shape, 1 / shape[-1])
    return numbers(attributes["data"][2].translate(_BRACKETS).split())


def _divide_weights(rows: Floats, by_hugin: bool) -> bool:
    """Normalise, in place, the rows that can only be meant as counts or percentages; say if there were any.

    Hugin would take any row as weights, but so would hide a slip such as (0.2 0.9). It starts each row as
    ones, so its own tables may mix counts with probabilities.
    """
    sums = rows.sum(1)
    if not np.abs(sums - 1).max() > 1e-3:
        return False
    whole = (rows == rows.round()).all(1)
    meant = whole | (row_errors(rows / 100) <= 0)
    weighed = (meant if by_hugin else meant.all()) & (sums > 1) & (sums < np.inf)
    rows[weighed] /= sums[weighed, None]
    return bool(weighed.any())


def write(thing: object) -> str:
    return "\n".join([*_lines(thing), ""])


def _lines(thing: object) -> Iterator[str]:
    network = bayesian(thing, "NET")
    safe = identifiers(network.variables, "[A-Za-z_]")
    yield f"net\n{{\n  name = {quoted(network.name)};\n}}"
    for name, states in network.states.items():
        yield f"node {safe[name]}\n{{\n  label = {quoted(name)};"
        yield f"  states = ( {' '.join(map(quoted, states))} );"
        if safe[name] != name:
            yield f"  {_NAME} = {quoted(name)};"
        yield "}"
    for name in network.variables:
        table = network.table(name)
        given = "".join(f" {safe[parent]}" for parent in network.parents(name))
        nested = [f"( {row} )" for row in rows_of(table)]
        for size in table.shape[-2::-1]:
            nested = ["(" + "\n    ".join(nested[at : at + size]) + ")" for at in range(0, len(nested), size)]
        yield f"potential ( {safe[name]}{' |' if given else ''}{given} )\n{{\n  data = {nested[0]};\n}}"
