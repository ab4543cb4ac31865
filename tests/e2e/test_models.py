"""Models through the command line, the manifest and the daemon."""
import json
import math
import shutil
import subprocess

import jsonschema

from harness import BUILD, ROOT, WALKER, ProjectTest, api

# A triangle whose top corner follows `Arm`, which turns a quarter about Z in one second.
MILKSHAPE = """// MilkShape 3D ASCII
Frames: 25
Frame: 1
Meshes: 1
"flag" 0 0
3
0 0 0 0 0 0 0
0 1 0 0 1 0 -1
0 0 3 0 0 1 1
1
0 0 0
1
0 0 1 2 0 0 0 1
Materials: 1
"cloth"
0 0 0 1
2 0 0 1
0 0 0 1
0 0 0 1
0
1
"cloth.tga"
""
Bones: 2
"Base"
""
0 0 0 0 0 0 0
0
0
"Arm"
"Base"
0 0 1 0 0 0 0
0
2
1 0 0 0
25 0 0 1.5707963
GroupComments: 0
MaterialComments: 0
BoneComments: 0
ModelComment: 1
Name=Fall, Start=1, End=25\\nName=Half, Start=1, End=13\\nChunk=Cloth, Meshes=flag
"""
TARGA = bytes([0, 0, 2] + [0] * 9 + [1, 0, 1, 0, 24, 0, 0, 0, 255])

