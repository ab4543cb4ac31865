import re
import subprocess
import sys

from harness import ROOT, Feed, ProjectTest, api, script

META = "fileFormatVersion: 2\nguid: " + "ab" * 16 + "\n"


class Config(ProjectTest):
    def test_a_setting_changes_and_every_other_byte_stays(self):
        before = '\ufeffwrite_defaults = false # é\r\n"out" = \'Gé\'  # where\r\n\r\n[[rule]]\r\nsources = "*.rhai"\r\nout = "x"\r\n'
        self.project.save("sinew.toml", before)
        self.assertEqual(self.project.json("config", "--write-defaults", "--out", 'a "歩"'), [{"out": 'a "歩"', "write_defaults": True}])
        self.assertEqual((self.project / "sinew.toml").read_bytes().decode(), before.replace("false", "true").replace("'Gé'", r'"a \"歩\""'))
        self.project.save("sinew.toml", "out = ")
        self.assertIn("sinew.toml:1", self.project.run("config", "--write-defaults", status=1).stderr)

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
        self.assertIn("not a script", self.project.run("adopt", "FX.controller", "FX.controller", status=1).stderr)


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
