import contextlib
import os
import re
import resource
import shutil
import signal
import sqlite3
import time

from harness import BUILD, ROOT, WALKER, script, team, wait_until
from team import Logged, Nats, TeamTest, free_port, slow_scenario, slow_script


class OnTheServer(TeamTest):
    def uploads(self):
        with contextlib.closing(sqlite3.connect(self.data / "cache.db")) as database:
            return database.execute("SELECT count(*) FROM held_blobs").fetchone()[0]

    def test_a_whole_project_builds_as_it_would_here(self):
        self.serve()
        project = self.checkout({"lib/b.rhai": "export const N = 3;", "lib/a.rhai": 'import "b" as b; export const N = b::N;', "empty.rhai": "",
                                 "uses.rhai": script(extra='import "lib/a" as a; print(a::N);'),
                                 "made.test.rhai": 'test("t", || { animator("Generated/locomotion.controller").set("Speed", 1.4).advance(1).expect_event("Step"); });'})
        shutil.copytree(ROOT / "examples", project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))
        # An output that has a GUID already keeps it, and others refer to that.
        project.save("Generated/locomotion@Walk.anim.meta", "fileFormatVersion: 2\nguid: " + "ab" * 16 + "\n")
        done = self.build(project, self.write, "--server")
        self.assertEqual(done.messages, ["3"])
        self.assertGreaterEqual(self.cache("stats")["results"], done.counts[0])
        self.assertIn(b"ab" * 16, project.outputs()["locomotion.controller"])
        meta = (project / "Generated/locomotion@Walk.anim.meta").read_text()
        outputs = project.outputs()
        for folder in (".sinew", "Generated"):
            shutil.rmtree(project / folder)
        project.save("Generated/locomotion@Walk.anim.meta", meta)
        project.build()
        self.assertEqual(outputs, project.outputs())

    def test_only_sources_that_the_server_lacks_are_sent_and_faults_come_back(self):
        self.serve()
        self.assertEqual(self.build(self.checkout(), self.write, "--server").counts, (2, 0, 0))
        self.assertEqual((self.build(self.checkout(), self.write, "--server").counts, self.uploads()), ((0, 2, 0), 2))
        other = self.checkout({"renamed.bvh": WALKER, "b.rhai": "let a = ;", "notes.txt": "private"})
        done = self.build(other, self.write, "--server", status=1)
        self.assertEqual((done.counts, self.uploads()), ((1, 0, 1), 3))
        self.assertEqual([(line["file"], line["line"], line["column"]) for line in done.lines if line["type"] == "diagnostic"], [("b.rhai", 1, 9)])

    def test_a_hidden_file_is_never_sent(self):
        self.serve()
        project = self.checkout({"a.rhai": script(extra='import ".secret/key" as key;'), ".secret/key.rhai": "export const KEY = 1;"})
        self.assertEqual((self.build(project, self.write, "--server").counts, self.uploads()), ((1, 0, 0), 1))

    def test_a_job_reads_none_of_the_servers_files(self):
        self.serve()
        (self.project.outside / "own.rhai").write_text('print("secret");')
        version = self.server.started["version"]
        for source in (str(self.project.outside / "own.rhai"), "../own.rhai"):
            self.assert_refused("INVALID_ARGUMENT", self.server.jobs.Run, team.JobSpec(version=version, source=source.encode()), **self.bearer())
        for source in ("own.rhai", "server.db", os.path.relpath(__file__)):
            result = self.server.jobs.Run(team.JobSpec(version=version, source=source.encode()), **self.bearer()).result
            self.assertEqual([fault.code for fault in result.diagnostics], ["source-missing"])
        self.assert_refused("FAILED_PRECONDITION", self.server.jobs.Run, team.JobSpec(version="0", source=b"a.rhai"), **self.bearer())

    def test_a_server_that_is_absent_or_refuses_is_one_error_and_outputs_stay(self):
        self.serve()
        project = self.checkout({f"{i}.rhai": script() for i in range(80)})
        project.build()
        outputs = project.outputs()
        shutil.rmtree(project / ".sinew")
        for address, token, cause in ((f"127.0.0.1:{free_port()}", self.write, "cannot be reached"), (self.server.address, self.read, "can write")):
            errors = project.run("build", "--server", address, env={**self.env, "SINEW_TOKEN": token}, status=1).stderr
            self.assertEqual((errors.count("[server]"), cause in errors, project.outputs()), (1, True, outputs), errors)

    def test_a_job_under_way_is_finished_before_the_server_stops(self):
        self.serve()
        build = self.start(self.checkout({"a.test.rhai": slow_scenario()}), self.write, "--server")
        wait_until(self.uploads, "the source has arrived")
        time.sleep(0.2)
        self.server.stop()
        self.assertEqual((build.finish().counts, self.server.process.returncode), ((1, 0, 0), 0))
        self.assertEqual([line["event"] for line in self.server.rest()][-3:], ["draining", "job_done", "stopped"])


