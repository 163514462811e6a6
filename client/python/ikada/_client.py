import ctypes
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Self, TypeVar

from ._arguments import (
    c_bytes,
    c_limit,
    c_range,
    c_read_options,
    c_request_id,
    c_strings,
    signed,
    to_bytes,
)
from ._calls import Handle, call
from ._cursor import Cursor
from ._errors import IncompleteError
from ._native import Status, lib
from ._transaction import Rerun, Transaction
from ._txn import Txn
from ._types import Data, Row, TxnResult

T = TypeVar("T")
Key = TypeVar("Key", bound=Data)

# A bulk call crosses into C once for each batch, which ends at whichever of these comes first.
_BATCH_KEYS = 32_768
_BATCH_BYTES = 16 * 2**20

_MAX_TIMEOUT_SECONDS = 24 * 60 * 60


def connect(path: str | os.PathLike[str], *, timeout: float | None = None) -> "Client":
    """Reads a client.toml, and sends nothing yet. `timeout` is in seconds, for each operation."""
    if timeout is not None and not 0 < timeout <= _MAX_TIMEOUT_SECONDS:
        raise ValueError(f"timeout must be above 0 and at most {_MAX_TIMEOUT_SECONDS} seconds")
    timeout_ms = 0 if timeout is None else math.ceil(timeout * 1000)
    pointer = ctypes.c_void_p()
    call(lib.ikada_connect, os.fsencode(path), timeout_ms, ctypes.byref(pointer)).checked()
    return Client(Handle(pointer.value, lib.ikada_client_free))


class Client:
    """A connection to one cluster, made by connect(). Threads may share it; processes may not.

    A write under a `request_id` takes effect once, however often and from wherever it is repeated.
    A read is strictly serializable unless it is `stale`, and `from_node` picks who answers it.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle: Handle | None = handle

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Takes no more calls. Calls, cursors and transactions under way may finish."""
        self._handle = None

    def get(self, key: Data, *, stale: bool = False, from_node: int = 0) -> bytes | None:
        row = self.get_row(key, stale=stale, from_node=from_node)
        return None if row is None else row.value

    def get_row(self, key: Data, *, stale: bool = False, from_node: int = 0) -> Row | None:
        """The value with its version, for Txn.if_version()."""
        answer = call(lib.ikada_get, self._open(), c_bytes(key), c_read_options(stale, from_node))
        value = answer.value()
        return None if value is None else Row(to_bytes(key), value, answer.version)

    def put(self, key: Data, value: Data, *, request_id: Data | None = None) -> int:
        """Returns the key's new version."""
        name = c_request_id(request_id)
        answer = call(lib.ikada_put, self._open(), c_bytes(key), c_bytes(value), name)
        return answer.checked().version

    def delete(self, key: Data, *, request_id: Data | None = None) -> bool:
        """Returns whether the key existed."""
        answer = call(lib.ikada_del, self._open(), c_bytes(key), c_request_id(request_id))
        return answer.checked(Status.NOT_FOUND).ok

    def add(self, key: Data, amount: int, *, request_id: Data | None = None) -> int:
        """Returns the sum. An absent key counts as 0."""
        name = c_request_id(request_id)
        return call(lib.ikada_add, self._open(), c_bytes(key), signed("amount", amount), name).sum()

    def commit(self, txn: Txn, *, request_id: Data | None = None) -> TxnResult:
        """A false guard is an answer, not an error: the result is then false."""
        answer = call(lib.ikada_commit, self._open(), txn._handle, c_request_id(request_id))
        return TxnResult(answer.checked(Status.CONFLICT).ok, answer.version, answer.steps())

    def compare_and_swap(self, key: Data, expected: Data, value: Data) -> bool:
        return self.commit(Txn().if_value(key, expected).put(key, value)).succeeded

    def put_if_absent(self, key: Data, value: Data) -> bool:
        return self.commit(Txn().if_absent(key).put(key, value)).succeeded

    def scan(self, prefix: Data = b"", *, begin: Data = b"", end: Data = b"",
             limit: int | None = None, reverse: bool = False,
             stale: bool = False, from_node: int = 0) -> Cursor:
        """The keys that start with `prefix`, from `begin` up to but not including `end`."""
        handle = self._open()
        options = c_read_options(stale, from_node)
        keys = c_range(prefix, begin, end)
        return Cursor(lib.ikada_scan(handle, keys, c_limit(limit), reverse, options), handle)

    def put_many(self, pairs: Mapping[Key, Data] | Iterable[tuple[Data, Data]]) -> int:
        """Writes the pairs in order, many at a time but not atomically, and returns how many.

        Raises IncompleteError if a write fails.
        """
        written = 0
        for keys, values in _batches(pairs.items() if isinstance(pairs, Mapping) else pairs):
            answer = call(lib.ikada_put_many, self._open(), len(keys), c_strings(keys),
                          c_strings(values))
            written += answer.item_count
            if not answer.ok:
                raise IncompleteError(written) from answer.error()
        return written

    def get_many(self, keys: Iterable[Data], *, stale: bool = False,
                 from_node: int = 0) -> list[bytes | None]:
        """The value of each key, in order. Each is a read of its own, not one snapshot."""
        if isinstance(keys, (str, bytes)):
            raise TypeError("expected many keys, not one")
        options = c_read_options(stale, from_node)
        values: list[bytes | None] = []
        remaining = iter(keys)
        while batch := list(islice(remaining, _BATCH_KEYS)):
            answer = call(lib.ikada_get_many, self._open(), len(batch), c_strings(batch), options)
            values += [value if found else None
                       for _, value, _, _, found in answer.checked().items()]
        return values

    def transaction(self) -> Transaction:
        """Begins a transaction, for a `with` block. A conflict raises ConflictError."""
        handle = self._open()
        return Transaction(Handle(lib.ikada_begin(handle), lib.ikada_transaction_free, handle))

    def transact(self, body: Callable[[Transaction], T]) -> T:
        """Runs `body` in a transaction, commits that, and returns what `body` returned.

        After a conflict it runs `body` again, until the client's timeout has passed. An exception
        from `body` rolls back and is passed on.
        """
        return Rerun(body).run(self._open())

    def _open(self) -> Handle:
        handle = self._handle  # read once, since another thread may close
        if handle is None:
            raise ValueError("the client is closed")
        return handle


def _batches(pairs: Iterable[tuple[Data, Data]]) -> Iterator[tuple[list[Data], list[Data]]]:
    keys: list[Data] = []
    values: list[Data] = []
    size = 0
    for key, value in pairs:
        keys.append(key)
        values.append(value)
        size += len(value)
        if size >= _BATCH_BYTES or len(keys) == _BATCH_KEYS:
            yield keys, values
            keys, values, size = [], [], 0
    if keys:
        yield keys, values
