"""Ordinary mistakes get a message that names their cause, and reports describe the file that they stand under."""
import re

from harness import ROOT, WALKER, ProjectTest, script


class Advice(ProjectTest):
    def test_modules_that_are_used_wrongly(self):
        self.project.save("c.rhai", "fn f() {} let y = 2;")
        for text, hint in (('import "c" as c; f();', "did you mean `c::f`?"), ('import "c" as c; c.f();', "write `c::NAME`"),
                           ('import "c"; f();', "with `as NAME`"), ('import "c" as c; c::y', "marks with `export`")):
            self.project.save("a.rhai", text)
            self.assertIn(hint, self.project.run("run", "a.rhai", status=1).stderr)

    def test_conversion_options_that_cannot_be_meant(self):
        self.project.save("a.bvh", WALKER)
        for flags, text in (("--foot-ik", "`foot_ik` does nothing without a `target`"), ("--bone LeftHand=RightHand", "different sides"),
                            ("--crouch 3", "without `legs`"), ("--frame-rate 50", "`sample_rate` is for the output"), ("--additive-frame 500", "beyond the 33 frames")):
            self.assertIn(text, self.project.run("convert", "a.bvh", "-o", "a.anim", *flags.split()).stderr)
        self.project.save("sinew.toml", '[[rule]]\nsources = "a.bvh"\nformat = "glb"\ntarget = "gone.glb"')
        self.assertIn("needed to convert `a.bvh`", self.project.run("build", status=1).stderr)
        self.project.save("a.bvh", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
        self.assertIn("git lfs pull", self.project.run("build", status=1).stderr)

    def test_a_target_that_is_no_humanoid_has_an_option_of_its_own(self):
        self.project.save("a.bvh", WALKER)
        self.assertIn("--target-bone", self.project.run("convert", "a.bvh", "--target", next((ROOT / "examples").rglob("beetle.gltf")), "-o", "b.glb", status=1).stderr)

    def test_a_report_replaces_only_a_report_and_holds_a_lack_of_coverage(self):
        self.project.save("a.rhai", script())
        self.project.save("a.test.rhai", 'test("t", || { animator("a.rhai"); });')
        self.assertIn("not a report", self.project.run("test", "--junit", "a.test.rhai", status=2).stderr)
        self.project.run("test", "--junit", "report")
        self.project.run("test", "--junit", "report", "--min-coverage", "90", status=1)
        self.assertIn('failures="1"', (self.project / "report").read_text())

    def test_cues_that_would_do_nothing_or_something_else(self):
        self.project.save("a.rhai", script())
        self.assertIn("not a trigger", self.project.run("simulate", "a.rhai", "--trigger", "Step", status=1).stderr)
        self.assertIn("beyond --seconds", self.project.run("simulate", "a.rhai", "--set", "Step=1@5", "--seconds", "1", status=2).stderr)

    def test_tallow_refuses_settings_that_it_would_drop(self):
        self.project.save("a.bvh", WALKER)
        self.project.save("sinew.toml", '[[rule]]\nsources = "a.rhai"\nengine = "tallow"')
        for setting, status in (("sample_rate: 30", 0), ("start_time: 0.5", 1), ("stop_time: 0.5", 1), ("mirror: true", 1)):
            clip = 'aac.clip("k").position("Hips", 0, [0, 0, 0]).position("Hips", 1, [0, 1, 0]).settings(#{%s})' % setting
            self.project.save("a.rhai", script(0, extra=f'aac.avatar("a.bvh"); layer.state("A").set_motion({clip});'))
            self.assertEqual("[not-in-tallow]" in self.project.run("build", status=status).stderr, status == 1)

    def test_each_of_two_clips_of_one_name_has_its_own_report(self):
        self.project.save("a.bvh", WALKER)
        self.project.save("sinew.toml", "".join(f'[[rule]]\nsources = "a.bvh"\nout = "F{n}"\nlength = {n}\n' for n in (2, 5)))
        self.assertEqual(re.findall(r"(F.)/a.anim\n  a: (.*?) s;", self.project.run("build").stdout), [("F2", "2"), ("F5", "5")])

    def test_a_float_costs_one_bit_only_if_it_is_always_0_or_1(self):
        for rest, kind in (('aac.menu().toggle("A", f);', "2"), ('aac.menu().toggle("A", "f");', "2"), ('aac.menu().toggle("A", f.default_value(0.5));', "1"),
                           ('aac.menu().toggle("A", f).radial("B", "f");', "1"), ('aac.menu().toggle("A", f); layer.driver().set(f, 0.25);', "1"),
                           ('aac.menu().toggle("A", f); layer.driver().set(f, 0);', "2"), ('aac.menu().toggle("A", f, 0.5);', "1")):
            self.project.save("a.rhai", script(extra='let f = aac.float_param("f");' + rest))
            self.project.build()
            self.assertEqual(re.findall(r"valueType: (.)", self.project.outputs()["a@Parameters.asset"].decode()), [kind], rest)

    def test_a_simulation_ends_with_values_that_are_their_defaults_too(self):
        self.project.save("a.rhai", 'AnimatorAsCode().system_name("A").no_asset_key().new_controller().toggles("T").toggle("Hat", "Hat");')
        self.assertIn("Hat: m_IsActive is 1", self.project.run("simulate", "a.rhai", "--set", "Hat=1").stdout)
