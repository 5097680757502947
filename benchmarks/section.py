"""Print one section of a page: `python -m benchmarks.section speed.nets [PART ...]`.

A section is a module whose docstring starts with its title. Its `PARTS` are generators of rows, and their
docstrings give the method.
"""

import inspect
import logging
import os
import sys
import textwrap
from functools import partial
from importlib import import_module
from itertools import groupby


def line(cells):
    return f"| {' | '.join(cells)} |"


def prose(docstring):
    """Its paragraphs, filled anew."""
    fill = partial(textwrap.fill, width=120, break_long_words=False, break_on_hyphens=False)
    return "\n\n".join(map(fill, inspect.cleandoc(docstring).split("\n\n")))


def lines(name, chosen):
    module = import_module(f"benchmarks.{name}")
    title, _, about = module.__doc__.partition("\n")
    yield f"## {title.rstrip('.')}"
    if about:
        yield f"\n{prose(about)}"
    for part in (each for each in module.PARTS if each.__name__ in chosen or not chosen):
        yield f"\n{prose(part.__doc__)}"
        for columns, rows in groupby(part(), tuple):
            yield f"\n{line(columns)}\n{'|---' * len(columns)}|"
            yield from (line(row.values()) for row in rows)


def main(name, *chosen):
    logging.getLogger("cprm").setLevel(logging.ERROR)
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as page:
        os.dup2(2, 1)  # What a peer prints, even from C, stays off the page.
        for each in lines(name, chosen):
            print(each, file=page, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
