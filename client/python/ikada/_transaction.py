import ctypes
import weakref
from collections.abc import Callable
from typing import Generic, Self, TypeVar

from ._arguments import c_bytes, c_limit, c_range, signed
from ._calls import Handle, call
from ._cursor import Cursor
from ._native import Body, Status, lib
from ._types import Data

T = TypeVar("T")


class Transaction:
    """An interactive, strictly serializable transaction. For one thread.

    It reads from one snapshot and sees its own writes. As a context manager it commits at the end
    of the block, or rolls back if the block raises.
    """

    def __init__(self, handle: Handle, *, borrowed: bool = False) -> None:
        self._handle: Handle | None = handle
        self._borrowed = borrowed
        self._cursors: weakref.WeakSet[Cursor] = weakref.WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and self._handle is not None:
            self.commit()
        self._end()

    def get(self, key: Data) -> bytes | None:
        return call(lib.ikada_transaction_get, self._open(), c_bytes(key)).value()

    def scan(self, prefix: Data = b"", *, begin: Data = b"", end: Data = b"",
             limit: int | None = None, reverse: bool = False) -> Cursor:
        handle = self._open()
        keys = c_range(prefix, begin, end)
        cursor = Cursor(lib.ikada_transaction_scan(handle, keys, c_limit(limit), reverse), handle)
        self._cursors.add(cursor)
        return cursor

    def put(self, key: Data, value: Data) -> None:
        lib.ikada_transaction_put(self._open(), c_bytes(key), c_bytes(value))

    def delete(self, key: Data) -> None:
        lib.ikada_transaction_del(self._open(), c_bytes(key))

    def delete_range(self, prefix: Data = b"", *, begin: Data = b"", end: Data = b"") -> None:
        lib.ikada_transaction_del_range(self._open(), c_range(prefix, begin, end))

    def add(self, key: Data, amount: int) -> int:
        amount = signed("amount", amount)
        return call(lib.ikada_transaction_add, self._open(), c_bytes(key), amount).sum()

    def commit(self) -> int:
        """Returns the version. Raises ConflictError if anything that it read has changed."""
        self._require_owned()
        try:
            return call(lib.ikada_transaction_commit, self._open()).checked().version
        finally:
            self._end()

    def rollback(self) -> None:
        self._require_owned()
        self._end()

    def _open(self) -> Handle:
        if self._handle is None:
            raise ValueError("the transaction has ended")
        return self._handle

    def _require_owned(self) -> None:
        if self._borrowed:
            raise ValueError("under transact(), return to commit and raise to roll back")

    def _end(self) -> None:
        for cursor in self._cursors:
            cursor.close()
        self._handle = None


class Rerun(Generic[T]):
    """Lends a function to ikada_transact(), and carries its value or exception back across C."""

    def __init__(self, body: Callable[[Transaction], T]) -> None:
        self._body = body
        self._value: T
        self._error: BaseException | None = None

    def run(self, client: Handle) -> T:
        answer = call(lib.ikada_transact, client, Body(self._attempt), None)
        if answer.status == Status.ABANDONED or self._is_exiting():
            # With no error, a signal handler raised before _attempt() could catch anything.
            raise self._error or KeyboardInterrupt()
        answer.checked()
        return self._value

    def _is_exiting(self) -> bool:
        return self._error is not None and not isinstance(self._error, Exception)

    def _attempt(self, pointer: int, _: None, finished: "ctypes._Pointer[ctypes.c_bool]") -> None:
        if self._is_exiting():
            return
        self._error = None
        transaction = Transaction(Handle(pointer, lambda _: None), borrowed=True)
        try:
            self._value = self._body(transaction)
            finished[0] = True
        except BaseException as error:
            self._error = error
        finally:
            transaction._end()
