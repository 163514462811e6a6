"""From Python's values to the C interface's. ctypes would wrap a number that does not fit."""

import operator
from array import array
from collections.abc import Sequence

from ._native import Bytes, Range, ReadOptions, Strings
from ._types import Data


def to_bytes(data: Data) -> bytes:
    if isinstance(data, bytes):
        return data
    if isinstance(data, str):
        return data.encode()
    if isinstance(data, (bytearray, memoryview)):
        return bytes(data)
    raise TypeError(f"expected bytes or str, not {type(data).__name__}")


def c_bytes(data: Data) -> Bytes:
    encoded = to_bytes(data)
    return Bytes(encoded, len(encoded))


def c_request_id(request_id: Data | None) -> Bytes:
    if request_id is None:
        return Bytes()
    encoded = c_bytes(request_id)
    if encoded.size == 0:
        raise ValueError("a request id must not be empty")
    return encoded


def c_strings(strings: Sequence[Data]) -> Strings:
    encoded = [data if isinstance(data, bytes) else to_bytes(data) for data in strings]
    return Strings(b"".join(encoded), array("L", map(len, encoded)).tobytes())


def c_range(prefix: Data, begin: Data, end: Data) -> Range:
    return Range(c_bytes(begin), c_bytes(end), c_bytes(prefix))


def c_read_options(stale: bool, from_node: int) -> ReadOptions:
    return ReadOptions(within("from_node", from_node, 0, 2**32 - 1), stale)


def c_limit(limit: int | None) -> int:
    return 2**64 - 1 if limit is None else unsigned("limit", limit)


def signed(name: str, number: int) -> int:
    return within(name, number, -(2**63), 2**63 - 1)


def unsigned(name: str, number: int) -> int:
    return within(name, number, 0, 2**64 - 1)


def within(name: str, number: int, least: int, most: int) -> int:
    if not least <= operator.index(number) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number
