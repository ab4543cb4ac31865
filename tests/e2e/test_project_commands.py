import re
import subprocess
import sys
import time

from harness import ROOT, Feed, ProjectTest, api, script, wait_until

META = "fileFormatVersion: 2\nguid: " + "ab" * 16 + "\n"


class Config(ProjectTest):
    def test_a_setting_changes_and_every_other_byte_stays(self):
        before = '\ufeffwrite_defaults = false # é\r\n"out" = \'Gé\'  # where\r\n\r\n[[rule]]\r\nsources = "*.rhai"\r\nout = "x"\r\n'
        self.project.save("sinew.toml", before)
        self.assertEqual(self.project.json("config", "--write-defaults", "--out", 'a "歩"'), [{"out": 'a "歩"', "write_defaults": True}])
        self.assertEqual((self.project / "sinew.toml").read_bytes().decode(), before.replace("false", "true").replace("'Gé'", r'"a \"歩\""'))
        self.project.save("sinew.toml", "out = ")
        self.assertIn("sinew.toml:1", self.project.run("config", "--write-defaults", status=1).stderr)

    def test_showing_the_settings_changes_nothing(self):
        self.project.run("config")
        self.assertFalse((self.project / "sinew.toml").exists())
        self.project.save("sinew.toml", "write_defaults = true\n")
        self.assertEqual(self.project.json("config"), [{"out": "Generated", "write_defaults": True}])
        self.assertEqual(self.project.json("config", "--out", "New"), [{"out": "New", "write_defaults": True}])
        self.assertFalse(self.project.json("config", "--no-write-defaults")[0]["write_defaults"])

    def test_write_defaults_yield_to_a_rule_and_need_none(self):
        self.project.save("a.rhai", script())
        self.project.run("config", "--write-defaults")
        for rules, flag in (("", b"1"), ('[[rule]]\nsources = "*.rhai"\n', b"1"), ("write_defaults = false", b"0")):
            self.project.save("sinew.toml", (self.project / "sinew.toml").read_text() + rules)
            self.project.build()
            self.assertEqual(set(re.findall(rb"m_WriteDefaultValues: (.)", self.project.outputs()["a.controller"])), {flag})

    def test_outputs_move_with_their_guids_and_nothing_else_does(self):
        self.project.save("a.rhai", script())
        self.project.save("Generated/a.controller.meta", META)
        self.project.save("Generated/mine.txt", "mine")
        self.project.save("Taken/a.controller", "mine")
        self.project.daemon().settled()
        self.assertIn("in the way", self.project.run("config", "--out", "Taken", status=1).stderr)
        self.project.run("config", "--out", "Deep/New")
        self.assertEqual((self.project.assets(), "mine.txt" in self.project.outputs(), self.project.outputs("Deep/New")["a.controller.meta"]), ([], True, META.encode()))
        self.project.save("a.rhai", script(3))
        self.project.build()
        self.project.save("a.rhai", "(")
        self.assertIn("once this is mended", self.project.run("config", "--out", "Other", status=1).stderr)


