"""The reader's knowledge files. Order matters only in that a thing comes before what extends it."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from cprm.formats.cprm import outline
from cprm.formats.cprm.knowledge import grammar, kinds, maps, sources, target, verbs
from cprm.formats.cprm.knowledge.schemas import Schemas
from cprm.formats.cprm.nets import read_all
from cprm.formats.cprm.outline import Statement, dispatch
from cprm.formats.files import PathLike
from cprm.reading.knowledge import Dictionary, Knowledge

_ORDER = (
    *("colour", "net", "class", "kind", "pronoun", "background", "link", "schema", "mark", "phase"),
    *("happened", "tone", "stage", "aspect", "modifier", "map", *verbs.READERS, *sources.READERS),
)
PLAN_STATEMENTS = ("thing", "case", "act", "plan")
"""These are left to `plans.read`, since most texts do not need them."""


def read(paths: Iterable[PathLike], dictionary: Dictionary) -> Knowledge:
    """The knowledge of several files together."""
    seen: set[Path] = set()
    groups: dict[str, list[Statement]] = {keyword: [] for keyword in _ORDER}
    of_plans: list[Statement] = []
    sorting = {keyword: groups.get(keyword, of_plans).append for keyword in (*_ORDER, *PLAN_STATEMENTS)}
    for path in paths:
        dispatch(outline.read(path, seen), sorting)
    knowledge = Knowledge(dictionary, has_plans=bool(of_plans))
    dispatch(groups.pop("class"), {"class": partial(target.read_class, knowledge)})
    kinds.read_kinds(knowledge, groups.pop("kind"))
    schemas = Schemas(knowledge, read_all([*groups.pop("colour"), *groups.pop("net")]))
    readers = {
        "pronoun": kinds.read_pronoun,
        "background": target.read_background,
        "tone": kinds.read_tone,
        "mark": grammar.read_mark,
        "phase": grammar.read_phase,
        "happened": grammar.read_happened,
        "stage": grammar.read_stage,
        "aspect": grammar.read_aspect,
        "modifier": grammar.read_modifier,
        "map": maps.read_map,
        **verbs.READERS,
        **sources.READERS,
    }
    bound = {keyword: partial(reader, knowledge) for keyword, reader in readers.items()}
    statements = (statement for group in groups.values() for statement in group)
    dispatch(statements, {**bound, "link": schemas.read_link, "schema": schemas.read_schema})
    schemas.finish()
    return knowledge
