"""etcd: three members on loopback, under h2load. Every request is for one and the same key."""

import json
import struct
from contextlib import ExitStack

from .system import (Json, Trouble, find, free_ports, output_of, running, scratch_folder,
                     wait_until)

PACKAGES = ["etcd-server", "etcd-client", "nghttp2-client"]

_KEY = "k" * 16


def _field(number: int, text: str) -> bytes:
    """A Protocol Buffers field of under 128 bytes."""
    return bytes([number << 3 | 2, len(text)]) + text.encode()


_REQUESTS = {"Put": _field(1, _KEY) + _field(2, "v" * 64), "Range": _field(1, _KEY)}


def _start(stack: ExitStack) -> str:
    """Returns the leader's URL."""
    urls = [f"http://127.0.0.1:{port}" for port in free_ports(6)]
    for_clients, for_peers = urls[:3], urls[3:]
    members = ",".join(f"n{number}={url}" for number, url in enumerate(for_peers))
    for number, (client, peer) in enumerate(zip(for_clients, for_peers)):
        stack.enter_context(running([
            "etcd", "--name", f"n{number}", "--data-dir", scratch_folder(stack),
            "--initial-cluster", members, "--logger", "zap", "--log-level", "error",
            "--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer,
            "--listen-client-urls", client, "--advertise-client-urls", client]))
    endpoints = ",".join(for_clients)
    wait_until(lambda: _control(endpoints, "put", _KEY, "v" * 64), "etcd takes a write")
    return next(str(member["Endpoint"])
                for member in json.loads(_control(endpoints, "endpoint", "status"))
                if member["Status"]["leader"] == member["Status"]["header"]["member_id"])


def _control(endpoints: str, *command: str) -> str:
    return output_of("etcdctl", "--endpoints", endpoints, "--write-out", "json", *command)


def measure(method: str, connections: int, streams: int, seconds: int) -> Json:
    """It is started anew each time, since even an idle etcd would disturb the others."""
    with ExitStack() as stack:
        leader = _start(stack)
        body = scratch_folder(stack) / "request"
        body.write_bytes(struct.pack(">?I", False, len(_REQUESTS[method])) + _REQUESTS[method])
        text = output_of("h2load", "--duration", seconds, "--clients", connections,
                         "--max-concurrent-streams", streams, "--data", body,
                         "--header", "content-type: application/grpc", "--header", "te: trailers",
                         f"{leader}/etcdserverpb.KV/{method}")
        answered = int(find(r"(\d+) succeeded", text))
        # To h2load, a gRPC error is a success.
        version = json.loads(_control(leader, "get", _KEY))["kvs"][0]["version"]
        if method == "Put" and version < answered:
            raise Trouble(f"etcd answered {answered} puts, but applied only {version}")
    return {"ops_per_s": answered / seconds, "method": method, "in_flight": connections * streams}
