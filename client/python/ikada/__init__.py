"""The client of Ikada, a replicated, ordered key-value store.

    with ikada.connect("demo/client.toml") as client:
        client.put("greeting", "hello")
        print(client.get("greeting"))

Keys and values go in as bytes, or as str, which is sent as UTF-8. They come out as bytes.
"""

from ._client import Client, connect
from ._cursor import Cursor
from ._errors import (
    ConflictError,
    Error,
    IncompleteError,
    NotAppliedError,
    RefusedError,
    UnavailableError,
    UnknownOutcomeError,
)
from ._transaction import Transaction
from ._txn import Txn
from ._types import Data, Row, Step, TxnResult

__all__ = [
    "Client",
    "ConflictError",
    "Cursor",
    "Data",
    "Error",
    "IncompleteError",
    "NotAppliedError",
    "RefusedError",
    "Row",
    "Step",
    "Transaction",
    "Txn",
    "TxnResult",
    "UnavailableError",
    "UnknownOutcomeError",
    "connect",
]
