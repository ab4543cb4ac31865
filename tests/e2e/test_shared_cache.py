import concurrent.futures
import contextlib
import hashlib
import http.client
import shutil
import socket
import sqlite3
import ssl
import subprocess
import time

import grpc

from harness import BUILD, ROOT, WALKER, script, team, team_grpc, wait_until
from team import Logged, TeamTest, free_port, make_certificate


def blob(content):
    """As a stream for PutBlob, with its digest."""
    digest = hashlib.sha256(content).digest()
    frame = subprocess.run(["zstd", "-q", f"--stream-size={len(content)}"], input=content, capture_output=True, check=True).stdout
    return iter([team.BlobChunk(data=frame, digest=digest)]), digest


class Sharing(TeamTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def database(self):
        return contextlib.closing(sqlite3.connect(self.data / "cache.db", isolation_level=None))

    def stored(self, source):
        """The job key and the result of a source that has been uploaded."""
        with self.database() as database:
            key, record = database.execute("SELECT job_key, record FROM results JOIN input_lists ON input_list = input_lists.id "
                                           "WHERE instr(paths, ?)", (source.encode(),)).fetchone()
        return team.PutResultRequest(job_key=key, result=type(team.PutResultRequest().result).FromString(record))

    def test_what_one_has_built_nobody_builds_again(self):
        first, second = self.checkout(), self.checkout({"a.rhai": script().replace("\n", "\r\n"), "walk.bvh": WALKER})
        self.assertEqual(self.build(self.checkout(), self.read).counts, (2, 0, 0))
        self.assertEqual(self.cache("stats")["results"], 0)
        self.assertEqual(self.build(first, self.write).counts, (2, 0, 0))
        done = self.build(second, self.read)
        self.assertEqual((done.counts, done.messages, second.outputs()), ((0, 2, 0), [], first.outputs()))
        self.assertEqual(self.cache("stats", token=self.read)["writers"], {"ci": 2})
        self.server.stop()
        shutil.rmtree(second / "Generated")
        done = self.build(second, self.read)
        self.assertEqual((done.counts, done.messages, second.outputs()), ((0, 2, 0), [], first.outputs()))

    def test_what_was_built_without_the_server_reaches_it_later(self):
        project = self.checkout()
        time.sleep(0.025)
        project.build()
        self.assertEqual(len(self.build(project, self.write, "--remote", f"127.0.0.1:{free_port()}").messages), 1)
        self.assertEqual((self.build(project, self.read).counts, self.cache("stats")["results"]), ((0, 2, 0), 0))
        self.assertEqual((self.build(project, self.write).counts, self.cache("stats")["results"]), ((0, 2, 0), 2))
        self.assertEqual(self.build(self.checkout(), self.read).counts, (0, 2, 0))
        self.server.stop()
        self.assertEqual(self.build(project, self.write).messages, [])  # It remembers that there is nothing to offer.

    def test_an_upload_that_failed_is_made_up_for(self):
        project = self.checkout()
        time.sleep(0.025)
        self.server.stop()
        self.assertEqual(self.build(project, self.write).counts, (2, 0, 0))
        self.serve(port=self.server.port)
        self.assertEqual((self.build(project, self.write).counts, self.cache("stats")["results"]), ((0, 2, 0), 2))

    def test_a_purged_result_does_not_come_back_from_those_who_fetched_it(self):
        self.build(self.checkout(), self.write)
        second = self.checkout()
        self.build(second, self.read)
        self.cache("purge", "--writer", "ci")
        self.assertEqual((self.build(second, self.write).counts, self.cache("stats")["results"]), ((0, 2, 0), 0))

    def test_a_daemon_uploads_what_it_built_before_the_login(self):
        project = self.checkout()
        project.save("sinew.toml", f'remote = "{self.server.address}"')
        project.daemon(env=self.env).settled()
        project.run("login", self.server.address, env=self.env, input=self.write + "\n")
        project.run("build", env=self.env)
        wait_until(lambda: self.cache("stats")["results"] == 2, "both are uploaded")

    def test_a_build_uses_its_own_token_and_not_a_daemons(self):
        project = self.checkout()
        project.daemon("--remote", self.server.address, env={**self.env, "SINEW_TOKEN": self.read}).settled()
        self.build(project, self.write)
        self.assertEqual(self.cache("stats")["results"], 2)

    def test_a_daemon_uploads_what_is_saved(self):
        project = self.checkout()
        project.save("sinew.toml", f'remote = "{self.server.address}"')
        project.run("login", self.server.address, env=self.env, input=self.write + "\n")
        project.daemon(env=self.env).settled()
        project.save("a.rhai", script(5))
        wait_until(lambda: self.cache("stats")["results"] == 3, "the save is uploaded")

    def test_a_dead_silent_or_refusing_server_costs_one_warning_and_one_deadline(self):
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        files = {f"{i}.rhai": script(i + 1) for i in range(60)}
        for address, token, cause in ((f"127.0.0.1:{free_port()}", self.write, "cannot be reached"), (self.server.address, "wrong\n\u00e9", "does not accept the token"),
                                      (f"127.0.0.1:{silent.getsockname()[1]}", self.write, "does not answer in time")):
            start = time.monotonic()
            done = self.build(self.checkout(files), token, "--remote", address)
            self.assertEqual((done.counts, len(done.messages)), ((60, 0, 0), 1))
            self.assertIn(cause, done.messages[0])
            self.assertLess(time.monotonic() - start, 7.9)  # Four rounds of look-ups would wait 8 s.

    def test_two_results_that_disagree_quarantine_their_key_until_it_is_purged(self):
        project = self.checkout()
        self.build(project, self.write)
        request = self.stored("a.rhai")
        rogue = self.bearer(self.token("write", "rogue"))
        self.server.cache.PutResult(request, **rogue)
        chunks, request.result.artifacts[0].digest = blob(b"other")
        self.assert_refused("FAILED_PRECONDITION", self.server.cache.PutResult, request, **rogue)
        self.server.cache.PutBlob(chunks, **rogue)
        self.assert_refused("ALREADY_EXISTS", self.server.cache.PutResult, request, **rogue)
        entry, = self.cache("stats")["quarantined"]
        self.assertEqual((entry["writers"], entry["artifact"], [entry["key"]]), (["ci", "rogue"], "a.controller", project.json("why", "a.rhai")[0]["keys"]))
        for _ in range(2):
            done = self.build(self.checkout(), self.write)
            self.assertEqual(done.counts, (1, 1, 0))
            self.assertIn("quarantined", done.messages[0])
        self.assertIn("can write", self.cache("purge", "--key", entry["key"], token=self.read, status=1))
        self.assertEqual(self.cache("purge", "--key", entry["key"])["dropped"], 1)
        self.build(self.checkout(), self.token("write", "other"))
        self.assertEqual(self.cache("purge", "--writer", "ci")["dropped"], 1)
        self.assertEqual(self.cache("stats")["writers"], {"other": 1})

    def test_a_blob_is_checked_on_its_way_in_and_on_its_way_out(self):
        chunks, _ = blob(b"content")
        self.assert_refused("DATA_LOSS", self.server.cache.PutBlob, iter([team.BlobChunk(data=next(chunks).data, digest=bytes(32))]), **self.bearer())
        self.assert_refused("DATA_LOSS", self.server.cache.PutBlob, blob(bytes(2 << 20))[0], **self.bearer())
        self.build(self.checkout(), self.write)
        for check in (lambda: self.assertEqual(self.cache("verify", status=1)["dropped"], 2), lambda: None):
            with self.database() as database:
                database.execute("UPDATE chunks SET data = ?", (next(blob(b"wrong")[0]).data,))
            check()
            project = self.checkout()
            self.assertEqual(self.build(project, self.write).counts, (2, 0, 0))
            self.assert_built_right(project)
        self.assertEqual(self.cache("verify"), {"checked": 4, "dropped": 0})
        self.assertEqual(self.build(self.checkout(), self.read).counts, (0, 2, 0))

    def test_a_result_can_name_no_file_but_its_jobs_own(self):
        self.build(self.checkout({"a.rhai": script()}), self.write)
        honest = self.stored("a.rhai")
        for name in ("../a.controller", "a@/../../x.controller", "a@..\\..\\x.controller", "/tmp/a.controller", "..", ".sinew-outputs", "a.cs", "b.controller", None):
            self.cache("purge", "--all")
            request = team.PutResultRequest()
            request.CopyFrom(honest)
            chunks, request.result.artifacts[0].digest = blob(b"planted")
            if name is None:
                request.result.requirements.add(model=b"walk.bvh", stem=b"../../planted")
            else:
                request.result.artifacts[0].name = name
            self.server.cache.PutBlob(chunks, **self.bearer())
            self.server.cache.PutResult(request, **self.bearer())
            project = self.checkout({"a.rhai": script()})
            self.assertIn("cannot make", self.build(project, self.read).messages[0])
            self.assertEqual([path for path in project.outside.rglob("*") if path.is_file() and path.read_bytes() == b"planted"], [])
            self.assertEqual(project.assets(), ["a.controller"])

    def test_the_cache_keeps_within_its_limit_and_no_result_outlives_its_blobs(self):
        self.server.stop()
        self.serve("--cache-megabytes", 2)
        files = {f"{i}.bvh": WALKER for i in range(150)}
        self.build(self.checkout(files), self.write)
        stats = self.cache("stats")
        self.assertTrue(0 < stats["results"] < 150 and stats["bytes"] <= 2 << 20, stats)
        done = self.build(self.checkout(files), self.read)
        self.assertEqual((done.counts[1], done.messages), (stats["results"], []))
        self.assertEqual(self.cache("gc", "--older-than", 1)["dropped"], 0)
        self.cache("gc", "--older-than", 1e-9)
        self.assertEqual(self.cache("stats")["results"], 0)

    def test_a_backup_of_a_running_server_serves_and_a_damaged_cache_keeps_the_tokens(self):
        self.build(self.checkout(), self.write)
        copy = self.project.outside / "copy"
        self.project.run("backup", "--data", self.data, "--to", copy, program="sinewd")
        self.project.run("backup", "--data", self.data, "--to", copy, program="sinewd", status=1)
        self.server.kill()
        (self.data / "cache.db").write_bytes(b"no database" * 1000)
        (self.data / "cache.db-wal").unlink()
        self.serve()
        self.assertEqual(self.cache("stats")["results"], 0)
        self.data = copy
        self.serve()
        self.assertEqual(self.build(self.checkout(), self.read).counts, (0, 2, 0))

    def test_a_projects_own_cache_has_the_same_commands(self):
        project = self.checkout()
        self.assertEqual((project.json("cache", "stats")[0]["results"], (project / ".sinew").exists()), (0, False))
        project.build()
        self.assertIn("2 results", project.run("cache", "stats").stdout)
        self.assertEqual(project.json("cache", "verify"), [{"checked": 4, "dropped": 0}])
        project.run("cache", "purge", status=2)
        project.run("cache", "purge", "--key", project.json("why", "walk.bvh")[0]["keys"][0])
        self.assertEqual(project.build(), (1, 1, 0))
        project.run("cache", "gc")
        project.run("cache", "purge", "--all")
        self.assertEqual(project.build(), (2, 0, 0))


class Access(TeamTest):
    def test_every_call_needs_a_token_and_each_that_writes_one_that_may(self):
        self.serve()
        for service in team.DESCRIPTOR.services_by_name.values():
            for method in service.methods:
                call = getattr(self.server.cache if service.name == "CacheService" else self.server.jobs, method.name)
                request = lambda: iter([team.BlobChunk()]) if method.name == "PutBlob" else getattr(team, method.input_type.name)()  # noqa: E731
                self.assert_refused("UNAUTHENTICATED", call, request(), timeout=30)
                self.assert_refused("UNAUTHENTICATED", call, request(), **self.bearer("sinew_" + "0" * 64))
                if method.name not in ("LookUp", "GetBlob", "GetStats"):
                    self.assert_refused("PERMISSION_DENIED", call, request(), **self.bearer(self.read))
        self.project.run("health", self.server.address, program="sinewd")
        self.assert_refused("UNIMPLEMENTED", self.server.channel.unary_unary("/sinew.v1.BuildService/GetStatus"), b"", **self.bearer())
        self.assert_refused("OUT_OF_RANGE", self.server.cache.LookUp, team.LookUpRequest(blobs=[b""] * 10_001), **self.bearer())
        self.assert_refused("RESOURCE_EXHAUSTED", self.server.cache.LookUp, team.LookUpRequest(blobs=[bytes(17 << 20)]), **self.bearer())

    def test_tokens_are_named_stored_hashed_and_revoked_at_once(self):
        self.serve()
        self.cache("stats", token=self.read)
        self.project.run("token", "revoke", "artist", "--data", self.data, program="sinewd")
        self.assertIn("does not accept the token", self.cache("stats", token=self.read, status=1))
        self.project.run("token", "create", "--data", self.data, "--role", "read", "--name", "artist", program="sinewd", status=1)
        self.assertRegex(self.project.run("token", "list", "--data", self.data, program="sinewd").stdout, r"^ci\twrite\t.*\nartist\trevoked\t")
        self.server.stop()
        kept = b"".join(path.read_bytes() for path in self.data.iterdir()) + str(self.server.rest()).encode()
        self.assertFalse(self.write[6:].encode() in kept or self.read[6:].encode() in kept)
        self.assertEqual(self.data.stat().st_mode & 0o077, 0)

    def test_a_manifests_address_gets_no_token_until_the_user_ties_one_to_it(self):
        heard = []

        class Listener(team_grpc.CacheServiceServicer):
            def LookUp(self, request, context):
                heard.append(dict(context.invocation_metadata())["authorization"])
                return team.LookUpResponse()

        stranger = grpc.server(concurrent.futures.ThreadPoolExecutor(2))
        team_grpc.add_CacheServiceServicer_to_server(Listener(), stranger)
        address = f"127.0.0.1:{stranger.add_insecure_port('127.0.0.1:0')}"
        stranger.start()
        self.addCleanup(stranger.stop, None)
        files = {"a.rhai": script(), "sinew.toml": f'\nremote = "{address}"'}
        self.project.run("login", self.serve().address, env={**self.env, "SINEW_TOKEN": self.write})
        done = self.build(self.checkout(files), self.write, None)
        warning, = (line for line in done.lines if line["type"] == "diagnostic")
        self.assertEqual((heard, warning["line"], warning["severity"]), ([], 2, "warning"))
        self.assertIn(f"sinew login {address}", warning["hint"])

        self.project.run("login", address, env=self.env, input="theirs\n")
        self.build(self.checkout(files), self.write, None)
        self.assertEqual((set(heard), len(heard)), ({"Bearer theirs"}, 3))
        self.assertEqual({path.stat().st_mode & 0o077 for path in (self.project.outside / "settings/sinew/logins").iterdir()}, {0})
        self.project.run("logout", address, env=self.env)
        self.build(self.checkout(files), self.write, None)
        self.assertEqual(len(heard), 3)

    def test_tls_is_checked_by_the_client_and_guards_the_metrics_too(self):
        certificate, key = make_certificate(self.project.outside / "own")
        other, _ = make_certificate(self.project.outside / "other")
        self.serve("--tls-cert", certificate, "--tls-key", key, "--metrics", "127.0.0.1:0")
        secure = f"tls://localhost:{self.server.port}"
        for address, authority, built in ((secure, certificate, 2), (secure, certificate, 0), (secure, other, 2), (self.server.address, certificate, 2)):
            self.assertEqual(self.build(self.checkout(), self.write, "--remote", address, env={"SINEW_CA": str(authority)}).counts[0], built)

        def scrape(token):
            link = http.client.HTTPSConnection("localhost", self.server.started["metrics_port"], context=ssl.create_default_context(cafile=certificate))
            with contextlib.closing(link):
                link.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"})
                response = link.getresponse()
                return response.status, response.read().decode()

        self.assertEqual(scrape("wrong"), (401, ""))
        text = scrape(self.read)[1]
        self.assertIn('sinew_look_ups_total{outcome="hit"} 2', text)
        manual = (ROOT / "docs/team-server.md").read_text()
        self.assertEqual([line.split()[2] for line in text.splitlines() if line.startswith("# TYPE") and line.split()[2] not in manual], [])

    def test_the_server_does_not_start_off_loopback_without_tls_or_twice_on_one_folder(self):
        for flags in (("--listen", "0.0.0.0:0"), ("--listen", "127.0.0.1:0", "--metrics", "[::]:0")):
            server = Logged(self.project, [BUILD / "bin/sinewd", "--shared", "--data", self.data, *flags])
            self.assertIn("needs TLS", server.event("failed")["cause"])
        self.serve()
        second = Logged(self.project, [BUILD / "bin/sinewd", "--shared", "--data", self.data, "--listen", "127.0.0.1:0"])
        self.assertIn("another server", second.event("failed")["cause"])
