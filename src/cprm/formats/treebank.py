"""Bracketed trees, as in the Penn Treebank."""

import re
from typing import NamedTuple

from cprm import limits
from cprm.errors import Error, Location
from cprm.formats.files import PathLike, read_lines
from cprm.grammar.trees import Tree, Treebank
from cprm.limits import grammars

_TOKEN = re.compile(r"\([ \t]*([^\s()]*)|\)|[^\s()]+")
_REMEDY = "Write trees like (S (NP (N dogs)) (VP (V bark)))."


class _Open(NamedTuple):
    label: str
    children: list[Tree | str]
    where: Location


def read(path: PathLike) -> Treebank:
    """An outer bracket with no label is ROOT. Between trees, a line that starts with `#` is a comment."""
    trees: list[Tree | str] = []
    phrases: list[_Open] = []
    for number, line in enumerate(read_lines(path), 1):
        where = Location(str(path), number)
        if not phrases and line.lstrip().startswith(("#", "*x*")):
            continue
        for found in _TOKEN.finditer(line):
            if found[1] is not None:
                if phrases and not found[1]:
                    cause = f"a phrase has no label, in the tree from line {phrases[0].where.line}"
                    raise Error(cause, "Label it, or close the tree before it.", where)
                phrases.append(_Open(found[1], [], where))
                limits.check("levels of brackets", len(phrases), grammars.DEPTH, "Close each tree.", where)
            elif not phrases:
                raise Error(f"{found[0][:40]!r} is outside any tree", _REMEDY, where)
            elif found[0] == ")":
                label, children, _ = phrases.pop()
                (phrases[-1].children if phrases else trees).append(Tree(label or "ROOT", tuple(children)))
            elif not phrases[-1].label:
                raise Error(f"the bracket before {found[0][:40]!r} has no label", _REMEDY, where)
            else:
                phrases[-1].children.append(found[0])
    if phrases:
        raise Error("this tree is never closed", f"It lacks {len(phrases)} ')'.", phrases[0].where)
    if not trees:
        raise Error("the file holds no tree", _REMEDY)
    return Treebank(tree for tree in trees if isinstance(tree, Tree))


def write(trees: object) -> str:
    listed = list(trees) if isinstance(trees, list | tuple) else [trees]
    if not all(isinstance(tree, Tree) for tree in listed):
        raise Error(f"this format holds trees, not a {type(trees).__name__}", "Choose another extension.")
    return "".join(f"{tree}\n" for tree in listed)
