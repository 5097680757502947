"""See `cprm.sheets.timestamps`."""

from cprm.sheets.timestamps import instant, read

__all__ = ["instant", "read"]