class ThroughTheQueue(TeamTest):
    def setUp(self):
        super().setUp()
        self.nats = Nats(self.project)
        self.flags = ("--queue", self.nats.url, "--lease", 1)
        self.serve(*self.flags)

    def worker(self, program=BUILD / "bin/sinew-worker", **options):
        return Logged(self.project, [program, "--server", self.server.address, "--queue", self.nats.url], {**self.env, "SINEW_TOKEN": self.write}, **options)

    def under_way(self):
        """A build whose slow job is with a worker, while others wait."""
        project, worker = self.checkout({"a.rhai": slow_script(), **{f"b{i}.rhai": slow_script(0.05 + i / 1000) for i in range(4)}}), self.worker()
        build = self.start(project, self.write, "--server")
        worker.log.until(lambda line: line["event"] == "job_started" and line["source"] == "a.rhai")
        return project, worker, build

    def assert_ends_right(self, project, build):
        self.assertEqual((build.finish().messages, sum(build.counts[:2])), ([], 5))
        self.assert_built_right(project)

    def test_workers_share_the_jobs(self):
        workers = [self.worker() for _ in range(3)]
        for _ in workers:
            self.server.event("worker_joined")
        project = self.checkout({**{f"{i}.bvh": WALKER for i in range(30)}, **{f"{i}.rhai": slow_script(0.05) for i in range(9)}})
        self.assertEqual(self.build(project, self.write, "--server").counts, (39, 0, 0))
        self.assert_built_right(project)
        for worker in workers:
            worker.stop()
        done = [sum(line["event"] == "job_finished" for line in worker.rest()) for worker in workers]
        self.assertTrue(sum(done) == 39 and min(done) > 0, done)

    def test_a_worker_that_is_killed_loses_its_job_to_another(self):
        project, worker, build = self.under_way()
        worker.kill()
        self.worker()
        self.assert_ends_right(project, build)

    def test_a_worker_that_is_stopped_finishes_its_job_however_long_that_takes(self):
        worker = self.worker()
        build = self.start(self.checkout({"a.test.rhai": slow_scenario(2)}), self.write, "--server")
        worker.event("job_started")
        worker.stop()
        self.assertEqual((build.finish().counts, worker.process.returncode), ((1, 0, 0), 0))

    def test_nats_can_restart_with_or_without_its_messages(self):
        for forgets in (False, True):
            self.cache("purge", "--all")
            project, worker, build = self.under_way()
            self.nats.kill()
            if forgets:
                shutil.rmtree(self.nats.folder)
            self.nats.start()
            self.assert_ends_right(project, build)
            worker.stop()

    def test_the_server_can_restart_gently_or_not(self):
        for number in (signal.SIGTERM, signal.SIGKILL):
            self.cache("purge", "--all")
            project, worker, build = self.under_way()
            self.server.process.send_signal(number)
            self.server.process.wait()
            self.serve(*self.flags, port=self.server.port)
            self.assert_ends_right(project, build)
            worker.stop()

    def test_a_job_that_kills_every_worker_is_one_error_and_the_rest_are_built(self):
        project = self.checkout({"poison.test.rhai": "loop {}", "a.rhai": script(), "walk.bvh": WALKER})
        build = self.start(project, self.write, "--server")
        for _ in range(4):
            self.worker(preexec_fn=lambda: [resource.setrlimit(limit, (value, value)) for limit, value in ((resource.RLIMIT_CPU, 1), (resource.RLIMIT_CORE, 0))])
        message, = build.finish(1).messages
        self.assertRegex(message, "3 workers in turn died or failed on poison.test.rhai")
        self.assertEqual((build.counts, project.assets()), ((2, 0, 1), ["a.controller", "walk.anim"]))

    def test_a_worker_of_another_version_takes_no_job(self):
        own = self.server.started["version"].split()[0]
        other = self.project.outside / "other-worker"
        other.write_bytes((BUILD / "bin/sinew-worker").read_bytes().replace(own.encode() + b"\0", re.sub(r"\d", "9", own).encode() + b"\0"))
        other.chmod(0o755)
        build = self.start(self.checkout(), self.write, "--server")
        stranger = self.worker(other)
        self.assertIn(f"its version is {own}", stranger.event("failed")["cause"])
        self.assertNotIn("job_started", [line["event"] for line in stranger.rest()])
        message, = set(build.finish(1).messages)
        self.assertIn(f"no worker of version {own}", message)