class Adopt(ProjectTest):
    def existing(self, path):
        self.project.save(path, "by hand")
        self.project.save(path + ".meta", META)
        return path

    def test_the_scripts_controller_and_what_refers_to_it_get_the_guid(self):
        self.project.save("a.rhai", script(extra='aac.override_controller("Other").replace(c0, c1);'))
        for path in ("Generated/a.controller", "FX.controller"):
            self.project.run("adopt", self.existing(path), "a.rhai")
            outputs = self.project.outputs()
            self.assertEqual(((self.project / f"{path}.bak").read_text(), outputs["a.controller.meta"].decode()), ("by hand", META))
            self.assertIn(b"ab" * 16, outputs["a@Other.overrideController"])
            self.project.run("build", "--check")
            self.assertIn("already", self.project.run("adopt", "Generated/a.controller", "a.rhai", status=1).stderr)
            (self.project / "Generated/a.controller.meta").unlink()
        self.assertEqual(sorted(path.name for path in self.project.root.glob("FX*")), ["FX.controller.bak"])

    def test_nothing_changes_unless_the_script_builds(self):
        for text in ("(", "let a = 1;"):
            self.project.save("a.rhai", text)
            for path in ("FX.controller", "Generated/a.controller"):
                self.assertIn("nothing was changed", self.project.run("adopt", self.existing(path), "a.rhai", status=1).stderr)
                self.assertEqual([(self.project / name).read_text() for name in (path, path + ".meta")], ["by hand", META])
        self.assertIn("not an output", self.project.run("adopt", "FX.controller", "FX.controller", status=1).stderr)
        self.assertIn("is not there", self.project.run("adopt", "gone.controller", "a.rhai", status=1).stderr)

    def test_a_file_that_the_project_reads_stays(self):
        self.project.save("a.rhai", script())
        self.project.build()
        self.project.save("FX.controller", self.project.outputs()["a.controller"])
        self.project.save("FX.controller.meta", META)
        self.project.save("a.rhai", script(extra='aac.override_controller("O", aac.asset("FX.controller"));'))
        self.project.build()
        before = {name: content for name, content in self.project.outputs("").items() if not name.startswith(".")}
        self.assertIn("`FX.controller` is not there", self.project.run("adopt", "FX.controller", "a.rhai", status=1).stderr)
        self.assertEqual({name: content for name, content in self.project.outputs("").items() if not name.startswith(".")}, before)

    def test_a_guid_is_not_given_up_for_another_and_follows_a_renamed_script(self):
        self.project.save("a.rhai", script())
        self.project.run("adopt", self.existing("FX.controller"), "a.rhai")
        self.project.save("Other.controller", "by hand")
        self.project.save("Other.controller.meta", META.replace("ab", "cd"))
        self.assertIn("would be lost", self.project.run("adopt", "Other.controller", "a.rhai", status=1).stderr)
        (self.project / "a.rhai").rename(self.project / "b.rhai")
        self.assertIn('sinew adopt "Generated/a.controller.meta"', self.project.run("build").stderr)
        self.project.run("adopt", "Generated/a.controller.meta", "b.rhai")
        self.assertEqual({name: content for name, content in self.project.outputs().items() if name.endswith(".meta")}, {"b.controller.meta": META.encode()})

    def test_any_output_can_take_over_an_asset_of_its_kind(self):
        self.project.save("a.rhai", script(extra='aac.menu().toggle("Step", step);'))
        self.assertIn("cannot replace", self.project.run("adopt", self.existing("Menu.asset"), "a.rhai", status=1).stderr)
        self.project.build()
        self.project.save("Menu.asset", self.project.outputs()["a@Menu.asset"])
        self.assertIn("another kind", self.project.run("adopt", "Menu.asset", "Generated/a@Parameters.asset", status=1).stderr)
        self.project.run("adopt", "Menu.asset", "Generated/a@Menu.asset")
        self.assertEqual(self.project.outputs()["a@Menu.asset.meta"], META.encode())


class Guids(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("a.rhai", script(extra='aac.override_controller("Other").replace(c0, c1);'))
        self.project.build()

    def test_two_outputs_cannot_share_one(self):
        (self.project / "a.rhai").rename(self.project / "b.rhai")
        (self.project / "Generated/a.controller.meta").rename(self.project / "Generated/b.controller.meta")
        self.project.build()
        self.project.save("a.rhai", script())
        for flags in ((), (), ("--check",)):
            time.sleep(0.025)
            self.assertIn("`Generated/a.controller` has the same GUID", self.project.run("build", *flags, status=1).stderr)
        self.project.save("Generated/a.controller.meta", META)
        self.assertEqual(self.project.run("build").stderr, "")

    def test_a_merge_conflict_in_a_meta_file_is_an_error(self):
        text = META.replace("guid", "<<<<<<< ours\nguid") + "=======\nguid: " + "cd" * 16 + "\n>>>>>>> theirs\n"
        self.project.save("Generated/a.controller.meta", text)
        for flags in ((), ("--check",)):
            self.assertIn("Generated/a.controller.meta:2: error: this file holds a merge conflict", self.project.run("build", *flags, status=1).stderr)
        self.assertEqual((self.project / "Generated/a.controller.meta").read_text(), text)

    def test_a_daemon_follows_one_that_is_changed(self):
        self.project.daemon().settled()
        self.project.save("Generated/a.controller.meta", META)
        wait_until(lambda: b"ab" * 16 in self.project.outputs()["a@Other.overrideController"], "the reference follows")

    def test_a_check_says_when_the_list_of_outputs_is_missing(self):
        self.assertEqual(self.project.run("build", "--check").stderr, "")
        (self.project / "Generated/.sinew-outputs").unlink()
        self.assertIn("[output-unlisted]", self.project.run("build", "--check").stderr)


class WritingAClient(ProjectTest):
    def test_the_manuals_subscriber_runs(self):
        code = re.search(r"```python\n(.*?)```", (ROOT / "docs/writing-a-client.md").read_text(), re.S)[1]
        self.project.save("a.rhai", script())
        daemon = self.project.daemon()
        stubs = api.__file__.removesuffix("sinew/v1/build_pb2.py")
        client = self.enterContext(subprocess.Popen([sys.executable, "-u", "-c", code, daemon.address], stdout=subprocess.PIPE, text=True, env={"PYTHONPATH": stubs}))
        self.addCleanup(client.kill)
        lines = Feed(client.stdout)
        self.assertRegex(lines.until(bool), "^import Generated/a.controller [0-9a-f]{32}")
        daemon.stop()
        self.project.save("b.rhai", "(")
        self.project.daemon()
        self.assertRegex(lines.until(bool), "^b.rhai:1: ")
        (self.project / "a.rhai").unlink()
        self.assertEqual(lines.until(bool), "delete Generated/a.controller\n")
