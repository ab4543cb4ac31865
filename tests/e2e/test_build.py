"""One-shot builds: what is built, what is cached, and what happens to the files in the output folder."""
import os
import resource
import shutil
import signal
import subprocess

from harness import WALKER, Project, ProjectTest, repeat_motion, script, wait_until


class Building(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("avatar.rhai", script())
        self.project.save("mocap/walk.bvh", WALKER)

    def diagnostics(self, *arguments, status=1):
        return [line for line in self.project.json("build", *arguments, status=status) if line["type"] == "diagnostic"]

    def test_builds_once_and_then_touches_nothing(self):
        self.assertEqual(self.project.build(), (2, 0, 0))
        self.assertEqual(sorted(self.project.outputs()), [".sinew-outputs", "avatar.controller", "avatar.controller.meta",
                                                          "mocap/walk.anim", "mocap/walk.anim.meta"])

        def stamps():
            return {path: path.stat().st_ctime_ns for path in (self.project / "Generated").rglob("*")}

        before = stamps()
        (self.project / "avatar.rhai").touch()
        self.assertEqual(self.project.build(), (0, 2, 0))
        self.project.save("avatar.rhai", script() + "// A comment")
        self.assertEqual(self.project.build(), (1, 1, 0))
        self.assertEqual(stamps(), before)

    def test_guids_never_change_between_releases(self):
        self.project.build()
        self.assertIn(b"guid: 4e58835d6363f5dd98f5b5cc85df4861\n", self.project.outputs()["avatar.controller.meta"])

    def test_another_checkout_with_crlf_hits_the_cache(self):
        self.project.build()
        other = self.enterContext(Project("別の 場所"))
        shutil.copytree(self.project / ".sinew", other / ".sinew")
        for name in ("avatar.rhai", "mocap/walk.bvh"):
            other.save(name, "\ufeff" + (self.project / name).read_text().replace("\n", "\r\n"))
        self.assertEqual(other.build(), (0, 2, 0))
        self.assertEqual(other.outputs(), self.project.outputs())

    def test_every_thread_count_gives_the_same_bytes(self):
        for i in range(12):
            self.project.save(f"take{i}.bvh", "".join(repeat_motion(WALKER, 50 + 37 * i)))
        results = []
        for threads in (1, 2, 7):
            self.assertEqual(self.project.build("--jobs", threads), (14, 0, 0))
            results.append(self.project.outputs())
            shutil.rmtree(self.project / "Generated")
            shutil.rmtree(self.project / ".sinew")
        self.assertTrue(results[0] == results[1] == results[2])

    def test_failures_keep_the_last_good_outputs_and_other_jobs_finish(self):
        self.project.build()
        before = self.project.outputs()
        self.project.save("avatar.rhai", "let aac = AnimatorAsCode();\nlet x = ;")
        self.project.save("mocap/walk.bvh", WALKER[:5000])
        self.project.save("new.rhai", script())
        self.assertEqual({d["code"] for d in self.diagnostics()}, {"script-syntax", "bvh-truncated"})
        self.assertEqual(self.project.build(status=1), (0, 1, 2))
        self.assertLessEqual({item for item in before.items() if item[0] != ".sinew-outputs"}, set(self.project.outputs().items()))

    def test_a_removed_source_is_pruned_even_without_the_cache(self):
        self.project.build()
        self.project.save("Generated/mine.anim", "made by hand")
        shutil.rmtree(self.project / ".sinew")
        shutil.rmtree(self.project / "mocap")
        self.assertIn("removed Generated/mocap/walk.anim", self.project.run("build").stdout)
        self.assertEqual(self.project.assets(), ["avatar.controller", "mine.anim"])
        self.assertFalse((self.project / "Generated/mocap").exists())

    def test_a_file_that_sinew_did_not_write_is_not_replaced(self):
        self.project.save("Generated/avatar.controller", "made by hand")
        self.assertEqual([d["code"] for d in self.diagnostics()], ["output-in-the-way"])
        self.assertEqual(self.project.outputs()["avatar.controller"], b"made by hand")

    def test_an_edited_output_is_saved_aside_before_it_is_replaced_or_pruned(self):
        self.project.build()
        generated = self.project.outputs()["avatar.controller"]
        for edit in ("first", "second"):
            self.project.save("Generated/avatar.controller", edit)
            self.assertEqual([d["code"] for d in self.diagnostics(status=0)], ["output-edited"])
        self.project.save("Generated/mocap/walk.anim", "third")
        (self.project / "mocap/walk.bvh").unlink()
        self.project.build()
        outputs = self.project.outputs()
        self.assertEqual([outputs[name] for name in ("avatar.controller", "avatar.controller.bak", "avatar.controller.2.bak",
                                                     "mocap/walk.anim.bak")], [generated, b"first", b"second", b"third"])

    def test_a_fresh_clone_with_crlf_outputs_knows_them_as_its_own(self):
        self.project.build()
        clone = self.enterContext(Project())
        for name, content in self.project.outputs().items():
            clone.save(f"Generated/{name}", content.replace(b"\n", b"\r\n"))
        clone.save("avatar.rhai", script(3))
        self.assertEqual(clone.run("build").stderr, "")
        self.assertEqual(sorted(clone.outputs()), [".sinew-outputs", "avatar.controller", "avatar.controller.meta"])

    def test_an_existing_guid_wins_and_outlives_its_source(self):
        meta = "fileFormatVersion: 2\nguid: " + "ab" * 16 + "\nuserData: mine\n"
        self.project.save("Generated/avatar.controller.meta", meta)
        self.assertIn("ab" * 16, [line.get("guid") for line in self.project.json("build")])
        (self.project / "avatar.rhai").unlink()
        self.project.build()
        self.assertEqual((self.project / "Generated/avatar.controller.meta").read_text(), meta)

    def test_two_sources_with_one_output_both_fail_and_name_each_other(self):
        for rival in ("mocap/walk.BVH", "MOCAP/Walk.bvh"):
            self.project.save(rival, WALKER)
            found = self.diagnostics()
            self.assertEqual(sorted(d["file"] for d in found), sorted([rival, "mocap/walk.bvh"]))
            for diagnostic in found:
                self.assertTrue(rival in diagnostic["message"] and "mocap/walk.bvh" in diagnostic["message"])
            self.assertEqual(self.project.assets(), ["avatar.controller"])
            (self.project / rival).unlink()

    def test_an_output_folder_can_change_its_letter_case(self):
        for out in ("Clips", "clips"):
            self.project.save("sinew.toml", f'[[rule]]\nsources = "mocap"\nout = "{out}"')
            self.project.build()
            self.assertEqual(self.project.assets(), [f"{out}/walk.anim"])

    def test_equal_jobs_run_once(self):
        self.project.save("sinew.toml", "".join(f'[[rule]]\nsources = "mocap"\nout = "{out}"\ntolerance = {tolerance}\n'
                                                for out, tolerance in (("A", 0.25), ("B", 0.25), ("C", 1))))
        self.assertEqual(self.project.build(), (2, 0, 0))
        self.assertEqual(self.project.assets(), ["A/walk.anim", "B/walk.anim", "C/walk.anim"])

    def test_a_broken_manifest_builds_and_prunes_nothing(self):
        self.project.build()
        before = self.project.outputs()
        self.project.save("sinew.toml", '[[rule]]\nsorces = "nothing"')
        self.assertIn("did you mean `sources`?", self.project.run("build", status=1).stderr)
        self.assertEqual(self.project.outputs(), before)

    def test_a_rule_that_matches_nothing_is_pointed_out(self):
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"\n[[rule]]\nsources = "*.bvh"')
        self.assertEqual([(d["code"], d["line"]) for d in self.diagnostics(status=0)], [("rule-unused", 3)])

    def test_a_script_can_use_a_clip_from_the_same_build(self):
        self.project.save("avatar.rhai", script(extra='aac.AnimationStore("Generated/mocap").clip("walk");'))
        for frames in (20, 30):
            self.project.save("mocap/walk.bvh", "".join(repeat_motion(WALKER, frames)))
            self.assertEqual(self.diagnostics("--jobs", 1, status=0), [])
            self.project.run("build", "--check")
        self.assertIn(b"RootT.x", self.project.outputs()["avatar.controller"])

    def test_a_script_that_refers_to_an_output_fails_in_the_build_that_removes_it(self):
        self.project.save("uses.rhai", script(extra='s0.set_motion(aac.asset("Generated/mocap/walk.anim"));'))
        self.project.build()
        (self.project / "mocap/walk.bvh").unlink()
        (self.project / "Generated/mocap/walk.anim").unlink()
        self.assertIn("is not there", self.project.run("build", status=1).stderr)

    def test_check_fails_for_stale_outputs_and_writes_none(self):
        self.assertEqual([d["message"] for d in self.diagnostics("--check")], ["this output is missing"] * 2)
        self.assertFalse((self.project / "Generated").exists())
        self.project.build()
        self.project.run("build", "--check")
        before = self.project.outputs()
        self.project.save("avatar.rhai", script(3))
        (self.project / "mocap/walk.bvh").unlink()
        self.assertEqual({d["file"]: d["message"] for d in self.diagnostics("--check")},
                         {"Generated/avatar.controller": "this output is out of date",
                          "Generated/mocap/walk.anim": "this output is no longer built from any source"})
        self.assertEqual(self.project.outputs(), before)

    def test_hidden_files_and_unitys_working_folders_are_not_sources(self):
        self.project.save("ProjectSettings/ProjectVersion.txt", "")
        for name in ("._walk.bvh", ".git/a.rhai", "Library/a.rhai", "Old~/a.rhai"):
            self.project.save(name, "broken (")
        self.project.save("mocap/Library/run.bvh", WALKER)
        os.mkfifo(self.project / "pipe.rhai")
        self.assertEqual(self.project.build(), (3, 0, 0))

    def test_projects_that_share_an_output_folder_keep_each_others_files(self):
        other = self.enterContext(Project())
        other.save("other.rhai", script())
        self.project.build()
        other.build("--out", self.project / "Generated")
        self.project.build()
        self.assertEqual(self.project.assets(), ["avatar.controller", "mocap/walk.anim", "other.controller"])

    def test_the_output_folder_may_hold_sources(self):
        self.project.save("sinew.toml", 'out = "."')
        self.assertEqual(self.project.build(), (2, 0, 0))
        (self.project / "avatar.rhai").unlink()
        self.project.build()
        self.assertEqual(self.project.assets("."), ["mocap/walk.anim"])
        self.assertEqual((self.project / "mocap/walk.bvh").read_text(), WALKER)

    def test_links_lead_neither_reads_nor_writes_out_of_the_project(self):
        outside = self.project.outside / "outside"
        outside.mkdir()
        (outside / "secret").write_text("the password (")
        (self.project / "leak.rhai").symlink_to(outside / "secret")
        (self.project / "inside.rhai").symlink_to("avatar.rhai")
        (self.project / "Generated").mkdir()
        (self.project / "Generated/mocap").symlink_to(outside)
        (self.project / "Generated/avatar.controller").symlink_to(outside / "secret")
        self.assertNotIn("password", self.project.run("build", status=1).stderr)
        self.assertEqual(sorted(d["code"] for d in self.diagnostics()), ["output-in-the-way"] * 2 + ["outside-project"])
        self.assertEqual([(path.name, path.read_text()) for path in outside.iterdir()], [("secret", "the password (")])
        self.assertIn("inside.controller", self.project.assets())

    def test_a_forged_ledger_deletes_nothing_outside(self):
        self.project.build()
        shutil.copy(self.project / "Generated/mocap/walk.anim", self.project / "precious.anim")
        ledger = self.project / "Generated/.sinew-outputs"
        ledger.write_text(ledger.read_text().replace("./mocap/walk.anim", "./../precious.anim").replace("mocap/walk.bvh", "gone.bvh"))
        self.project.build()
        self.assertTrue((self.project / "precious.anim").exists())

    def test_names_that_are_not_text_are_refused_by_name(self):
        self.project.save(os.fsdecode(b"caf\xe9.rhai"), script())
        self.project.save("two\nlines.rhai", script())
        self.assertEqual([d["code"] for d in self.diagnostics()], ["source-name"] * 2)

    def test_a_damaged_cache_is_a_warning(self):
        self.project.build()
        before = self.project.outputs()
        shutil.rmtree(self.project / "Generated")
        self.project.save(".sinew/cache.db", b"\xff" * 50000)
        self.assertEqual([(d["severity"], d["code"]) for d in self.diagnostics(status=0)], [("warning", "cache")])
        self.assertEqual(self.project.outputs(), before)
        shutil.rmtree(self.project / ".sinew")
        self.project.save(".sinew", "a file in the way")
        self.assertEqual(self.project.build(), (2, 0, 0))

    def test_a_write_that_fails_leaves_the_old_output_whole(self):
        self.project.build()
        before = self.project.outputs()
        self.project.save("mocap/walk.bvh", "".join(repeat_motion(WALKER, 900)))

        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

        self.assertIn("[output-unwritable]", self.project.run("build", status=1, preexec_fn=limit_file_size, restore_signals=False).stderr)
        self.assertEqual(self.project.outputs(), before)

    def test_ctrl_c_stops_a_build_and_leaves_nothing_behind(self):
        for i in range(50):
            self.project.save(f"z{i}.rhai", "loop { }")
        process = self.project.spawn("build", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until((self.project / "Generated/avatar.controller").exists, "the first job is done")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(10), 130)
        self.assertEqual([name for name in self.project.outputs() if "staged" in name], [])

    def test_builds_can_run_at_the_same_time(self):
        for i in range(30):
            self.project.save(f"s{i}.rhai", script(i + 1))
        builds = [self.project.spawn("build", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(5)]
        self.assertEqual([(build.communicate()[1], build.returncode) for build in builds], [("", 0)] * 5)
        self.assertEqual(self.project.build("--check"), (0, 32, 0))
        self.assertEqual(len(self.project.outputs()), 2 * 32 + 1)
