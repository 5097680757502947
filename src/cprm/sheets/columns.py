"""A column of data that lists each distinct cell once, so that a million rows cost a few look-ups."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.integer]
_MANY = 2000


class Column(NamedTuple):
    name: str
    cells: Sequence[Any]
    """Each is in some row. What pandas takes for missing is None. `1`, `1.0` and `True` differ."""
    codes: Codes
    """[row] The position of its cell."""

    @classmethod
    def of(cls, name: str, cells: Sequence[Any]) -> "Column":
        kinds = set(map(type, cells)) - {str, type(None)}
        keys = cells
        if len(kinds) > 1 or any(
            each.__hash__ is None or issubclass(each, tuple | Mapping) for each in kinds
        ):
            keys = [each if type(each) is str else (repr(each),) for each in cells]
        distinct = dict(zip(keys, cells, strict=True))
        positions = dict(zip(distinct, range(len(distinct)), strict=True))
        codes = np.fromiter(map(positions.__getitem__, keys), np.int32, len(keys))
        return cls(name, list(distinct.values()), codes)

    @classmethod
    def among(cls, name: str, cells: Sequence[Any] | NDArray[np.object_], codes: Codes) -> "Column":
        """From cells of which some may be in no row. The code -1 is the last."""
        used, wide = np.zeros(len(cells), bool), codes.astype(np.intp, copy=False)
        used[wide] = True
        kept = [cells[at] for at in np.flatnonzero(used).tolist()]
        return cls(name, kept, (used.cumsum(dtype=np.int32) - 1).take(wide))

    @classmethod
    def of_series(cls, name: str, series: Any) -> "Column":
        if isinstance(series.dtype, np.dtype) and series.dtype.kind == "i" and len(series):
            numbers = series.to_numpy()
            if numbers.min() >= 0 and (top := int(numbers.max())) < max(_MANY, len(numbers)):
                return cls.among(name, range(top + 1), numbers)
        if series.dtype == "category":
            return cls.among(name, [*series.cat.categories.tolist(), None], series.cat.codes.to_numpy())
        if len(series) > _MANY and (
            series.dtype == object or getattr(series.dtype, "storage", "") == "python"
        ):
            # Equal texts are mostly one object, and addresses are far quicker to tell apart than texts.
            addresses = np.frombuffer(np.asarray(series.array).tobytes(), np.intp)
            if len(np.unique(addresses[:_MANY])) < _MANY // 10:
                codes, distinct = type(series)(addresses, copy=False).factorize()
                if 2 * len(distinct) < len(series):
                    examples = np.empty(len(distinct), np.intp)
                    examples[codes] = np.arange(len(codes))
                    column = cls.of_series(name, series.iloc[examples])
                    return column._replace(codes=column.codes.take(codes))
        if series.dtype == object:
            return cls.of(name, series.where(series.notna(), None).tolist())
        codes, cells = series.factorize()
        if codes.min(initial=0) >= 0:
            return cls(name, cells.tolist(), codes)
        return cls(name, [None, *cells.tolist()], codes + 1)

    def first_row(self, cell: int) -> int:
        return int((self.codes == cell).argmax())

    def tolist(self) -> list[Any]:
        return list(np.fromiter(self.cells, object, len(self.cells)).take(self.codes).tolist())
