from typing import NamedTuple, TypeAlias

Data: TypeAlias = bytes | bytearray | memoryview | str


class Row(NamedTuple):
    key: bytes
    value: bytes
    version: int


class Step(NamedTuple):
    """What one step of a Txn came to."""

    found: bool  # from get and delete: the key existed
    value: bytes  # from get
    version: int  # from get
    sum: int  # from add


class TxnResult(NamedTuple):
    succeeded: bool  # every guard held
    version: int
    steps: list[Step]  # one for each step of the branch that ran

    def __bool__(self) -> bool:
        return self.succeeded
