import asyncio

import pytest

from cprm.server.refusals import RefusalError
from cprm.server.sessions import Sessions


@pytest.mark.parametrize(("count", "size"), [(1000, 1), (4, 64 << 20)])
def test_past_a_limit_the_longest_idle_ends(count, size):
    async def fill():
        sessions = Sessions("model", 60)
        first, second, *rest = (sessions.open(at, size) for at in range(count))
        sessions.use(first)
        sessions.open(count, size)
        assert [sessions.use(each).state for each in (first, *rest)] == [0, *range(2, count)]
        with pytest.raises(RefusalError, match="no such model"):
            sessions.use(second)

    asyncio.run(fill())
