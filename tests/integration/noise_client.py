"""A client that shares no code with Ikada: docs/link.md and docs/protocol.md over dissononce.

usage: noise_client.py CLIENT.TOML put KEY VALUE | get KEY

It talks to the first node in the file, which must lead, and sends no fragments.
"""

import hashlib
import hmac
import ipaddress
import os
import socket
import sys
import tomllib
from struct import pack, unpack_from

from dissononce.extras.meta.protocol.factory import NoiseProtocolFactory

ROLES = {"read-only": 1, "read-write": 2, "admin": 3}
HELLO, WELCOME, DATA = b"IK\x02\x01", b"IK\x02\x02", b"IK\x02\x03"
VERSIONS = pack("<II", 2, 2)
WHOLE = b"\x01"
SUBMIT, SESSION_OPENED, WRITE_REPLY, READ, READ_REPLY = range(2, 7)


def mac(key, data):
    return hmac.digest(key, data, hashlib.sha256)


def sized(data):
    size, prefix = len(data), b""
    while size >= 0x80:
        size, prefix = size >> 7, prefix + bytes([size & 0x7F | 0x80])
    return prefix + bytes([size]) + data


def take_sized(data):
    """Splits off a leading `bytes` field."""
    size = 0
    for at, byte in enumerate(data):
        size |= (byte & 0x7F) << 7 * at
        if byte < 0x80:
            return data[at + 1:][:size], data[at + 1 + size:]
    raise ValueError("a size does not end")


class Link:
    def __init__(self, settings):
        host, port = settings["nodes"][0].split(":")
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.connect((host, int(port)))
        self.socket.settimeout(1)

        role_name, digits = settings["key"].split(":")
        role, secret = bytes([ROLES[role_name]]), bytes.fromhex(digits)
        key_id = mac(secret, b"ikada key id" + role)[:8]
        stamp_key = mac(secret, b"ikada stamp")
        prologue = b"ikada link 2" + pack("<Q", int(settings["cluster"], 16)) + role + key_id
        prologue += pack("<IH", int(ipaddress.IPv4Address(host)), int(port))

        protocol = NoiseProtocolFactory().get_noise_protocol("Noise_NNpsk0_25519_AESGCM_SHA256")
        noise, first = protocol.create_handshakestate(), bytearray()
        noise.initialize(protocol.pattern, True, prologue, psks=(secret,))
        noise.write_message(b"", first)
        hello = HELLO + bytes(4) + key_id + VERSIONS + first
        stamp = mac(stamp_key, prologue + hello)[:16]

        def welcomes(reply):
            return reply[:4] == WELCOME and reply[64:] == mac(stamp_key, stamp + reply[:64])[:16]

        welcome = self.repeat(lambda: hello + stamp, lambda reply: welcomes(reply) and reply)
        self.sending, self.receiving = noise.read_message(welcome[16:64], bytearray())
        self.id, self.counter = welcome[4:8], 0

    def repeat(self, request, answer_in):
        for _ in range(60):
            self.socket.send(request())
            try:
                while not (answer := answer_in(self.socket.recv(9000))):
                    pass
                return answer
            except TimeoutError:
                continue
        sys.exit("no answer")

    def seal(self, frames):
        header = DATA + self.id + pack("<Q", self.counter)
        self.sending.set_nonce(self.counter)
        self.counter += 1
        return header + self.sending.encrypt_with_ad(header, frames)

    def call(self, tag, fields, reply_tag):
        def answer_in(datagram):
            if datagram[:8] != DATA + self.id:
                return None
            self.receiving.set_nonce(unpack_from("<Q", datagram, 8)[0])
            frames = self.receiving.decrypt_with_ad(datagram[:16], datagram[16:])
            while frames[:1] == WHOLE:
                message, frames = take_sized(frames[1:])
                if message[2] == reply_tag:
                    return message[3:]
            return None

        frame = WHOLE + sized(pack("<HB", 0, tag) + fields)
        return self.repeat(lambda: self.seal(frame), answer_in)


def put(link, key, value):
    opened = link.call(SUBMIT, pack("<QB8sQ", 0, 0, os.urandom(8), 0), SESSION_OPENED)
    write = pack("<QB8sQQI?", 0, 1, opened[8:16], 1, 1, 0, False)
    reply = link.call(SUBMIT, write + b"\x00" + sized(key) + sized(value), WRITE_REPLY)
    if reply[24:26] != bytes(2):  # the verdict Applied, and the result Written
        sys.exit("the write was not applied")


def get(link, key):
    reply = link.call(READ, pack("<QBIQ?B", 1, 0, 0, 0, False, 0) + sized(key), READ_REPLY)
    if unpack_from("<Q", reply, 18)[0] == 0:
        sys.exit("no such key")
    print(take_sized(reply[26:])[0].decode())


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        connected = Link(tomllib.load(file))
    {"put": put, "get": get}[sys.argv[2]](connected, *map(os.fsencode, sys.argv[3:]))
