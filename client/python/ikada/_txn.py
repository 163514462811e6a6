from collections.abc import Callable
from typing import Self

from ._arguments import c_bytes, c_range, signed, unsigned
from ._calls import Handle
from ._native import lib
from ._types import Data


class Txn:
    """A one-shot transaction: guards, the steps to take if they all hold, and the steps otherwise.

        Txn().if_version("a", 7).put("a", "new").add("edits", 1).otherwise().get("a")

    Client.commit() decides and applies it atomically, in one round trip. For one thread.
    """

    def __init__(self) -> None:
        self._handle = Handle(lib.ikada_txn_new(), lib.ikada_txn_free)

    def if_version(self, key: Data, version: int) -> Self:
        return self._with(lib.ikada_txn_if_version, c_bytes(key), unsigned("version", version))

    def if_value(self, key: Data, value: Data) -> Self:
        return self._with(lib.ikada_txn_if_value, c_bytes(key), c_bytes(value))

    def if_absent(self, key: Data) -> Self:
        return self._with(lib.ikada_txn_if_absent, c_bytes(key))

    def if_unchanged(self, prefix: Data = b"", *, begin: Data = b"", end: Data = b"",
                     keys: int, version: int) -> Self:
        """The range still has `keys` keys, and none is newer than `version`."""
        return self._with(lib.ikada_txn_if_unchanged, c_range(prefix, begin, end),
                          unsigned("keys", keys), unsigned("version", version))

    def get(self, key: Data) -> Self:
        return self._with(lib.ikada_txn_get, c_bytes(key))

    def put(self, key: Data, value: Data) -> Self:
        return self._with(lib.ikada_txn_put, c_bytes(key), c_bytes(value))

    def delete(self, key: Data) -> Self:
        return self._with(lib.ikada_txn_del, c_bytes(key))

    def delete_range(self, prefix: Data = b"", *, begin: Data = b"", end: Data = b"") -> Self:
        return self._with(lib.ikada_txn_del_range, c_range(prefix, begin, end))

    def add(self, key: Data, amount: int) -> Self:
        return self._with(lib.ikada_txn_add, c_bytes(key), signed("amount", amount))

    def otherwise(self) -> Self:
        """The steps that follow run only if a guard is false."""
        return self._with(lib.ikada_txn_otherwise)

    def _with(self, function: Callable[..., None], *arguments: object) -> Self:
        function(self._handle, *arguments)
        return self
