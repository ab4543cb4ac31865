"""The daemon's gRPC API, through a Python client generated from the protos."""
import hashlib
import importlib
import json
import os
import shutil
import stat
import subprocess

import grpc
from harness import PATIENCE, WALKER, Project, ProjectTest, api, repeat_motion, script, wait_until

Report = api.SourceReport


def reports(events):
    return {event.report.source: event.report for event in events if event.HasField("report")}


class Api(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("avatar.rhai", script())
        self.daemon = self.project.daemon("--jobs", 2)

    def assert_status(self, code, call):
        with self.assertRaises(grpc.RpcError) as caught:
            call()
        self.assertEqual(caught.exception.code(), code)

    def download(self, name, digest):
        return [chunk.data for chunk in self.daemon.stub.Download(api.DownloadRequest(name=name, digest=digest))]

    def test_a_save_reaches_every_subscriber(self):
        feeds = [self.daemon.settled() for _ in range(5)]
        self.project.save("walk.bvh", WALKER)
        for feed in feeds:
            artifact, = feed.report("walk.bvh", Report.STATE_BUILT).artifacts
            content = (self.project / artifact.path).read_bytes()
            self.assertEqual((artifact.digest, artifact.size), (hashlib.sha256(content).hexdigest(), len(content)))
            self.assertIn(artifact.guid, (self.project / "Generated/walk.anim.meta").read_text())
            self.assertEqual(feed.summary().summary.jobs, api.JobCounts(built=1))
        self.assertEqual(self.daemon.status().subscribers, 5)
        self.assertEqual(self.project.build("--no-daemon"), (0, 2, 0))

    def test_a_subscriber_gets_a_snapshot_and_can_resume(self):
        self.project.save("broken.rhai", "\n  let = 1;")
        self.daemon.build()
        feed = self.daemon.subscribe()
        cursor = feed.until(lambda event: event.HasField("snapshot_end")).cursor
        self.assertTrue(feed.seen[0].HasField("snapshot_start"))
        self.assertEqual(sorted(reports(feed.seen)), ["avatar.rhai", "broken.rhai"])
        fault, = reports(feed.seen)["broken.rhai"].diagnostics
        self.assertEqual((fault.file, fault.line, fault.column, fault.excerpt), ("broken.rhai", 2, 7, "  let = 1;"))
        feed.items.cancel()

        (self.project / "broken.rhai").unlink()
        self.daemon.build()
        resumed = self.daemon.subscribe(cursor)
        self.assertEqual(resumed.summary().summary.failing_sources, 0)
        self.assertEqual([(e.report.source, e.report.state) for e in resumed.seen[:-1]], [("broken.rhai", Report.STATE_REMOVED)])
        self.assertTrue(self.daemon.subscribe("nonsense").until(lambda event: True).HasField("snapshot_start"))

    def test_a_build_sees_every_save_made_before_it(self):
        for i in range(100, 160):
            (self.project / "avatar.rhai").write_text(script(duration=f"0.{i}1"))
            events = self.daemon.build()
            self.assertEqual(events[-1].summary.failing_sources, 0)
            self.assertIn(f"Duration: 0.{i}1\n", (self.project / "Generated/avatar.controller").read_text())
            self.assertEqual(list(reports(events)), ["avatar.rhai"])

    def test_a_build_brings_back_deleted_outputs(self):
        self.daemon.build()
        before = self.project.outputs()
        shutil.rmtree(self.project / "Generated")
        self.assertEqual(self.daemon.build()[-1].summary.jobs, api.JobCounts(cached=1))
        self.assertEqual(self.project.outputs(), before)
        why = self.daemon.stub.Explain(api.ExplainRequest(path="Generated/avatar.controller"))
        self.assertEqual((why.source, list(why.reasons)), ("avatar.rhai", ["an output was missing"]))

    def test_builds_at_the_same_time_share_their_jobs(self):
        self.daemon.build()
        self.project.save("long.bvh", "".join(repeat_motion(WALKER, 5000)))
        streams = [self.daemon.stub.Build(api.BuildRequest()) for _ in range(6)]
        self.assertEqual([len(reports(stream)["long.bvh"].artifacts) for stream in streams], [1] * 6)
        self.assertEqual(self.daemon.status().jobs.built, 2)

    def test_a_subscriber_that_never_reads_holds_nothing_up(self):
        stalled = self.project.spawn("watch", "--json", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        stalled.stdout.readline()
        for i in range(250):
            self.project.save("avatar.rhai", script(extra=f'let s = ""; s.pad(900, "x"); for n in 0..150 {{ print("{i} " + s); }}'))
            self.assertEqual(self.daemon.build()[-1].summary.failing_sources, 0)
        versions = set()
        while "249" not in versions:
            versions |= set(json.loads(stalled.stdout.readline()).get("message", "").split()[:1])
        self.assertLess(len(versions), 150)  # Those that gRPC had buffered, and the newest.

    def test_a_save_goes_ahead_of_a_folder_that_was_moved_in(self):
        feed = self.daemon.settled()
        for i in range(200):
            self.project.save(f"../batch/{i}.test.rhai", "loop {}")
        (self.project.outside / "batch").rename(self.project / "batch")
        wait_until(lambda: self.daemon.status().busy_sources == 200, "the batch is under way")
        self.project.save("saved.rhai", script())
        feed.report("saved.rhai")
        self.assertEqual(self.daemon.status().busy_sources, 200)

    def test_a_newer_save_drops_the_job_that_it_makes_stale(self):
        feed = self.daemon.settled()
        self.project.save("avatar.rhai", "loop { }")
        wait_until(lambda: self.daemon.status().busy_sources, "the endless job is queued")
        # A job that had not yet opened the script would read the next save, and so never be stale.
        ticks = self.daemon.processor_ticks()
        wait_until(lambda: self.daemon.processor_ticks() >= ticks + 4, "the endless job runs")
        self.project.save("avatar.rhai", script(3))
        self.assertEqual(feed.report("avatar.rhai").state, Report.STATE_BUILT)
        self.assertEqual(self.daemon.status().dropped_jobs, 1)

    def test_cancelling_a_build_stops_its_jobs_until_they_are_wanted(self):
        for i in range(200):
            self.project.save(f"endless/{i}.rhai", "loop { }")
        wait_until(lambda: self.daemon.status().sources == 201, "the jobs are known")
        stream = self.daemon.stub.Build(api.BuildRequest())
        next(stream)
        stream.cancel()
        wait_until(lambda: self.daemon.status().busy_sources == 0, "the jobs stop")
        self.assertGreater(self.daemon.status().dropped_jobs, 150)
        self.daemon.subscribe()
        wait_until(lambda: self.daemon.status().busy_sources > 150, "a subscriber starts them again")

    def test_an_endless_loop_is_a_diagnostic_and_other_jobs_finish(self):
        feed = self.daemon.settled()
        before = self.project.outputs()["avatar.controller"]
        self.project.save("avatar.rhai", "let n = 0;\nloop { n = [n].len(); }")
        self.project.save("walk.bvh", WALKER)
        feed.report("walk.bvh", Report.STATE_BUILT)
        report = feed.report("avatar.rhai", Report.STATE_FAILED)
        self.assertEqual([(d.code, d.line) for d in report.diagnostics], [("limit", 2)])
        self.assertEqual([artifact.digest for artifact in report.artifacts], [hashlib.sha256(before).hexdigest()])

    def test_damage_to_the_cache_under_a_running_daemon_is_survived(self):
        self.daemon.build()
        self.daemon.status()
        for path in (self.project / ".sinew").iterdir():
            path.write_bytes(b"\xff" * 100)
        self.project.save("walk.bvh", WALKER)
        self.assertEqual(self.daemon.build()[-1].summary.failing_sources, 0)
        self.assertEqual(self.project.assets(), ["avatar.controller", "walk.anim"])

    def test_artifacts_download_in_chunks_from_disk_or_cache(self):
        self.project.save("long.bvh", "".join(repeat_motion(WALKER, 3000)))
        artifact, = reports(self.daemon.build())["long.bvh"].artifacts
        content = (self.project / artifact.path).read_bytes()
        for _ in ("from the file", "from the cache"):
            chunks = self.download(artifact.name, artifact.digest)
            self.assertTrue(b"".join(chunks) == content)
            self.assertTrue(len(chunks) > 1 and max(map(len, chunks)) <= 1 << 20)
            self.project.save(artifact.path, "edited")

    def test_download_gives_nothing_but_artifacts(self):
        self.daemon.build()
        source = hashlib.sha256(script().encode()).hexdigest()
        (self.project / "Generated/link.anim").symlink_to("../avatar.rhai")
        self.assert_status(grpc.StatusCode.INVALID_ARGUMENT, lambda: self.download("../avatar.rhai", source))
        self.assert_status(grpc.StatusCode.NOT_FOUND, lambda: self.download("link.anim", source))
        self.assert_status(grpc.StatusCode.INVALID_ARGUMENT, lambda: self.download("avatar.controller", "xyz"))
        self.assert_status(grpc.StatusCode.NOT_FOUND, lambda: self.download("avatar.controller", "0" * 64))

    def test_health_and_reflection(self):
        health, reflection = (importlib.import_module(f"{name}_pb2") for name in ("health", "reflection"))
        check = importlib.import_module("health_pb2_grpc").HealthStub(self.daemon.channel).Check
        for service in ("", "sinew.v1.BuildService"):
            self.assertEqual(check(health.HealthCheckRequest(service=service)).status, health.HealthCheckResponse.SERVING)
        self.assert_status(grpc.StatusCode.NOT_FOUND, lambda: check(health.HealthCheckRequest(service="other")))

        ask = importlib.import_module("reflection_pb2_grpc").ServerReflectionStub(self.daemon.channel).ServerReflectionInfo
        listed, described = ask(iter([reflection.ServerReflectionRequest(list_services=""),
                                      reflection.ServerReflectionRequest(file_containing_symbol="sinew.v1.BuildService")]))
        self.assertIn("sinew.v1.BuildService", [service.name for service in listed.list_services_response.service])
        self.assertIn(b"Subscribe", described.file_descriptor_response.file_descriptor_proto[0])


class Life(ProjectTest):
    def test_the_socket_is_private_and_a_project_has_one_daemon(self):
        socket = self.project.daemon().address.removeprefix("unix:")
        self.assertEqual([stat.S_IMODE(os.stat(path).st_mode) for path in (socket, os.path.dirname(socket))], [0o600, 0o700])
        (self.project.outside / "alias").symlink_to(self.project.root)
        self.assertIn("has a daemon already", self.project.run(self.project.outside / "alias", program="sinewd", status=1).stderr)

    def test_a_folder_for_sockets_that_others_can_enter_is_refused(self):
        (self.project.outside / "open").mkdir()
        (self.project.outside / "open").chmod(0o755)
        environment = {"SINEW_RUNTIME_DIR": str(self.project.outside / "open")}
        self.assertIn("not private", self.project.run(program="sinewd", status=1, env=environment).stderr)
        self.project.run("build", env=environment)

    def test_a_long_project_path_is_no_obstacle(self):
        self.assertEqual(self.enterContext(Project("long " * 40)).daemon().status().sources, 0)

    def test_sigterm_ends_streams_and_jobs_cleanly(self):
        for i in range(100):
            self.project.save(f"{i}.rhai", "loop { }")
        daemon = self.project.daemon()
        subscription, build = daemon.stub.Subscribe(api.SubscribeRequest()), daemon.stub.Build(api.BuildRequest())
        next(subscription)
        daemon.process.terminate()
        self.assertEqual(daemon.process.wait(PATIENCE), 0)
        list(subscription)
        self.assertEqual((subscription.code(), build.code()), (grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE))
        self.assertFalse(os.path.exists(daemon.address.removeprefix("unix:")))

    def test_a_killed_daemon_does_not_block_the_next(self):
        first = self.project.daemon()
        first.process.kill()
        first.process.wait()
        self.project.run("status", status=1)
        self.assertNotEqual(self.project.daemon().status().process_id, first.process.pid)

    def test_a_daemon_goes_when_its_project_does_and_prunes_nothing(self):
        self.project.save("avatar.rhai", script())
        daemon = self.project.daemon("--out", self.project.outside / "out")
        daemon.build()
        self.project.root.rename(self.project.outside / "moved")
        self.assertEqual(daemon.process.wait(PATIENCE), 0)
        self.assertTrue((self.project.outside / "out/avatar.controller").exists())

    def test_one_shot_builds_are_safe_beside_a_daemon(self):
        daemon = self.project.daemon()
        for version in range(1, 8):
            for i in range(10):
                self.project.save(f"{i}.rhai", script(version))
            builds = [self.project.spawn("build", *flags, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
                      for flags in ([], ["--no-daemon"], ["--no-daemon"])]
            self.assertEqual([(build.communicate()[1], build.returncode) for build in builds], [("", 0)] * 3)
            self.project.run("build", "--check")
        daemon.build()
        self.assertEqual(len(self.project.outputs()), 21)
        self.project.build("--out", "Elsewhere")
        self.assertEqual(len(self.project.assets("Elsewhere")), 10)