COLLADA = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
  <library_animations><animation id="lift">
    <source id="t"><float_array id="ta" count="2">0 1</float_array>
      <technique_common><accessor source="#ta" count="2"><param name="TIME" type="float"/></accessor></technique_common></source>
    <source id="v"><float_array id="va" count="2">0 8</float_array>
      <technique_common><accessor source="#va" count="2"><param name="Z" type="float"/></accessor></technique_common></source>
    <sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#v"/></sampler>
    <channel source="#s" target="box/move.Z"/>
  </animation></library_animations>
  <library_visual_scenes><visual_scene id="scene"><node id="box" name="Box"><translate sid="move">2 0 0</translate></node></visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>"""


def assert_near(got, wanted, distance=2e-3):
    assert math.dist(got, wanted) <= distance, f"{got} is not near {wanted}"


class Models(ProjectTest):
    def read_independently(self, path, time):
        seen = json.loads(subprocess.run(["node", BUILD / "gltf/check.mjs", self.project / path, str(time)], check=True,
                                         capture_output=True).stdout)
        self.assertEqual(seen["errors"], [])
        return seen

    def test_a_unit_is_valid_gltf_whose_skin_plays_in_another_reader(self):
        self.project.save("flag.ms3d", MILKSHAPE)
        self.project.save("cloth.tga", TARGA)
        self.assertEqual(self.project.run("build").stderr, "")
        unit = json.loads((self.project / "Generated/flag.json").read_text())
        jsonschema.validate(unit, json.loads((ROOT / "schema/unit.schema.json").read_text()))
        self.assertEqual(self.project.assets(), sorted(clip["file"] for clip in unit["clips"]))
        low, high = self.read_independently("Generated/flag.glb", 0.5)["box"]
        assert_near(low + high, [-math.sqrt(2), 0, 0, 1, 1 + math.sqrt(2), 0])

    def test_a_retargeted_clip_plays_in_another_reader_with_each_interpolation(self):
        self.project.save("walk.bvh", WALKER)
        self.project.run("convert", "walk.bvh", "-o", self.project.outside / "small/hero.gltf", "--scale", 0.01)
        for interpolation in ("step", "linear", "cubic"):
            self.project.run("convert", "walk.bvh", "--target", "../small/hero.gltf", "--foot-ik", "--mirror", "--root-motion", "extract",
                             "--interpolation", interpolation, "-o", "out.glb")
            seen = self.read_independently("out.glb", 0.51)["positions"]
            joints, = (answer["joints"] for answer in self.project.json("pose", "out.glb", "--times", 0.51))
            self.assertGreater(joints["RootMotion"]["positions"][0][2], 0.1)
            for name, joint in joints.items():
                assert_near(seen[name], joint["positions"][0], 1e-4)

    def test_generated_models_are_not_built_again_and_go_with_their_source(self):
        self.project.save("flag.ms3d", MILKSHAPE)
        self.project.save("notes.txt", "not a model")
        daemon = self.project.daemon()
        daemon.settled()
        self.assertEqual(daemon.status().sources, 1)
        self.assertEqual(self.project.build("--out", self.project.outside / "elsewhere"), (0, 1, 0))
        (self.project / "flag.ms3d").unlink()
        self.project.build()
        self.assertEqual(self.project.outputs(), {})

    def test_the_daemon_follows_targets_and_side_files_and_streams_reports(self):
        self.project.save("walk.bvh", WALKER)
        self.project.run("convert", "walk.bvh", "-o", "rigs/hero.glb")
        self.project.save("sinew.toml", """[[rule]]
            sources = "*.bvh"
            target = "rigs\\\\hero.glb"
            format = "Packed"
            foot_ik = true
            [[rule.clips]]
            name = "Step"
            end = 10
            events = { frame = 5, function = "Step" }""")
        feed = self.project.daemon().settled()
        self.project.run("convert", "walk.bvh", "-o", "rigs/hero.glb", "--scale", 2)
        report = feed.report("walk.bvh", api.SourceReport.STATE_BUILT)
        self.assertEqual([(clip.name, clip.artifact, clip.frames) for clip in report.clips], [("Step", "walk.sclip", 11)])
        self.assertEqual(self.project.json("build", "--no-daemon")[0]["clips"][0]["joint_error_mm"], report.clips[0].joint_error_mm)
        self.project.save("rigs/hero.bonemap", "Head = Nowhere")
        self.assertEqual(feed.report("walk.bvh", api.SourceReport.STATE_FAILED).diagnostics[0].file, "rigs/hero.bonemap")

    def test_bare_clips_are_sources_only_by_their_own_pattern(self):
        self.project.save("walk.bvh", WALKER)
        self.project.run("convert", "walk.bvh", "-o", "clips/old.anim", "--format", "legacy")
        self.project.save("sinew.toml", '[[rule]]\nsources = "clips"\nmodel = "walk.bvh"')
        self.assertEqual(self.project.build(), (0, 0, 0))
        self.project.save("sinew.toml", '[[rule]]\nsources = "clips/*.anim"\nmodel = "walk.bvh"')
        self.assertEqual(self.project.build(), (1, 0, 0))
        self.assertIn(b"RootT.y", self.project.outputs()["clips/old.anim"])

    def test_faults_in_options_point_at_their_lines(self):
        self.project.save("sinew.toml", '[[rule]]\nsources = "*"\ntarget = "../x.glb"\nwrap = "bounce"\nbounds = [1]\n'
                                        '[[rule.clips]]\nname = "A"\nstrat = 1\n[[rule.clips]]\nend = 2')
        faults = [(line["line"], line["message"], line["hint"]) for line in self.project.json("build", status=1) if line["type"] == "diagnostic"]
        for (line, message, hint), (wanted_line, text) in zip(faults, [(3, "outside the project"), (4, "once, loop, ping_pong"), (5, "six numbers"),
                                                                       (8, "did you mean `start`?"), (9, "needs a `name`")], strict=True):
            self.assertEqual(line, wanted_line)
            self.assertIn(text, message + hint)

    def test_convert_replaces_neither_its_inputs_nor_files_that_it_was_not_told_of(self):
        self.project.save("flag.txt", MILKSHAPE)
        self.project.save("unit.glb", "mine")
        self.assertIn("would replace this file", self.project.run("convert", "flag.txt", "-o", "unit.json", status=1).stderr)
        self.assertEqual(sorted(self.project.outputs("")), ["flag.txt", "unit.glb"])
        (self.project / "unit.glb").unlink()
        for _ in range(2):
            self.project.run("convert", "flag.txt", "-o", "unit.json")
        self.assertIn("is an input", self.project.run("convert", "flag.txt", "--target", "unit.glb", "-o", "unit.glb", status=1).stderr)

    def test_inspect_gives_a_reason_for_each_bone(self):
        self.project.save("walk.bvh", WALKER)
        seen, = self.project.json("inspect", "walk.bvh", "--bone", "Head=Head")
        self.assertEqual(seen["reasons"].keys(), seen["humanoid"].keys())
        self.assertEqual(seen["reasons"]["Head"], "given by the `bones` option")
        self.assertIn("name and shape: the end of one of a pair of legs, 100% alike", self.project.run("inspect", "walk.bvh").stdout)

    def test_collada_goes_through_a_child_process_whose_death_is_one_error_and_is_not_cached(self):
        self.project.save("lift.DAE", COLLADA)
        assert_near(self.project.json("pose", "lift.DAE", "--times", 0.5)[0]["joints"]["Box"]["positions"][0], [1, 2, 0])
        self.project.save("cut.dae", COLLADA[:400])
        self.assertIn("cut.dae: error: Assimp cannot read this", self.project.run("inspect", "cut.dae", status=1).stderr)

        self.project.save("sinew.toml", '[[rule]]\nsources = "lift*"\nformat = "tanim"')
        program = shutil.copy(BUILD / "bin/sinew", self.project.outside)
        self.assertIn("cannot be started", self.project.run("build", program=program, status=1).stderr)
        (self.project.outside / "sinew-import").write_text("#!/bin/sh\nkill -KILL $$")
        (self.project.outside / "sinew-import").chmod(0o755)
        self.assertIn("Assimp crashed on this file", self.project.run("build", program=program, status=1).stderr)
        self.assertEqual(self.project.build(), (1, 0, 0))
