"""Options together, and outputs read back, through the command line."""
import json
import re

from harness import ROOT, WALKER, ProjectTest, script


class Combinations(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("a.bvh", WALKER)

    def convert(self, line):
        return self.project.run("convert", *line.split()).stderr

    def place(self, file, joint, time=0, *flags):
        return self.project.json("pose", file, "--times", str(time), *flags)[0]["joints"][joint]["positions"][0]

    def assert_near(self, found, wanted, slack):
        self.assertLess(max(abs(a - b) for a, b in zip(found, wanted, strict=True)), slack, (found, wanted))

    def test_every_switch_is_understood_on_and_off_as_a_flag_and_a_key(self):
        switches = re.findall(r"--([a-z-]+),--no-", self.project.run("convert", "--help").stdout)
        self.assertIn("spring-bones", switches)
        for switch in switches:
            self.convert(f"a.bvh --no-{switch} -o a.glb")
            self.project.save("sinew.toml", f'[[rule]]\nsources = "a.bvh"\n{switch.replace("-", "_")} = false')
            self.project.build()
        self.assertIn("has no spring bones", self.project.run("convert", "a.bvh", "--spring-bones", "-o", "a.glb", status=1).stderr)

    def test_a_shifted_walk_keeps_its_course(self):
        self.convert("a.bvh --loop --cycle-offset 0.5 -o a.glb")
        travel = [[end - start for start, end in zip(self.place(file, "Hips"), self.place(file, "Hips", 9))] for file in ("a.glb", "a.bvh")]
        self.assert_near(*travel, 1)

    def test_a_clip_takes_the_facing_of_a_target_with_the_same_joints(self):
        self.convert("a.bvh -o b.gltf")
        model = json.loads((self.project / "b.gltf").read_text())
        model["nodes"].append({"name": "Turned", "rotation": [0, 1, 0, 0], "children": model["scenes"][0]["nodes"]})
        model["scenes"][0]["nodes"] = [len(model["nodes"]) - 1]
        self.project.save("b.gltf", json.dumps(model))
        self.convert("a.bvh --target b.gltf -o c.glb")
        for joint in ("Hips", "LeftHand"):
            self.assert_near(self.place("c.glb", joint, 1)[::2], self.place("b.gltf", joint, 1)[::2], 3)

    def test_a_range_need_fit_only_the_chosen_clip(self):
        self.convert("a.bvh --cut name=Long --cut name=Short,end=2 -o b.glb")
        self.assertEqual(self.convert("b.glb --clip Long --start 5 --end 20 --event time=0.4,function=Step -o c.anim"), "")

    def test_a_model_with_z_up_gets_its_clips_back(self):
        head, rows = WALKER.split("Frame Time:")
        head = head.replace("ROOT Hips", "ROOT Floor { OFFSET 0 0 0 CHANNELS 1 Xrotation JOINT Hips").replace("MOTION", "}\nMOTION")
        self.project.save("z.bvh", head + "Frame Time:" + rows.strip().replace("\n", "\n90 "))
        self.convert("z.bvh --up z -o direct.glb")
        for flags in ("--format generic -o z.anim", "-o z.tanim"):
            self.convert(f"z.bvh --up z {flags}")
            self.convert(f"{flags.split()[-1]} --model z.bvh --up z -o back.glb")
            self.assert_near(self.place("back.glb", "Head", 0.5), self.place("direct.glb", "Head", 0.5), 1)

    def test_loops_events_and_additive_references_are_read_back(self):
        self.convert("a.bvh --loop --event time=0.5,function=Step,int=3 -o b.glb")
        self.convert("b.glb --additive-frame 15 -o c.anim")
        self.convert("c.anim --model a.bvh -o d.anim")
        text = (self.project / "d.anim").read_text()
        for line in ("m_LoopTime: 1", "functionName: Step", "intParameter: 3", "m_HasAdditiveReferencePose: 1", "m_AdditiveReferencePoseTime: 0.5"):
            self.assertIn(line + "\n", text)

    def test_legs_find_the_floor_of_a_capture_that_rests_below_it(self):
        self.convert("a.bvh --end 0 --leg LeftFoot --leg RightFoot --waypoint x=0,z=100 -o b.glb")
        self.assertLess(abs(self.place("b.glb", "LeftFoot", 99)[1] - min(self.place("a.bvh", "LeftFoot", t / 10)[1] for t in range(10))), 3)

    def test_events_are_timed_along_the_path_of_a_still_model(self):
        self.project.save("b.gltf", next((ROOT / "examples").rglob("beetle.gltf")).read_bytes())
        self.convert("b.gltf --waypoint x=0,z=1.5 --event time=1,function=A -o c.gltf")
        self.assertEqual(json.loads((self.project / "c.gltf").read_text())["animations"][0]["extras"]["events"][0]["time"], 1)
        self.assertIn("the path takes", self.project.run("convert", *"b.gltf --waypoint x=0,z=1.5 --event time=99,function=A -o c.gltf".split(), status=1).stderr)

    def test_a_scenario_bakes_the_same_clip_as_cues(self):
        self.project.save("a.rhai", script(0, extra='aac.avatar("a.bvh"); layer.state("Walk").set_motion(aac.model_clip("a.bvh"));'))
        self.project.save("a.test.rhai", 'test("t", || { animator("a.rhai").advance(0.5); });')
        self.project.run("simulate", "a.rhai", "--seconds", "0.5", "-o", "one/b.glb")
        self.project.run("simulate", "a.test.rhai", "--scenario", "t", "-o", "two/b.glb")
        self.assertEqual(self.project.outputs("one"), self.project.outputs("two"))

    def test_an_overlays_mask_takes_human_bones(self):
        self.project.save("b.bvh", WALKER.replace("LeftHand", "hand_l"))
        self.project.save("a.test.rhai", 'test("t", || { animator("b.bvh").overlay(0, "a.bvh", #{ mask: ["LeftHand"] }).step(); });')
        self.assertIn("1 passed", self.project.run("test").stdout)

    def test_a_merged_layer_whose_name_is_taken_gets_a_number(self):
        self.project.save("a.rhai", script())
        self.project.build()
        self.project.save("b.rhai", 'let c = AnimatorAsCode().system_name("B").no_asset_key().new_controller(); for i in 0..2 { c.merge("Generated/a.controller"); }')
        self.project.build()
        first, second = (layer["name"] for layer in self.project.json("inspect", "Generated/b.controller")[0]["layers"])
        self.assertEqual(second, first + " 2")
        self.assertIn(f"m_Name: {second}\n".encode(), self.project.outputs()["b.controller"])

    def test_a_cut_keeps_its_name_against_the_rules(self):
        self.assertRegex(self.project.run("convert", "a.bvh", "--cut", "name=A,end=9", "--name", "Q", "-o", "b.glb").stdout, "^A: ")

    def test_a_model_from_elsewhere_leaves_the_script_in_its_project(self):
        self.project.save("sinew.toml", "write_defaults = true")
        self.project.save("a.rhai", script(extra='layer.state("Walk").set_motion(aac.model_clip("a.bvh"));'))
        (self.project.outside / "deep").mkdir()
        (self.project.outside / "deep/b.bvh").write_text(WALKER)
        traces = [self.project.run("simulate", "a.rhai", "--play", "Walk@1", "--model", model).stdout for model in ("a.bvh", "../deep/b.bvh")]
        self.assertEqual(*traces)
