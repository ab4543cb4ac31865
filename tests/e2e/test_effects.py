import json
import math
import shutil
import unittest

from harness import ROOT, ProjectTest, script

BEETLE = (ROOT / "examples/models/beetle.gltf").read_text()
MODELS = ROOT.parent / "shared/corpus/models"
RULE = '[[rule]]\nsources = "beetle.gltf"\nformat = "glb"\npath = [{ z = 1 }]\n'


class Effects(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("beetle.gltf", BEETLE)

    def faults(self):
        return [(line["file"], line["line"], line["message"]) for line in self.project.json("build", status=1) if line["type"] == "diagnostic"]

    def test_the_manifest_a_script_and_flags_give_one_bake_which_is_cached(self):
        self.project.save("sinew.toml", RULE.replace('"glb"', '"generic"') + 'name = "W"\nbone_chains = [{ root = "Tail1", tip = "Sting", damping = 0.1 }]\n'
                          '[[rule]]\nsources = "*.rhai"\n')
        self.project.save("a.rhai", script(0, extra='''layer.state("A").set_motion(aac.model_clip("beetle.gltf",
            #{ format: "generic", path: [#{ z: 1 }], bone_chains: ["Tail1:Sting, damping=0.1"] }));'''))
        self.assertEqual(self.project.build(), (3, 0, 0))
        self.project.run("convert", "beetle.gltf", "--format", "generic", "--waypoint", "z=1", "--bone-chain", "Tail1:Sting,damping=0.1", "-o", "out/W.anim")
        made = [path.read_text() for path in (self.project / "out/W.anim", self.project / "Generated/W.anim", self.project / "Generated/a@beetle.anim")]
        self.assertIn("Tail1/Tail2", made[0])
        self.assertEqual(len({text[text.index("m_RotationCurves"):] for text in made}), 1)
        self.project.save("sinew.toml", "\n" + (self.project / "sinew.toml").read_text())
        self.assertEqual(self.project.build(), (0, 3, 0))

    def test_a_mistake_is_an_error_at_its_line_also_after_that_moves(self):
        self.project.daemon()
        blank = 0
        for root, tip, damping, line, message in (("Tail1", "Stign", 0.1, 7, "no joint `Stign`"), ("Tale", "Sting", 0.1, 6, "no joint `Tale`"),
                                                  ("Sting", "Tail1", 0.1, 7, "not below"), ("Tail1", "Sting", 2, 8, "from 0 to 1")):
            for _ in range(2):
                self.project.save("sinew.toml", "\n" * blank + RULE + f'[[rule.bone_chains]]\nroot = "{root}"\ntip = "{tip}"\ndamping = {damping}\n')
                self.assertEqual([fault[:2] for fault in self.faults() if message in fault[2]], [("sinew.toml", line + blank)])
                blank += 1
        (self.project / "sinew.toml").unlink()
        self.project.save("a.rhai", script(0, extra='layer.state("A")\n.set_motion(aac.model_clip("beetle.gltf", #{ format: "generic", path: #{ z: 1 }, legs: ["Toe"] }));'))
        self.assertEqual([fault[:2] for fault in self.faults() if "Toe" in fault[2]], [("a.rhai", 7)])
        self.project.save("a.rhai", script(1, extra='aac.live_effects(#{ plant_feet: true });'))
        self.assertEqual([fault[:2] for fault in self.faults() if "plant_feet" in fault[2]], [("a.rhai", 11)])
        self.project.run("convert", "beetle.gltf", "--bone-chain", "Tail1,stiffness=-1", "-o", "a.glb", status=2)

    def test_a_build_checks_live_effects_against_the_avatar(self):
        def save(tip):
            self.project.save("a.rhai", script(0, extra=f'''layer.state("A").set_motion(aac.model_clip("beetle.gltf", #{{ format: "generic", path: #{{ z: 1 }} }}));
                aac.avatar("beetle.gltf").live_effects(#{{ bone_chains: ["Tail1:{tip}"] }});'''))

        save("Stign")
        self.assertEqual([fault[:2] for fault in self.faults() if "no joint `Stign`" in fault[2]], [("a.rhai", 7)])
        save("Sting")
        self.assertEqual(self.project.build()[2], 0)
        self.project.save("beetle.gltf", BEETLE.replace('"Sting"', '"Barb"'))
        self.assertEqual([fault[:2] for fault in self.faults() if "no joint `Sting`" in fault[2]], [("a.rhai", 7)])

    def test_simulate_plays_effects_and_says_when_legs_cannot_keep_up(self):
        def run(metres):
            self.project.save("a.rhai", script(0, extra=f'''aac.avatar("beetle.gltf"); layer.state("A").set_motion(
                aac.clip("go").looping(true).position("", 0, [0, 0, 0]).position("", 1, [0, 0, {metres}]));'''))
            return self.project.run("simulate", "a.rhai", "--leg", "FrontLeftFoot", "--leg", "FrontRightFoot", "--json", "--poses")

        done = run(0.4)
        heights = [joint["position"][1] for line in map(json.loads, done.stdout.splitlines()) for joint in line.get("joints", []) if joint["path"].endswith("FrontLeftFoot")]
        self.assertEqual((done.stderr, round(min(heights), 4), round(max(heights), 1)), ("", 0, 0.1))
        self.assertIn("[out-of-reach]", run(8).stderr)

    def test_the_example_is_its_scripts_output(self):
        shutil.copy(ROOT / "examples/tools/make_beetle.rhai", self.project.root)
        self.assertEqual(self.project.run("run", "make_beetle.rhai").stdout, BEETLE)

    @unittest.skipUnless(MODELS.is_dir(), "needs real models")
    def test_the_defaults_give_real_tails_a_visible_swing_and_move_nothing_else(self):
        for model, clip, root, tip in (("Fox.glb", "Run", "b_Tail01_012", "b_Tail03_014"), ("Fox.glb", "Walk", "b_Tail01_012", "b_Tail03_014"),
                                       ("fox_tail.glb", "Jump", "Tail_Base", "Tail_Tip"), ("spider.glb", "Attack", "tail_1", "tail_tip")):
            source = MODELS / "gltf" / model
            self.project.run("convert", source, "--bone-chain", f"{root}:{tip}", "--tolerance", 0, "-o", "out.glb")
            before, after = (self.project.json("pose", file, "--clip", clip, "--times", "0,0.1666667,0.3333333,0.5,0.6666667")[0]["joints"] for file in (source, "out.glb"))
            length = math.dist(before[root]["positions"][0], before[tip]["positions"][0])
            moved = {name: max(map(math.dist, before[name]["positions"], after[name]["positions"])) / length for name in before}
            self.assertTrue(0.03 < moved[tip] < 1, (model, clip, moved[tip]))
            self.assertEqual([name for name, gap in moved.items() if gap > 0.002 and "tail" not in name.lower()], [])
