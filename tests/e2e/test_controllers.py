import json
import re
import shutil
import subprocess
import unittest

from harness import ROOT, WALKER, Project
from unity_files import differences, graph, load

START = 'let aac = AnimatorAsCode(); aac.system_name("S").asset_key("K_"); let controller = aac.new_controller();\n'
CORPUS = ROOT.parent / "shared/corpus/unity"


class Controllers(unittest.TestCase):
    def setUp(self):
        self.project = self.enterContext(Project())

    def text(self, name):
        return (self.project / "Generated" / name).read_text()

    def guid(self, name):
        return re.search(r"guid: (\w+)", self.text(name + ".meta"))[1]

    def assert_survives(self, path):
        with Project() as project:
            project.run("decompile", path, "-o", "again.rhai")
            project.run("build")
            rebuilt, = (project / "Generated").glob("*" + path.suffix)
            self.assertEqual(differences(graph(path.read_text()), graph(rebuilt.read_text()))[:5], [])

    def test_the_examples_are_clean_and_survive_decompiling(self):
        shutil.copytree(ROOT / "examples", self.project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))
        self.project.run("build")
        self.assertIn(" 0 findings", self.project.run("lint").stdout)
        files = [path for path in (self.project / "Generated").glob("*.*") if path.suffix in (".controller", ".overrideController", ".asset")]
        self.assertGreaterEqual(len(files), 5)
        for path in files:
            with self.subTest(path.name):
                self.assert_survives(path)

    @unittest.skipUnless(CORPUS.is_dir(), "needs files that Unity made")
    def test_files_that_unity_made_survive_decompiling_field_for_field(self):
        files = [path for path in sorted(CORPUS.rglob("*.*")) if path.suffix in (".controller", ".overrideController", ".mask", ".anim")]
        self.assertGreater(len(files), 150)
        for path in files:
            with self.subTest(path.name):
                if path.name == "GreenAlien.controller":
                    self.assertIn("[unity-version]", self.project.run("decompile", path, status=1).stderr)
                else:
                    self.assert_survives(path)

    def test_the_comparison_notices_a_changed_field(self):
        self.project.save("a.rhai", START + 'controller.layer("L").state("A").speed(2);')
        self.project.build()
        text = self.text("a.controller")
        self.assertEqual(len(differences(graph(text), graph(text.replace("m_Speed: 2", "m_Speed: 3")))), 1)

    def test_every_example_in_the_reference_builds_without_a_warning(self):
        blocks = re.findall(r"```rust\n(.*?)```", (ROOT / "docs/scripts.md").read_text(), re.S)
        self.assertGreaterEqual(len(blocks), 8)
        self.project.save("mocap/session.bvh", WALKER)
        self.project.save("Assets/Old.rhai", START + 'controller.layer("Old toggles"); controller.layer("Face").state("Rest");')
        self.project.run("build", "--out", "Made")
        shutil.move(self.project / "Made/Assets/Old.controller", self.project / "Assets/FX.controller")
        (self.project / "Assets/Old.rhai").unlink()
        for number, name in enumerate(("Red.mat", "Footsteps.cs", "Hat.png")):
            self.project.save(f"Assets/{name}.meta", f"fileFormatVersion: 2\nguid: {number:032x}\n")
        for number, block in enumerate(blocks):
            self.project.save(f"example{number}.rhai", block if "AnimatorAsCode()" in block else START + block)
        self.assertEqual(self.project.run("build").stderr, "")

    def test_editing_a_script_converts_no_clip_again(self):
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"')
        self.project.save("walk.bvh", WALKER)
        script = START + 'controller.layer("L").state("A").set_motion(aac.model_clip("walk.bvh", #{ name: "Go", mirror: true }))'
        self.project.save("a.rhai", script + ";")
        self.assertEqual(self.project.build(), (2, 0, 0))
        self.assertIn(f"m_Motion: {{fileID: 7400000, guid: {self.guid('a@Go.anim')}, type: 2}}", self.text("a.controller"))
        self.assertIn("m_Mirror: 1", self.text("a@Go.anim"))
        self.project.save("a.rhai", script + ".speed(2);")
        self.assertEqual(self.project.build(), (1, 1, 0))
        self.project.save("walk.bvh", WALKER + "\n")
        self.assertEqual(self.project.build(), (1, 1, 0))

        self.project.save("Generated/a@Go.anim.meta", f"fileFormatVersion: 2\nguid: {'ab' * 16}\n")
        self.assertEqual(self.project.build(), (1, 1, 0))
        self.assertIn("ab" * 16, self.text("a.controller"))
        (self.project / "walk.bvh").unlink()
        self.assertIn("the clip is asked for at a.rhai:2:", self.project.run("build", status=1).stderr)
        self.project.save("a.rhai", START)
        self.project.build()
        self.assertEqual(self.project.assets(), ["a.controller"])

    def test_the_daemon_converts_a_scripts_clip_when_its_model_is_saved(self):
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"')
        self.project.save("a.rhai", START + 'controller.layer("L").state("A").set_motion(aac.model_clip("walk.bvh"));')
        feed = self.project.daemon().settled()
        self.project.save("walk.bvh", WALKER)
        self.assertEqual([a.name for a in feed.until(lambda event: event.report.artifacts).report.artifacts], ["a.controller", "a@walk.anim"])

    def test_each_output_folder_gets_its_own_references(self):
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"\nout = "x"\n[[rule]]\nsources = "*.rhai"\nout = "y"')
        self.project.save("a.rhai", START + 'aac.override_controller("O").replace(aac.clip("c"), aac.clip("d").own_file());')
        self.project.build()
        for folder in "xy":
            (_, fields), = load(self.text(f"{folder}/a@O.overrideController")).values()
            self.assertEqual([fields["m_Controller"]["guid"], *(clip["guid"] for clip in fields["m_Clips"][0].values())],
                             [self.guid(f"{folder}/{name}") for name in ("a.controller", "a.controller", "a@d.anim")])

    def test_decompile_names_assets_by_path_and_replaces_no_script(self):
        self.project.save("Assets/Big Wave.anim.meta", f"fileFormatVersion: 2\nguid: {'1' * 32}\n")
        self.project.save("a.rhai", START + 'controller.layer("L").state("A").set_motion(aac.asset("Assets/Big Wave.anim"));')
        self.project.build()
        self.assertIn('let big_wave_clip = aac.asset("Assets/Big Wave.anim");', self.project.run("decompile", "Generated/a.controller").stdout)
        self.assertIn("[output-in-the-way]", self.project.run("decompile", "Generated/a.controller", "-o", "a.rhai", status=1).stderr)
        self.assertTrue((self.project / "a.rhai").read_text().startswith(START))
        self.project.run("decompile", "Generated/a.controller", "-o", "a.rhai", "--force")
        self.assertIn("no_asset_key", (self.project / "a.rhai").read_text())

    def test_a_tidy_script_drops_only_what_has_no_effect(self):
        body = """let f = aac.float_param("F"); let s = controller.layer("L").state("S"); s.driver().{}set(f, 1);
            s.set_motion(aac.blend_tree("t").simple_1d(f).add_motion((), 0.5){}); s.exits().when(f > 0).duration(1){};"""
        self.project.save("plain.rhai", START + body.format("", "", ""))
        self.project.save("full.rhai", START + body.format("entry_fields(#{ chance: 0 }).", '.unused(#{ y: "F", weights: "F" })', ".no_exit_time(0.75).to_self()"))
        self.project.build()
        plain, full, tidy = (self.project.run("decompile", f"Generated/{name}.controller", *flags).stdout.replace(name, "")
                             for name, *flags in (["plain"], ["full"], ["full", "--tidy"]))
        self.assertNotEqual(full, plain)
        self.assertEqual(tidy, plain)

    def test_lint_checks_an_existing_controller_and_can_be_silenced(self):
        self.project.save("made/a.rhai", START + 'aac.int_param("Spare"); controller.layer("L").state("A").set_motion(aac.clip("c").toggle("Hipz", true).own_file());')
        self.project.run("build", "--out", "Assets")
        shutil.rmtree(self.project / "made")
        self.project.save("walk.bvh", WALKER)
        path = "Assets/made/a.controller"
        found = [json.loads(line) for line in self.project.run("lint", path, "--avatar", "walk.bvh", "--json", status=1).stdout.splitlines()]
        self.assertEqual([(f["code"], f["file"]) for f in found], [("unused-parameter", path), ("missing-path", "Assets/made/a@c.anim")])
        self.assertEqual(found[1]["hint"], "did you mean `Hips`?")
        self.project.run("lint", "--allow", "unused-parameter:Other", status=1)
        self.project.run("lint", "--allow", "unused-parameter:Spare")
        self.project.save("sinew.toml", '[[rule]]\nsources = "**/*.controller"\nallow = ["unused-parameter"]')
        self.project.run("lint")
        self.assertIn("did you mean", self.project.run("lint", "--allow", "unused-paramter", status=2).stderr)

    def test_graphviz_draws_any_name_as_text(self):
        self.project.save("a.rhai", START + r'''let l = controller.layer("L"); let m = l.sub_machine("M"); let on = aac.bool_param("On");
            l.state("a\"; x -> y \\N &lt;").transition_to(m).when(on); m.state("B").exits().when(!on); m.exits();''')
        drawn = subprocess.run(["dot", "-Tsvg"], input=self.project.run("inspect", "a.rhai", "--dot").stdout, capture_output=True, text=True, check=True)
        self.assertIn("a&quot;; x &#45;&gt; y \\N &amp;lt;", drawn.stdout)
        self.assertEqual(drawn.stdout.count('class="edge"'), 5)

    def test_a_script_builds_for_tallow(self):
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"\nengine = "tallow"')
        self.project.save("walk.bvh", WALKER)
        self.project.save("a.rhai", START + '''aac.avatar("walk.bvh"); let go = aac.bool_param("Go"); let n = aac.int_param("N"); let l = controller.layer("L");
            let idle = l.state("Idle").set_motion(aac.clip("nod").rotation("Hips", 0, [0, 0, 0]).rotation("Hips", 1, [30, 0, 0]));
            let m = l.sub_machine("M", 0, 0); let a = m.state("A", 1, 0).set_motion(aac.model_clip("walk.bvh", #{ wrap: "loop" })); let b = m.state("B", 2, 0);
            m.entry().transition_to(b).when(n == 2); idle.transition_to(m).when(go).duration(0.25); a.exits().exit_time(1);''')
        self.project.build()
        self.assertEqual(self.project.assets(), ["a.tcontroller", "a@nod.tanim", "a@walk.tanim"])
        self.assertEqual(self.text("a.tcontroller").splitlines(), [
            "controller 1", 'parameter "Go" 2 0', 'parameter "N" 1 0', 'layer "L" 1 0 "" 0', 'state "Idle" "a@nod.tanim" 1 0 0 0 0',
            'state "M/A" "a@walk.tanim" 1 1 250 0 0', 'state "M/B" "" 1 0 500 0 0', "default 0",
            "transition 0 2 0.25 0 0 0", "condition 0 0 0", "condition 1 4 2", "transition 0 1 0.25 0 0 0", "condition 0 0 0",
            "transition 1 0 0 1 1 0"])
        self.project.save("a.rhai", START + 'controller.layer("L").state("A").driver();')
        self.assertIn("a.rhai:2:34: error: Tallow has no behaviours", self.project.run("build", status=1).stderr)
