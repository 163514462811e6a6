"""<ikada/ikada.h>, declared for ctypes, which releases the GIL during each call."""

import ctypes
import enum
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class Status(enum.IntEnum):
    OK = 0
    NOT_FOUND = 1
    CONFLICT = 2
    REFUSED = 3
    UNAVAILABLE = 4
    UNKNOWN = 5
    ABANDONED = 6


class Bytes(ctypes.Structure):
    _fields_ = [("data", c_char_p), ("size", c_size_t)]


class BytesOut(ctypes.Structure):
    """The same from C, where reading a c_char_p would stop at the first zero."""

    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Range(ctypes.Structure):
    _fields_ = [("begin", Bytes), ("end", Bytes), ("prefix", Bytes)]


class ReadOptions(ctypes.Structure):
    _fields_ = [("from_node", c_uint32), ("stale", c_bool)]


class Strings(ctypes.Structure):
    _fields_ = [("data", c_char_p), ("sizes", c_char_p)]


ITEM_FORMAT = "PNPNQq?0Q"  # ikada_item, for the struct module
Body = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, POINTER(c_bool))

_HANDLE = c_void_p
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # what it returns, then what it takes
    "result_new": (_HANDLE,),
    "result_free": (None, _HANDLE),
    "result_reason": (c_char_p, _HANDLE),
    "result_version": (c_uint64, _HANDLE),
    "result_count": (c_size_t, _HANDLE),
    "result_items": (c_void_p, _HANDLE),
    "result_bytes": (BytesOut, _HANDLE),
    "connect": (c_int, c_char_p, c_uint32, POINTER(_HANDLE), _HANDLE),
    "client_free": (None, _HANDLE),
    "get": (c_int, _HANDLE, Bytes, ReadOptions, _HANDLE),
    "put": (c_int, _HANDLE, Bytes, Bytes, Bytes, _HANDLE),
    "del": (c_int, _HANDLE, Bytes, Bytes, _HANDLE),
    "add": (c_int, _HANDLE, Bytes, c_int64, Bytes, _HANDLE),
    "put_many": (c_int, _HANDLE, c_size_t, Strings, Strings, _HANDLE),
    "get_many": (c_int, _HANDLE, c_size_t, Strings, ReadOptions, _HANDLE),
    "scan": (_HANDLE, _HANDLE, Range, c_uint64, c_bool, ReadOptions),
    "cursor_free": (None, _HANDLE),
    "cursor_next": (c_int, _HANDLE, c_size_t, _HANDLE),
    "txn_new": (_HANDLE,),
    "txn_free": (None, _HANDLE),
    "txn_if_version": (None, _HANDLE, Bytes, c_uint64),
    "txn_if_value": (None, _HANDLE, Bytes, Bytes),
    "txn_if_absent": (None, _HANDLE, Bytes),
    "txn_if_unchanged": (None, _HANDLE, Range, c_uint64, c_uint64),
    "txn_get": (None, _HANDLE, Bytes),
    "txn_put": (None, _HANDLE, Bytes, Bytes),
    "txn_del": (None, _HANDLE, Bytes),
    "txn_del_range": (None, _HANDLE, Range),
    "txn_add": (None, _HANDLE, Bytes, c_int64),
    "txn_otherwise": (None, _HANDLE),
    "commit": (c_int, _HANDLE, _HANDLE, Bytes, _HANDLE),
    "begin": (_HANDLE, _HANDLE),
    "transaction_free": (None, _HANDLE),
    "transaction_get": (c_int, _HANDLE, Bytes, _HANDLE),
    "transaction_add": (c_int, _HANDLE, Bytes, c_int64, _HANDLE),
    "transaction_scan": (_HANDLE, _HANDLE, Range, c_uint64, c_bool),
    "transaction_put": (None, _HANDLE, Bytes, Bytes),
    "transaction_del": (None, _HANDLE, Bytes),
    "transaction_del_range": (None, _HANDLE, Range),
    "transaction_commit": (c_int, _HANDLE, _HANDLE),
    "transact": (c_int, _HANDLE, Body, c_void_p, _HANDLE),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("libikada.so")))
    for name, (returns, *takes) in _SIGNATURES.items():
        function = getattr(library, "ikada_" + name)
        function.restype = returns
        function.argtypes = takes
    return library


lib = _load()
