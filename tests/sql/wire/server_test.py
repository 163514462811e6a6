"""Addresses, passwords, limits on connections, and stopping."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from cluster import OWN_IP, PATIENCE_S, address_of, wait_for
from raw_client import RawClient, query, session, startup
from sql_cluster import SqlTest


class Server(SqlTest):
    def admits(self, url):
        return self.try_psql("SELECT 1", url=url).returncode == 0

    def test_the_url_names_every_node_that_answers(self):
        self.launch(3)
        described = json.loads(self.ikada("sql-url", "--json").stdout)
        self.assertEqual(described["hosts"], [f"{OWN_IP}:{17432 + node}" for node in (1, 2, 3)])
        self.assertEqual(self.ikada("sql-url").stdout, described["url"] + "\n")
        self.kill(1)
        self.assertEqual(self.psql("SELECT 1", url=described["url"]), ["1"])
        self.assertEqual(json.loads(self.ikada("sql-url", "--json").stdout)["hosts"],
                         described["hosts"][1:])

    def test_the_password_is_only_for_those_who_have_the_admin_key(self):
        self.launch(1)

        def url_from(config):
            return subprocess.run(["ikada", "--config", config, "sql-url"], capture_output=True,
                                  text=True)

        self.assertEqual(url_from(self.folder / "client.toml").stdout.strip(), self.url())
        (self.folder / "elsewhere").mkdir()
        refused = url_from((self.folder / "client.toml").rename(self.folder / "elsewhere/c.toml"))
        self.assertEqual((refused.returncode, refused.stdout), (2, ""))
        self.assertIn("admin.toml", refused.stderr)
        with self.assertRaisesRegex(psycopg.OperationalError, "password authentication failed"):
            self.connect(password="0" * 32)

    def test_the_password_rotates_with_the_admin_key_and_sessions_go_on(self):
        self.launch(1)
        old, db = self.url(), self.connect()
        db.execute("CREATE TABLE t (n int)")
        for step in "add", "switch":
            subprocess.run(["ikada", "key", step, self.folder, "admin"], check=True,
                           capture_output=True)
        new = self.ikada("sql-url").stdout.strip()
        self.assertNotEqual(new, old)
        wait_for("the new password", lambda: self.admits(new))
        self.assertTrue(self.admits(old))
        subprocess.run(["ikada", "key", "withdraw", self.folder, "admin"], check=True,
                       capture_output=True)
        wait_for("the end of the old password", lambda: not self.admits(old))
        db.execute("INSERT INTO t VALUES (1)")
        self.assertEqual(self.psql("SELECT n FROM t", url=new), ["1"])

    def test_a_new_member_and_a_restored_cluster_serve_the_tables(self):
        self.launch(1)
        self.psql("CREATE TABLE t (n int); INSERT INTO t VALUES (7)")
        adding = self.spawn("ikada", "--config", self.folder / "admin.toml", "member", "add",
                            address_of(2), "--memory-mib=96", "--log-mib=32",
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for("the new folder", (self.folder / "node2/node.toml").exists)
        self.start(2)
        self.assertEqual(adding.wait(PATIENCE_S), 0)
        self.assertEqual(self.psql("SELECT n FROM t", node=2), ["7"])

        backup, old_password = self.folder / "backup", urlsplit(self.url()).password
        self.assertEqual(self.ikada("backup", backup).returncode, 0)
        self.kill(1)
        self.folder, self.urls = self.folder / "restored", {}
        subprocess.run(["ikada", "restore", backup, self.folder, f"--node={address_of(3)}",
                        "--memory-mib=96", "--log-mib=32"], check=True, capture_output=True)
        self.start(1)
        self.assertEqual(self.psql("SELECT n FROM t"), ["7"])
        self.assertNotEqual(urlsplit(self.url()).password, old_password)

    def test_a_default_port_that_is_taken_gives_way(self):
        self.enterContext(socket.create_server((OWN_IP, 17433)))
        self.launch(1)
        self.assertNotEqual(urlsplit(self.url()).port, 17433)
        self.assertEqual(self.psql("SELECT 1"), ["1"])

    def test_a_chosen_port_that_is_taken_stops_the_node(self):
        self.enterContext(socket.create_server((OWN_IP, 17500)))
        self.init(1, f"--sql={OWN_IP}:17500")
        self.start(1, log=subprocess.PIPE)
        self.assertIn(f"cannot serve SQL at {OWN_IP}:17500".encode(),
                      self.processes[1].communicate(timeout=PATIENCE_S)[1])
        self.assertEqual(self.processes[1].returncode, 2)

    def test_it_can_be_turned_off(self):
        self.launch(1, "--sql=off")
        self.assertRaises(ConnectionRefusedError, socket.create_connection, (OWN_IP, 17433))
        self.assertEqual(self.ikada("sql-url").returncode, 2)

    def test_sessions_are_limited_and_silent_connections_keep_nobody_out(self):
        self.launch(1, "--sql-max-connections=2")
        first = session(self)
        silent = [self.enterContext(RawClient(self.url())) for _ in range(2 + 64)]
        second = session(self)
        self.assertEqual(silent[0].receive(), "closed")
        self.assertEqual(silent[-1].log_in()[-2:], ["E 53300", "closed"])
        self.assertEqual(second.ask(b"X\0\0\0\4"), ["closed"])
        session(self)
        self.assertEqual(silent[-2].ask(startup(), until="closed"), ["R", "closed"])  # after 10 s
        self.assertIn("D 1", first.ask(query("SELECT 1")))

    def test_stopping_tells_the_clients_and_keeps_only_what_was_committed(self):
        self.launch(1)
        idle, busy = session(self), session(self)
        idle.ask(query("CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2), (3)"))
        idle.ask(query("BEGIN; INSERT INTO t VALUES (4)"))
        busy.send(query("SELECT count(*) FROM " + ", ".join(f"t t{n}" for n in range(30))))
        self.processes[1].send_signal(signal.SIGTERM)
        for client in idle, busy:
            answers = client.ask(until="closed")
            self.assertEqual([a for a in answers if a[0] in "EZ"], ["E 57P01"])
        self.assertEqual(self.processes[1].wait(PATIENCE_S), 0)
        self.start(1)
        self.await_answer(1, "/readyz", 200)
        self.assertEqual(self.psql("SELECT count(*) FROM t"), ["3"])

    def test_sessions_keep_off_the_core_of_the_worker(self):
        *others, core = sorted(os.sched_getaffinity(0))
        if not others:
            self.skipTest("this needs two cores")
        self.launch(1, f"--cores={core}")
        self.psql("SELECT 1")
        threads = Path(f"/proc/{self.processes[1].pid}/task").iterdir()
        sql, = (int(each.name) for each in threads if (each / "comm").read_text() == "sql\n")
        self.assertEqual(os.sched_getaffinity(sql), set(others))
