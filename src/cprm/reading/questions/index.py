"""The few things of a long text that a statement's noun can mean."""

from collections.abc import Iterable

from cprm.reading.questions.covering import Covering
from cprm.reading.questions.propositions import ANYTHING, Thing


class Index:
    """Of numbered entries, each with some things."""

    def __init__(self, covering: Covering, entries: Iterable[Iterable[Thing]]) -> None:
        self._covering = covering
        self._entries: dict[Thing, list[int]] = {}
        for number, things in enumerate(entries):
            for thing in things:
                self._entries.setdefault(thing, []).append(number)
        self._by_head: dict[str, list[Thing]] = {}
        for thing in self._entries:
            for head in thing.heads:
                self._by_head.setdefault(head, []).append(thing)
        self._common = [each for each in self._entries if each.common]

    def covering(self, asked: Thing) -> set[int]:
        """The entries with a thing that covers this one. A name is covered only by itself."""
        things: Iterable[Thing] = self._entries
        if not asked.clause and asked.head != ANYTHING:
            named = [each for head in (asked.head, *asked.heads) for each in self._by_head.get(head, ())]
            things = {*named, *(self._common if asked.common else ())}
        return {at for each in things if self._covering.thing(each, asked) for at in self._entries[each]}
