"""Refit the evidence on whether events happened."""

from pathlib import Path

from cprm import limits
from cprm.api.reading import Files, paths_of, reader
from cprm.errors import Error, Location
from cprm.formats import arrays, cue_weights, happenings
from cprm.formats.cprm.outline import HEADER
from cprm.formats.files import PathLike, write_text
from cprm.limits.reading import LABELS
from cprm.logic.expressions import quote
from cprm.reading.happened.learning import Cues, learn


def learn_happened(files: Files, output: PathLike, *, alone: bool = False, knowledge: Files = ()) -> Cues:
    """Fit cues to tables of labels, starting from the bundled ones unless `alone`.

    `output` becomes a knowledge file, which names a table of the weights that is written beside it.
    """
    if (output := Path(output)).suffix.lower() != ".cprm":
        raise Error("the output is a knowledge file", "End its name in .cprm.", Location(str(output)))
    table = arrays.writable(output.with_suffix(".arrays"))
    labels = [label for file in paths_of(files) for label in happenings.read(file)]
    limits.check("labels", len(labels), LABELS, "Learn from a sample.")
    known = reader(knowledge).knowledge
    fitted = learn(known, labels, {} if alone else known.verbs.weights())
    cue_weights.save(table, fitted.weights)
    write_text(output, f"{HEADER}\n\ncues {quote(table.name)}\n")
    return fitted
