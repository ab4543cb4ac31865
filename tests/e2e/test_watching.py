"""What the daemon notices by itself, with events and by polling."""
import json
import os
import random
import shutil
import signal
import subprocess
from pathlib import Path

from harness import PATIENCE, WALKER, Feed, Project, ProjectTest, api, repeat_motion, script, wait_until

Report = api.SourceReport
BUILT = (Report.STATE_BUILT, Report.STATE_CACHED)


class WithEvents(ProjectTest):
    flags = ()

    def setUp(self):
        super().setUp()
        self.project.save("avatar.rhai", script())
        self.daemon = self.project.daemon(*self.flags)
        self.feed = self.daemon.settled()

    def wait_for_assets(self, *names):
        wait_until(lambda: self.project.assets() == sorted(names), f"the outputs are {names}")

    def test_says_how_it_watches(self):
        self.assertEqual(self.daemon.status().watching, api.Status.WATCHING_POLLING if self.flags else api.Status.WATCHING_EVENTS)

    def test_a_save_in_place_and_one_that_stays_open(self):
        (self.project / "avatar.rhai").write_text(script(3))
        self.feed.report("avatar.rhai", Report.STATE_BUILT)
        with open(self.project / "avatar.rhai", "a") as file:
            file.write('print("still open");')
            file.flush()
            self.assertEqual(self.feed.report("avatar.rhai", Report.STATE_BUILT).diagnostics[0].message, "still open")

    def test_a_file_moved_away_and_back(self):
        (self.project / "avatar.rhai").rename(self.project.outside / "away")
        self.assertEqual(self.feed.report("avatar.rhai", Report.STATE_REMOVED).removed, ["Generated/avatar.controller"])
        (self.project.outside / "away").rename(self.project / "avatar.rhai")
        self.assertTrue(self.feed.report("avatar.rhai", Report.STATE_CACHED).artifacts[0].written)

    def test_new_moved_and_deleted_folders(self):
        self.project.save("a/b/c/walk.bvh", WALKER)
        self.wait_for_assets("avatar.controller", "a/b/c/walk.anim")
        (self.project / "a").rename(self.project / "z")
        self.wait_for_assets("avatar.controller", "z/b/c/walk.anim")
        self.project.save("z/b/c/run.bvh", WALKER)
        self.wait_for_assets("avatar.controller", "z/b/c/run.anim", "z/b/c/walk.anim")
        shutil.rmtree(self.project / "z/b")
        self.wait_for_assets("avatar.controller")

    def test_a_missing_import_that_appears_and_only_affected_jobs_rerun(self):
        self.project.save("user.rhai", 'import "lib/names" as names;\n' + script(extra="aac.clip(names::NAME);"))
        self.feed.report("user.rhai", Report.STATE_FAILED)
        for name, reason in (("first", "appeared"), ("second", "changed")):
            self.project.save("lib/names.rhai", f'export const NAME = "{name}";')
            self.assertEqual(self.feed.report("user.rhai", Report.STATE_BUILT).reasons, [f"lib/names.rhai {reason}"])
            self.assertIn(f"T_{name}".encode(), self.project.outputs()["user.controller"])
            self.daemon.build()
        self.assertEqual(self.daemon.status().jobs, api.JobCounts(built=5, failed=1))

    def test_a_change_behind_a_link(self):
        (self.project / "alias.rhai").symlink_to("avatar.rhai")
        self.feed.report("alias.rhai", Report.STATE_BUILT)
        self.project.save("avatar.rhai", script(3))
        self.feed.report("alias.rhai", Report.STATE_BUILT)

    def test_the_manifest_breaks_and_is_mended(self):
        self.project.save("sinew.toml", "otu = 1")
        self.assertEqual(self.feed.report(".", Report.STATE_FAILED).diagnostics[0].file, "sinew.toml")
        self.project.save("walk.bvh", WALKER)
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.bvh"\nout = "Clips"')
        self.feed.report(".", Report.STATE_REMOVED)
        self.wait_for_assets("Clips/walk.anim")

    def test_a_conflict_ends_when_one_source_goes(self):
        self.project.save("Avatar.rhai", script(3))
        self.feed.report("avatar.rhai", Report.STATE_FAILED)
        (self.project / "avatar.rhai").unlink()
        self.wait_for_assets("Avatar.controller")

    def test_any_sequence_of_changes_ends_as_a_clean_build_would(self):
        chance = random.Random(2)
        for step in range(150):
            path = f"{chance.choice(['', 'a/', 'a/b/', 'c/'])}s{chance.randrange(4)}"
            existing = sorted(p for folder in ("", "a", "a/b", "c", "c/b") for p in (self.project / folder).glob("s[0-9].*"))
            match chance.randrange(7):
                case 0 | 1:
                    self.project.save(path + ".rhai", script(1 + step % 5))
                case 2:
                    self.project.save(path + ".bvh", "".join(repeat_motion(WALKER, 10 + step * 5)))
                case 3 if existing:
                    chance.choice(existing).unlink()
                case 4 if existing:
                    moved = chance.choice(existing)
                    moved.rename(self.project / f"s{chance.randrange(4)}{moved.suffix}")
                case 5 if (self.project / "a").exists():
                    shutil.rmtree(self.project / "c", ignore_errors=True)
                    (self.project / "a").rename(self.project / "c")
                case 6:
                    self.project.save("sinew.toml", f'[[rule]]\nsources = "**"\ntolerance = {step % 3}')
        clean = self.enterContext(Project())
        shutil.copytree(self.project.root, clean.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))
        clean.build()
        wait_until(lambda: self.project.outputs() == clean.outputs(), "the daemon has caught up by itself")


