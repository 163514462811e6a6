"""PostgreSQL's protocol, message by message, for what no driver would send."""

import base64
import hashlib
import hmac
import socket
import struct
from urllib.parse import urlsplit

from cluster import PATIENCE_S

SSL_REQUEST = struct.pack("!ihh", 8, 1234, 5679)
GSS_REQUEST = struct.pack("!ihh", 8, 1234, 5680)


def texts(*strings):
    return b"".join(string.encode() + b"\0" for string in strings)


def counted(code, items):
    return struct.pack(f"!H{len(items)}{code}", len(items), *items)


def sized(data):
    return struct.pack("!i", -1) if data is None else struct.pack("!i", len(data)) + data


def message(kind, body=b""):
    return kind.encode() + struct.pack("!i", len(body) + 4) + body


def startup(version=(3, 0), **parameters):
    pairs = [text for pair in {"user": "ikada", **parameters}.items() for text in pair]
    return message("", struct.pack("!hh", *version) + texts(*pairs, ""))


def query(text):
    return message("Q", texts(text))


def parse(text, name="", oids=()):
    return message("P", texts(name, text) + counted("i", oids))


def bind(*values, statement="", portal="", formats=(), results=()):
    return message("B", texts(portal, statement) + counted("h", formats)
                   + struct.pack("!H", len(values)) + b"".join(map(sized, values))
                   + counted("h", results))


def execute(portal="", rows=0):
    return message("E", texts(portal) + struct.pack("!i", rows))


def run(text, *values):
    return parse(text) + bind(*values) + execute()


def describe(target, name=""):
    return message("D", texts(target + name))


def close(target, name=""):
    return message("C", texts(target + name))


SYNC = message("S")
FLUSH = message("H")


def _summary(kind, body):
    """Its type, and for some types what matters most in it, such as "E 42601" or "D 1|NULL"."""
    if kind in "EN":
        return f"{kind} " + next(f[1:] for f in body.split(b"\0") if f.startswith(b"C")).decode()
    if kind in "CSZ":
        return f"{kind} " + body.rstrip(b"\0").replace(b"\0", b"=").decode()
    if kind != "D":
        return kind
    cells, at = [], 2
    while at < len(body):
        size, = struct.unpack_from("!i", body, at)
        cells.append("NULL" if size < 0 else body[at + 4:at + 4 + size].decode("latin-1"))
        at += 4 + max(size, 0)
    return "D " + "|".join(cells)


class RawClient:
    def __init__(self, url):
        """Without a scheme, `url` is the path of a Unix socket."""
        self._url = urlsplit(url)
        if self._url.scheme:
            self.socket = socket.create_connection((self._url.hostname, self._url.port))
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(url)
        self.socket.settimeout(PATIENCE_S)
        self.bodies = {}  # the latest of each type

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, *messages):
        if messages:
            self.socket.sendall(b"".join(messages))

    def read(self, count):
        data = b""
        while len(data) < count and (more := self.socket.recv(count - len(data))):
            data += more
        return data

    def receive(self):
        """The summary of the next message, or "closed"."""
        if not (header := self.read(5)):
            return "closed"
        kind, length = struct.unpack("!ci", header)
        body = self.bodies[kind.decode()] = self.read(length - 4)
        return _summary(kind.decode(), body)

    def ask(self, *messages, until="Z"):
        self.send(*messages)
        answers = [self.receive()]
        while answers[-1].split()[0] not in (until, "closed"):
            answers.append(self.receive())
        return answers

    def log_in(self, header="n,,", binding=b"", mechanism="SCRAM-SHA-256", **parameters):
        """Returns what follows the last message that it could send."""
        self.ask(startup(**parameters), until="R")
        first = "n=,r=fyko+d2lbbFgONRv9qkxdawL"
        answers = self.ask(message("p", texts(mechanism) + sized(f"{header}{first}".encode())),
                           until="R")
        if answers != ["R"]:
            return answers
        challenge = self.bodies["R"][4:].decode()
        nonce, salt, iterations = (part[2:] for part in challenge.split(","))
        salted = hashlib.pbkdf2_hmac("sha256", self._url.password.encode(), base64.b64decode(salt),
                                     int(iterations))
        key = hmac.digest(salted, b"Client Key", "sha256")
        final = f"c={base64.b64encode(header.encode() + binding).decode()},r={nonce}"
        signature = hmac.digest(hashlib.sha256(key).digest(),
                                f"{first},{challenge},{final}".encode(), "sha256")
        proof = base64.b64encode(bytes(a ^ b for a, b in zip(key, signature)))
        return self.ask(message("p", f"{final},p=".encode() + proof))


def session(test, **parameters):
    """A client that has logged in, until the test ends."""
    client = test.enterContext(RawClient(test.url()))
    test.assertEqual(client.log_in(**parameters)[-1], "Z I")
    return client
