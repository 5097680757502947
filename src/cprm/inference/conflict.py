"""Which observations are to blame for impossible evidence."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def conflict(
    items: Sequence[Item], impossible: Callable[[list[Item]], bool], most: int | None = None
) -> list[Item]:
    """Some of `items` that are impossible together, though not without any one of them.

    Each is the last of the shortest prefix that is impossible with those found so far, so it takes a number
    of tests that is logarithmic in the items. Once `most` are found, that prefix is given whole before them.
    """
    found: list[Item] = []
    end = len(items)
    while end := bisect_left(range(end), True, key=lambda count: impossible([*items[:count], *found])):
        end -= 1
        found.insert(0, items[end])
        if len(found) == most:
            return [*items[:end], *found]
    return found
