"""TLS, on an address that is not loopback's, in a network namespace of the tests' own."""

import ctypes
import hashlib
import ssl
import subprocess
import unittest

from cluster import OWN_IP, PATIENCE_S, tool
from raw_client import SSL_REQUEST, RawClient, query, startup
from sql_cluster import SqlTest

CLONE_NEWNET = 0x40000000
OPEN_IP = "192.0.2.1"


def start_tls(client):
    client.send(SSL_REQUEST)
    assert client.read(1) == b"S"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    client.socket = context.wrap_socket(client.socket)
    return hashlib.sha256(client.socket.getpeercert(binary_form=True)).digest()


class Certificates(SqlTest):
    def setUp(self):
        self.init(1, "--sql-certificate=a.crt", "--sql-private-key=a.key")
        self.make_certificate("a")

    def make_certificate(self, name):
        subprocess.run([tool("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-noenc", "-subj", "/CN=test", "-addext",
                        f"subjectAltName=IP:{OWN_IP}", "-out", f"{name}.crt", "-keyout",
                        f"{name}.key"], cwd=self.folder / "node1", check=True, capture_output=True)

    def test_a_client_can_verify_the_node_and_move_much_data(self):
        self.start(1)
        db = self.connect(sslmode="verify-full", sslrootcert=self.folder / "node1/a.crt",
                          channel_binding="require")
        text = "筏" * 1_000_000
        self.assertEqual(db.execute("SELECT %s::text", [text]).fetchone(), (text,))
        self.assertFalse(self.connect(sslmode="disable").pgconn.ssl_in_use)

    def test_channel_binding_cannot_be_faked_or_talked_away(self):
        self.start(1)
        bound = {"mechanism": "SCRAM-SHA-256-PLUS", "header": "p=tls-server-end-point,,"}
        for login, outcome in [(lambda own: {**bound, "binding": own}, "Z I"),
                               (lambda own: {**bound, "binding": own[::-1]}, "E 08P01"),
                               (lambda own: {"header": "y,,"}, "E 08P01"),
                               (lambda own: {"header": "n,,"}, "Z I")]:
            client = self.enterContext(RawClient(self.url()))
            self.assertIn(outcome, client.log_in(**login(start_tls(client))))

    def test_clear_text_behind_the_request_for_tls_is_refused(self):
        self.start(1)
        client = self.enterContext(RawClient(self.url()))
        self.assertEqual(client.ask(SSL_REQUEST, startup()), ["E 08P01", "closed"])

    def test_a_key_that_does_not_fit_or_a_missing_file_is_named(self):
        def complaint():
            self.start(1, log=subprocess.PIPE)
            log = self.processes[1].communicate(timeout=PATIENCE_S)[1].decode()
            self.assertEqual(self.processes[1].returncode, 2)
            return log

        self.make_certificate("b")
        (self.folder / "node1/b.key").replace(self.folder / "node1/a.key")
        self.assertRegex(complaint(), "a.key as the certificate's PEM key.*mismatch")
        (self.folder / "node1/a.crt").unlink()
        self.assertRegex(complaint(), "a.crt as a PEM certificate: No such file")


class OffLoopback(SqlTest):
    @classmethod
    def setUpClass(cls):
        if ctypes.CDLL(None).unshare(CLONE_NEWNET) != 0:
            raise unittest.SkipTest("network namespaces need root")
        for words in "link set lo up", f"address add {OPEN_IP}/32 dev lo":
            subprocess.run([tool("ip"), *words.split()], check=True)

    def test_tls_is_required_and_works_without_a_certificate(self):
        self.launch(1, f"--sql={OPEN_IP}:7432")
        self.assertTrue(self.url().endswith("?sslmode=require&channel_binding=require"))
        self.assertEqual(self.psql("SELECT 1"), ["1"])
        clear = self.enterContext(RawClient(self.url()))
        self.assertEqual(clear.ask(startup()), ["E 28000", "closed"])

        secret = self.enterContext(RawClient(self.url()))
        start_tls(secret)
        secret.log_in()
        self.assertIn("D 1", secret.ask(query("SELECT 1")))
        self.processes[1].terminate()
        self.assertEqual(secret.ask(), ["E 57P01", "closed"])
