import json
import os
import queue
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

import grpc
import jsonschema

from harness import BUILD, PATIENCE, ROOT, Feed, ProjectTest, playback, playback_grpc, script

EVENTS = json.loads((ROOT / "schema/events.schema.json").read_text())
STEPS = 'test("steps", || { animator("ring.rhai").set("Step", 0).step().expect_state("State 1"); });\n'
Open, Command, Request = playback.PlayRequest.Open, playback.Command, playback.PlayRequest


def copy_examples(project):
    shutil.copytree(ROOT / "examples", project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))


class Scenarios(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("ring.rhai", script(3))
        self.project.save("ring.test.rhai", STEPS)

    def states(self, *arguments, status=0):
        lines = self.project.json("test", *arguments, status=status)
        for line in lines:
            jsonschema.validate(line, EVENTS)
        return {line["source"]: line["state"] for line in lines if line["type"] == "source"}

    def test_a_scenario_is_a_cached_job_that_follows_its_controller(self):
        self.assertEqual(self.project.build(), (2, 0, 0))
        self.assertEqual(self.states(), {"ring.test.rhai": "cached"})
        self.project.save("ring.rhai", script(3).replace("step == 0", "step == 7"))
        self.assertEqual(self.states(status=1), {"ring.test.rhai": "failed"})
        self.assertIn("Step == 7", self.project.run("build", status=1).stderr)
        self.assertEqual(self.project.assets(), ["ring.controller"])

    def test_saving_a_controller_runs_its_scenarios_again(self):
        feed = self.project.daemon().settled()
        self.project.save("ring.rhai", script(3).replace("step == 0", "step == 7"))
        self.assertEqual(feed.report("ring.test.rhai").scenarios[0].failure.code, "expectation")
        self.project.save("ring.rhai", script(3))
        self.assertFalse(feed.report("ring.test.rhai").scenarios[0].HasField("failure"))

    def test_a_clip_that_arrives_or_changes_reaches_the_scenario_of_a_unity_controller(self):
        clip = lambda value: script(0, extra=f'aac.clip("c").blend_shape("Body", "V", {value}).own_file(); layer.state("A");')  # noqa: E731
        self.project.save("make.rhai", clip(5))
        self.project.run("build")
        made = {name: (self.project / "Generated/make@c.anim").with_suffix(name).read_text() for name in (".anim", ".anim.meta")}
        (self.project / "make.rhai").unlink()
        guid = made[".anim.meta"].split("guid: ")[1][:32]
        self.project.save("use.rhai", script(0, extra=f'layer.state("A").set_motion(aac.asset_by_guid("{guid}", 7400000));'))
        self.project.save("use.test.rhai", 'test("t", || { animator("Generated/use.controller").step().expect_value("Body", "blendShape.V", 5); });')
        self.assertIn("[missing-asset]", self.project.run("test", status=1).stderr)
        for suffix, text in made.items():
            self.project.save("Assets/c" + suffix, text)
        self.project.run("test")
        self.project.save("Assets/c.anim", made[".anim"].replace("value: 5", "value: 6"))
        self.assertIn("it is 6", self.project.run("test", status=1).stderr)

    def test_junit_has_a_case_for_each_scenario_with_its_text_as_text(self):
        self.project.save("more.test.rhai", 'test("<a> & \\"b\\"", || { expect(false, "]]> <x>"); }); test("fine", || {});')
        self.project.save("broken.test.rhai", "test(")
        self.project.run("test", "--junit", "report.xml", status=1)
        cases = {case.get("name"): case.find("failure") for case in ElementTree.parse(self.project / "report.xml").iter("testcase")}
        self.assertEqual({name for name, failure in cases.items() if failure is None}, {"steps", "fine"})
        self.assertIn("]]> <x>", cases['<a> & "b"'].get("message"))
        self.assertIn("broken.test.rhai", cases)
        self.assertEqual(self.states("ring.test.rhai"), {"ring.test.rhai": "cached"})

    def test_coverage_adds_up_over_files_and_can_be_required(self):
        self.project.save("late.test.rhai", 'test("late", || { animator("ring.rhai").play("State 1").set("Step", 1).step(2); });')
        coverage, = (line for line in self.project.json("test") if line["type"] == "coverage")
        self.assertEqual((coverage["states"]["reached"], coverage["transitions"]["reached"], coverage["transitions"]["total"]), (3, 2, 3))
        self.assertEqual([gap["name"] for gap in coverage["transitions"]["missed"]], ["Base: State 2 -> State 0"])
        self.project.run("test", "--min-coverage", 60)
        self.assertIn("[coverage]", self.project.run("test", "--min-coverage", 70, status=1).stderr)

    def test_no_tests_is_no_success(self):
        (self.project / "ring.test.rhai").unlink()
        self.assertIn("there are no tests", self.project.run("test", status=1).stderr)

    def test_a_file_as_windows_saves_it_passes_too(self):
        (self.project / "ring.test.rhai").unlink()
        self.project.save("帽 子.Test.RHAI", "\ufeff" + STEPS.replace("; ", ";\r\n\t").replace("ring.rhai", ".\\\\ring.rhai"))
        self.assertIn("1 passed, 0 failed", self.project.run("test").stdout)

    def test_the_examples_pass(self):
        copy_examples(self.project)
        self.assertIn("locomotion.rhai: 6 of 6 states, 9 of 9 transitions", self.project.run("test", "locomotion.test.rhai").stdout)
        self.project.run("test")


class Simulating(ProjectTest):
    def setUp(self):
        super().setUp()
        copy_examples(self.project)

    def frames(self, *arguments):
        return [line for line in self.project.json("simulate", *arguments) if line["type"] == "frame"]

    def test_a_trace_tells_what_happened_and_when(self):
        text = self.project.run("simulate", "locomotion.rhai", "--set", "Speed=1.4", "--trigger", "Jump@1").stdout
        self.assertIn("0.250 s  Base: event Step", text)
        self.assertIn("1.000 s  Base: Moving -> Air/Leaping (Jump && Grounded, over 0.05 s)", text)

    def test_the_built_controller_plays_as_its_script_does(self):
        self.project.run("build")
        cues = ("--set", "Speed=2", "--trigger", "Wave@0.2", "--trigger", "Jump@0.5", "--poses", "--model", "mocap/walker.bvh")
        self.assertEqual(self.frames("Generated/locomotion.controller", *cues), self.frames("locomotion.rhai", *cues))
        self.assertEqual(self.frames("Generated/locomotion@Wounded.overrideController", *cues),
                         self.frames("locomotion.rhai", "--override", "Wounded", *cues))

    def test_a_baked_model_has_the_poses_of_the_trace(self):
        cues = ("locomotion.rhai", "--trigger", "Wave@0.2", "--trigger", "Jump@0.5", "--seconds", 1.5)
        frames = self.frames(*cues, "--poses")[::15]
        self.project.run("simulate", *cues, "-o", "take.glb")
        joints = self.project.json("pose", "take.glb", "--times", ",".join(str(frame["time"]) for frame in frames))[0]["joints"]
        for i, frame in enumerate(frames):
            for joint in frame["joints"]:
                name = joint["path"].rpartition("/")[2]
                x, y, z = joints[name]["positions"][i]  # The trace is in Unity's space.
                for found, wanted in zip((-x, y, z), joint["position"]):
                    self.assertAlmostEqual(found, wanted, delta=0.1, msg=name)

    def test_a_baked_clip_plays_the_values_of_the_run(self):
        cues = ("avatar.rhai", "--set", "GestureLeft=1@0.2", "--set", "Cap=1@0.5", "--seconds", 1)
        self.project.run("simulate", *cues, "-o", "Takes/face.anim")
        self.project.save("again.rhai", script(0, extra='layer.state("A").set_motion(aac.AnimationStore("Takes").clip("face"));'))

        def values(frames):
            latest = {}
            for frame in frames:
                latest.update({(value["path"], value["property"]): value["value"] for value in frame["values"]})
                yield dict(latest)

        for wanted, found in zip(values(self.frames(*cues)), values(self.frames("again.rhai", "--seconds", 1)), strict=True):
            for key, value in wanted.items():
                self.assertAlmostEqual(found[key], value, delta=0.01, msg=key)

    def test_a_scenario_can_be_traced_and_mistakes_print_nothing(self):
        self.assertIn("Greeting", self.project.run("simulate", "locomotion.test.rhai", "--scenario", "a wave raises the right arm, and the legs walk on").stdout)
        done = self.project.run("simulate", "locomotion.rhai", "--set", "Sped=1@1", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("did you mean `Speed`", done.stderr)
        self.project.run("simulate", "locomotion.rhai", "--set", "Speed", status=2)
        self.project.run("simulate", "locomotion.rhai", "-o", "take.txt", status=2)

    def test_a_bake_never_replaces_what_it_played(self):
        self.project.run("convert", "mocap/walker.bvh", "-o", "hero.glb")
        before = (self.project / "hero.glb").read_bytes()
        self.project.run("simulate", "locomotion.rhai", "--model", "hero.glb", "-o", "hero.glb", status=1)
        self.assertEqual((self.project / "hero.glb").read_bytes(), before)


class Streams(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("ring.rhai", script(3))
        self.stub = playback_grpc.PlaybackServiceStub(self.project.daemon().channel)

    def stream(self):
        requests = queue.Queue()
        self.addCleanup(requests.put, None)
        feed = Feed(self.stub.Play(iter(requests.get, None)))

        def ask(**fields):
            requests.put(Request(**fields))
            return feed.until(lambda response: True)
        return ask

    def test_a_stream_plays_and_takes_an_edit_without_losing_its_place(self):
        ask = self.stream()
        outline = ask(open=Open(controller="ring.rhai")).outline
        self.assertEqual([state.path for state in outline.states], ["State 0", "State 1", "State 2"])
        frame = ask(updates=2, seconds=0.05, with_pose=True).frame
        self.assertEqual((frame.layers[0].next.state, frame.happenings[-1].name), (1, "State 1"))
        self.assertGreater(frame.properties[[own.name for own in outline.properties].index("blendShape.Shape1")], 0)

        self.project.save("ring.rhai", "(")
        broken = ask()
        self.assertEqual((broken.diagnostics[0].file, broken.frame.layers[0].next.state), ("ring.rhai", 1))
        self.project.save("ring.rhai", script(4))
        mended = ask(commands=[Command(parameter=Command.Set(name="Step", value=1)), Command(play=Command.Go(state="Nowhere"))])
        self.assertEqual((len(mended.outline.states), mended.diagnostics[0].code), (4, "unknown-name"))
        self.assertAlmostEqual(mended.frame.layers[0].progress, 0.4)
        self.assertEqual(ask(updates=100, seconds=0.05).frame.layers[0].current.state, 2)

    def test_bad_requests_get_their_status(self):
        ring = Open(controller="ring.rhai")
        for request, code in ((Request(updates=1), grpc.StatusCode.FAILED_PRECONDITION),
                              (Request(open=Open(controller="../ring.rhai")), grpc.StatusCode.INVALID_ARGUMENT),
                              (Request(open=ring, updates=10_001), grpc.StatusCode.INVALID_ARGUMENT),
                              (Request(open=ring, seconds=float("nan")), grpc.StatusCode.INVALID_ARGUMENT)):
            with self.assertRaises(grpc.RpcError) as caught:
                list(self.stub.Play(iter([request]), timeout=PATIENCE))
            self.assertEqual(caught.exception.code(), code)
        for _ in range(32):
            self.stream()(open=ring)
        with self.assertRaises(grpc.RpcError) as caught:
            list(self.stub.Play(iter([Request(open=ring)]), timeout=PATIENCE))
        self.assertEqual(caught.exception.code(), grpc.StatusCode.RESOURCE_EXHAUSTED)


class Installing(ProjectTest):
    @unittest.skipIf(os.environ.get("SINEW_SANITIZERS"), "the example is built without them")
    def test_the_example_programs_build_against_the_installed_library(self):
        def run(*command):
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        prefix, build = self.project.outside / "prefix", self.project.outside / "build"
        run("cmake", "--install", BUILD, "--prefix", prefix)
        run("cmake", "-S", ROOT / "examples/player", "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}",
            "-DCMAKE_C_FLAGS=-std=c99 -Wall -Wextra -pedantic -Werror", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
        run("cmake", "--build", build)
        self.assertRegex(run(build / "player", ROOT / "examples/locomotion.rhai"), r"event Step(.|\n)*Air/Leaping")
        self.assertIn("Moving, and travelled 12", run(build / "player-c", ROOT / "examples/locomotion.rhai"))
        library, = prefix.rglob("libsinew.so")
        self.assertNotRegex(run("ldd", library) + run("nm", "--demangle", library), "(?i)grpc|sqlite|protobuf")