class ByPolling(WithEvents):
    flags = ("--poll",)


class Hints(ProjectTest):
    def test_changes_lost_to_a_full_event_queue_are_found(self):
        self.project.save("old.rhai", script())
        daemon = self.project.daemon()
        feed = daemon.settled()
        daemon.process.send_signal(signal.SIGSTOP)
        for i in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 100):
            (self.project / f"noise{i % 2}").touch()
        (self.project / "old.rhai").unlink()
        self.project.save("new/late.rhai", script())
        daemon.process.send_signal(signal.SIGCONT)
        feed.report("new/late.rhai", Report.STATE_BUILT)
        self.assertEqual(self.project.assets(), ["new/late.controller"])
        self.project.save("new/late.rhai", script(3))
        feed.report("new/late.rhai", Report.STATE_BUILT)

    def test_a_mount_that_announces_nothing_is_noticed_and_polled(self):
        if os.environ.get("SINEW_SANITIZERS"):
            self.skipTest("a sanitizer's library must be the first one loaded")
        shim = self.project.outside / "deaf.so"
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", shim], check=True, input=b"int inotify_add_watch() { return 1; }")
        os.environ["LD_PRELOAD"] = str(shim)
        try:
            daemon = self.project.daemon()
        finally:
            del os.environ["LD_PRELOAD"]
        self.assertEqual(daemon.status().watching, api.Status.WATCHING_POLLING)
        feed = daemon.settled()
        self.project.save("avatar.rhai", script())
        feed.report("avatar.rhai", Report.STATE_BUILT)


class WatchCommand(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("avatar.rhai", script())
        self.addCleanup(self.project.run, "stop")

    def watch(self, *flags):
        process = self.project.spawn("watch", "--json", *flags, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return process, Feed(map(json.loads, process.stdout))

    def test_starts_the_daemon_exits_with_its_input_and_resumes(self):
        process, feed = self.watch()
        feed.until(lambda line: line["type"] == "summary")
        self.project.save("avatar.rhai", "let x = ;")
        self.assertEqual(feed.until(lambda line: line["type"] == "diagnostic")["line"], 1)
        cursor = feed.until(lambda line: line["type"] == "summary")["cursor"]
        process.stdin.close()
        self.assertEqual(process.wait(PATIENCE), 0)

        self.project.save("walk.bvh", WALKER)
        self.project.build(status=1)
        process, feed = self.watch("--cursor", cursor)
        feed.until(lambda line: line["type"] == "summary")
        self.assertEqual([line.get("source") for line in feed.seen], ["walk.bvh", "walk.bvh", None])
        self.assertIn("1 failing", self.project.run("status").stdout)
        self.project.run("stop")
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertFalse(self.project.json("status", status=1)[0]["running"])

    def test_several_at_once_share_one_daemon(self):
        for _, feed in [self.watch() for _ in range(4)]:
            feed.until(lambda line: line["type"] == "summary")
        self.assertEqual(self.project.json("status")[0]["subscribers"], 4)
        self.assertIn("it writes to", self.project.run("watch", "--out", "Other", status=1).stderr)
