"""A call that returns has happened. These tell the other two outcomes apart."""


class Error(Exception):
    """Any failure that the cluster or the client reports."""


class NotAppliedError(Error):
    """It did not happen, and never will."""


class RefusedError(NotAppliedError):
    """It did not happen, and would not if tried again."""


class UnavailableError(NotAppliedError):
    """It did not happen, but may if tried again."""


class ConflictError(NotAppliedError):
    """What a transaction read has changed, or its snapshot is gone. Starting over may succeed."""


class UnknownOutcomeError(Error):
    """A write may have happened, or may yet. It is safe to repeat under the same request id."""


class IncompleteError(Error):
    """put_many() stopped part of the way.

    The first `written` pairs were written. `__cause__` is the outcome of the next one, and those
    after it may or may not have been written.
    """

    def __init__(self, written: int) -> None:
        super().__init__(written)
        self.written = written

    def __str__(self) -> str:
        return f"stopped after {self.written} pairs: {self.__cause__}"
