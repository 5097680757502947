"""Measure, and write a page of the manual: `python -m benchmarks speed|accuracy [SECTION ...]`.

Sections that are not named keep their text. The exit status is 1 if one could not be measured.
"""

import os
import platform
import re
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path

from benchmarks.measuring import ROOT
from benchmarks.rows import LOST, MISSED
from benchmarks.section import line, prose

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_MARK = re.compile(r"^<!-- (\w+) -->\n", re.MULTILINE)


def sections(page):
    """The text of each section of a page, by name."""
    pieces = _MARK.split(page)
    return dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))


def link(section):
    title = section.partition("\n")[0].removeprefix("## ")
    return f"[{title}](#{re.sub(r'[^a-z0-9 -]', '', title.lower()).replace(' ', '-')})"


def shortfalls(texts):
    """A table of the rows, from all sections, that miss their target or lose to their peer."""
    yield from (line(("Section", "What", "Figure", "Target")), "|---" * 4 + "|")
    for text in texts:
        for row in text.splitlines():
            if row.startswith("|") and (MISSED in row or LOST in row):
                what, *_, figure, target = (cell.strip() for cell in row.strip("|").split("|"))
                yield line(
                    (link(text), what, figure, target.removesuffix(f", {MISSED}").replace(LOST, "none"))
                )


def machine(packages):
    chip = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in packages)
    cores = f"{os.cpu_count()} cores of {chip[1] if chip else platform.machine()}"
    return f"Measured on {cores}, with Python {platform.python_version()}, {versions}."


def page(package, texts):
    title, _, about = package.__doc__.partition("\n")
    written = {name: texts[name] for name in package.SECTIONS if name in texts}
    blocks = [
        f"# {title.rstrip('.')}",
        prose(about),
        prose(machine(package.VERSIONS)),
        "\n".join(f"- {link(text)}" for text in written.values()),
        "## Where cprm falls short",
        "\n".join(shortfalls(written.values())),
        *(f"<!-- {name} -->\n{text}" for name, text in written.items()),
    ]
    return "\n\n".join(blocks) + "\n"


def main(kind, *chosen):
    package, failed = import_module(f"benchmarks.{kind}"), []
    path = ROOT / "docs" / package.PAGE
    for name in chosen or package.SECTIONS:
        print(f"Measuring {name}", file=sys.stderr)
        command = [sys.executable, "-m", "benchmarks.section", f"{kind}.{name}"]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD)
        if done.returncode:
            failed.append(name)
            continue
        texts = sections(path.read_text(encoding="utf-8")) if path.exists() else {}
        path.write_text(page(package, texts | {name: done.stdout.strip()}), encoding="utf-8")
    return f"These keep their earlier figures: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
