"""What `.mln` and `.db` files share: comments, and the declarations of types and of functions' values."""

import re

from cprm.errors import Error, Location
from cprm.markov_logic.database import ATOM
from cprm.markov_logic.syntax import CONSTANT, NAME, STRING

DOMAIN = rf"({NAME})\s*+=\s*+\{{((?:{STRING}|[^{{}}\"])*+)\}}"
VALUE = rf"({CONSTANT})[ \t]*+=[ \t]*+(?={NAME}\s*+\(){ATOM}"
NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_COMMENT = re.compile(rf"({STRING})|//[^\n]*+|/\*(?:[\s\S]*?\*/|([\s\S]*+))")


def uncommented(text: str, file: str) -> str:
    """With every line where it was. Only a comment may be in another encoding than UTF-8."""

    def blank(found: re.Match[str]) -> str:
        if found[2] is not None:
            where = Location(file, text.count("\n", 0, found.start()) + 1)
            raise Error("this comment is never closed", "End it with */.", where)
        return found[1] or " " + "\n" * found[0].count("\n")

    rest = _COMMENT.sub(blank, text) if "/" in text else text
    if not rest.isascii() and (stray := re.search(r"[\udc80-\udcff]", rest)):
        where = Location(file, rest.count("\n", 0, stray.start()) + 1)
        raise Error("the file is not UTF-8 text", "Save it as UTF-8.", where)
    return rest
