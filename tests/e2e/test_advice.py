"""Ordinary mistakes get a message that names their cause, and reports describe the file that they stand under."""
import re

from harness import WALKER, ProjectTest, script


class Advice(ProjectTest):
    def test_modules_that_are_used_wrongly(self):
        self.project.save("c.rhai", "fn f() {} let y = 2;")
        for text, hint in (('import "c" as c; f();', "did you mean `c::f`?"), ('import "c" as c; c.f();', "write `c::NAME`"),
                           ('import "c"; f();', "with `as NAME`"), ('import "c" as c; c::y', "marks with `export`")):
            self.project.save("a.rhai", text)
            self.assertIn(hint, self.project.run("run", "a.rhai", status=1).stderr)

    def test_conversion_options_that_cannot_be_meant(self):
        self.project.save("a.bvh", WALKER)
        for flags, text in (("--foot-ik", "`foot_ik` does nothing without a `target`"), ("--bone LeftHand=RightHand", "different sides")):
            self.assertIn(text, self.project.run("convert", "a.bvh", "-o", "a.anim", *flags.split()).stderr)
        self.project.save("sinew.toml", '[[rule]]\nsources = "a.bvh"\nformat = "glb"\ntarget = "gone.glb"')
        self.assertIn("needed to convert `a.bvh`", self.project.run("build", status=1).stderr)
        self.project.save("a.bvh", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
        self.assertIn("git lfs pull", self.project.run("build", status=1).stderr)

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
