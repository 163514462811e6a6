"""Programs and processes: running them, waiting for them, and reading what they have used."""

import ctypes
import os
import re
import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

MIB = 1 << 20
ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IKADA_BUILD", ROOT / "build"))

Json = dict[str, Any]
Command = Sequence[object]

_libc = ctypes.CDLL(None)


class Trouble(Exception):
    """Why a row could not be measured."""


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def output_of(*command: object, patience_s: float = 900, **options: Any) -> str:
    try:
        done = subprocess.run(words(command), capture_output=True, text=True, timeout=patience_s,
                              stdin=subprocess.DEVNULL, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Trouble(str(error)) from error
    if done.returncode != 0:
        raise failure(command, done.returncode, done.stderr or done.stdout)
    return str(done.stdout)


def failure(command: Command, status: int, message: str) -> Trouble:
    return Trouble(f"{shlex.join(words(command))} ended with status {status}: "
                   f"{message.strip()[-1000:]}")


def find(pattern: str, text: str) -> str:
    """The first group of the first match."""
    match = re.search(pattern, text, re.MULTILINE)
    if match is None:
        raise Trouble(f"expected {pattern!r} in: {text[-1000:]}")
    return match[1]


@contextmanager
def running(command: Command, output: IO[str] | int = subprocess.DEVNULL,
            errors: IO[str] | int = subprocess.DEVNULL) -> Iterator["subprocess.Popen[bytes]"]:
    """A process that is killed, if need be, when the block ends."""
    with subprocess.Popen(words(command), stdin=subprocess.DEVNULL, stdout=output,
                          stderr=errors) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(done: Callable[[], object], what: str, patience_s: float = 60) -> None:
    """Trouble from `done`, such as a server that is not yet listening, counts as not yet."""
    deadline = time.monotonic() + patience_s
    reason = ""
    while time.monotonic() < deadline:
        try:
            if done():
                return
        except Trouble as trouble:
            reason = f"; {trouble}"
        time.sleep(0.05)
    raise Trouble(f"waited {patience_s:g} s in vain until {what}{reason}")


def scratch_folder(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ikada-compare.")))


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                 for _ in range(count)]
    return ports


def cpu_seconds(pid: int) -> float:
    """In user space and in the kernel, over all of a process's threads."""
    clock = ctypes.c_int()
    if _libc.clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        raise Trouble(f"process {pid} has ended")
    return time.clock_gettime(clock.value)


def resident_bytes(pid: int) -> int:
    return int(find(r"^VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())) * 1024


def await_quiet_disk(pids: Iterable[int]) -> None:
    """Lets one side finish its background writes, so that they do not slow the other."""
    files = [Path(f"/proc/{pid}/io") for pid in pids]

    def written() -> int:
        return sum(int(find(r"^write_bytes: (\d+)", file.read_text())) for file in files)

    def quiet() -> bool:
        before = written()
        time.sleep(0.1)
        return written() - before < MIB

    wait_until(quiet, "the disk is quiet")


def clock_hz() -> float | None:
    """The cores' mean clock rate, where the kernel tells it."""
    rates = re.findall(r"^cpu MHz\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return 1e6 * sum(map(float, rates)) / len(rates) if rates else None
