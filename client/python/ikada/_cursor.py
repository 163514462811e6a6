from collections import deque
from typing import Self

from ._calls import Handle, call
from ._native import lib
from ._types import Row

_ROWS_PER_CALL = 1024


class Cursor:
    """The rows of a range, streamed from one snapshot. For one thread.

    It lets go of the snapshot at its end, on close(), or when it is dropped.
    """

    def __init__(self, pointer: int | None, parent: Handle) -> None:
        self._handle: Handle | None = Handle(pointer, lib.ikada_cursor_free, parent)
        self._rows: deque[Row] = deque()
        self.version: int | None = None
        """The snapshot's version, once the last row has been passed."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        if not self._rows and self.version is None:
            self._fetch()
        if not self._rows:
            raise StopIteration
        return self._rows.popleft()

    def close(self) -> None:
        self._handle = None
        self._rows.clear()

    def _fetch(self) -> None:
        if self._handle is None:
            raise ValueError("the cursor is closed, or its transaction has ended")
        answer = call(lib.ikada_cursor_next, self._handle, _ROWS_PER_CALL).checked()
        self._rows.extend(Row(key, value, version) for key, value, version, _, _ in answer.items())
        if not self._rows:
            self.version = answer.version
            self.close()
