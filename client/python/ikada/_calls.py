"""Owning the C interface's handles, and reading its results."""

import ctypes
import struct
import weakref
from collections.abc import Callable
from typing import NamedTuple

from ._errors import ConflictError, Error, RefusedError, UnavailableError, UnknownOutcomeError
from ._native import ITEM_FORMAT, Status, lib
from ._types import Step

_ERRORS = {
    Status.CONFLICT: ConflictError,
    Status.REFUSED: RefusedError,
    Status.UNAVAILABLE: UnavailableError,
}
_ITEM = struct.Struct(ITEM_FORMAT)


class Handle:
    """Frees a pointer when the last reference goes.

    A call in progress holds a reference, and so does each handle made from this one. So nothing
    that one thread closes is freed under another, and a parent is always freed after its children.
    """

    def __init__(self, pointer: int | None, free: Callable[[int], None],
                 parent: "Handle | None" = None) -> None:
        if pointer is None:
            raise MemoryError
        self._as_parameter_ = ctypes.c_void_p(pointer)
        # At exit, a daemon thread may still be inside a call.
        weakref.finalize(self, self._release, free, pointer, parent).atexit = False

    @staticmethod
    def _release(free: Callable[[int], None], pointer: int, parent: "Handle | None") -> None:
        free(pointer)


class Answer(NamedTuple):
    """A copy of an ikada_result."""

    status: int
    reason: str
    version: int
    packed_items: bytes
    packed_bytes: bytes

    @property
    def ok(self) -> bool:
        return self.status == Status.OK

    @property
    def item_count(self) -> int:
        return len(self.packed_items) // _ITEM.size

    def error(self) -> Error:
        return _ERRORS.get(Status(self.status), UnknownOutcomeError)(self.reason)

    def checked(self, *also_fine: Status) -> "Answer":
        if not self.ok and self.status not in also_fine:
            raise self.error()
        return self

    def items(self) -> list[tuple[bytes, bytes, int, int, bool]]:
        """Each item's key, value, version, sum and whether it was found."""
        items = []
        text = self.packed_bytes
        end = 0
        for _, key_size, _, size, version, total, found in _ITEM.iter_unpack(self.packed_items):
            start = end
            middle = start + key_size
            end = middle + size
            items.append((text[start:middle], text[middle:end], version, total, found))
        return items

    def steps(self) -> list[Step]:
        return [Step(found, value, version, total)
                for _, value, version, total, found in self.items()]

    def value(self) -> bytes | None:
        """What a get came to."""
        return self.packed_bytes if self.checked(Status.NOT_FOUND).ok else None

    def sum(self) -> int:
        """What an add came to."""
        return self.checked().steps()[0].sum


def call(function: Callable[..., int], *arguments: object) -> Answer:
    """Calls a function whose last parameter is an ikada_result."""
    result = lib.ikada_result_new()
    if result is None:
        raise MemoryError
    try:
        status = function(*arguments, result)
        text = lib.ikada_result_bytes(result)
        items_size = lib.ikada_result_count(result) * _ITEM.size
        return Answer(
            status,
            lib.ikada_result_reason(result).decode(errors="replace"),
            lib.ikada_result_version(result),
            _copy(lib.ikada_result_items(result), items_size),
            _copy(text.data, text.size),
        )
    finally:
        lib.ikada_result_free(result)


def _copy(address: int, size: int) -> bytes:
    # Unlike ctypes.string_at(), this takes sizes past 2 GiB.
    return bytes((ctypes.c_char * size).from_address(address)) if size else b""
