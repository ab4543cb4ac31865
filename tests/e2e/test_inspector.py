"""The inspector's calls, without a browser."""
import contextlib
import http.client
import json
import math
import shutil
import socket
import urllib.parse

from harness import ROOT, WALKER, ProjectTest, api, playback, preview, script, wait_until


class Inspector(ProjectTest):
    def open(self):
        self.daemon = self.project.daemon()
        self.url = urllib.parse.urlsplit(self.project.run("ui", "--no-browser").stdout.strip())

    def request(self, method, path, body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection(self.url.netloc)) as link:
            link.request(method, path, body, headers)
            response = link.getresponse()
            return response.status, response.read(), response.headers

    def call(self, name, request, answer, tab="a"):
        status, body, _ = self.request("POST", f"{self.url.path}{name}?tab={tab}", request.SerializeToString())
        return answer.FromString(body) if status == 200 else status

    def look(self, time=0, tab="a", **opened):
        return self.call("preview", preview.PreviewRequest(open=opened or None, time=time), preview.PreviewResponse, tab)

    def test_only_its_own_page_with_the_token_is_served_and_only_on_loopback(self):
        self.open()
        status, page, headers = self.request("GET", self.url.path)
        self.assertEqual((status, b"main.js" in page, "default-src 'none'" in headers["Content-Security-Policy"]), (200, True, True))
        wrong = self.url.path[:-2] + "x/"
        for path in ("/", "/main.js", "/status", wrong, wrong + "status", self.url.path[:-2]):
            self.assertEqual([self.request(method, path, b"")[0] for method in ("GET", "POST")], [403, 403], path)
        for headers in ({"Host": "example.com"}, {"Host": f"localhost.example.com:{self.url.port}"}, {"Origin": "http://example.com"},
                        {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
            self.assertEqual(self.request("POST", self.url.path + "status", b"", **headers)[0], 403, headers)
        self.assertEqual(self.request("POST", self.url.path + "status", b"", Host="localhost:9", Origin="http://localhost:9")[0], 200)
        self.assertEqual(self.request("GET", self.url.path + "../../bin/sinew")[0], 404)
        self.assertEqual(self.request("POST", self.url.path + "play", bytes(65 << 10))[0], 413)
        with open("/proc/net/tcp") as table:
            self.assertEqual([row.split()[1] for row in table if row.split()[1].endswith(f":{self.url.port:04X}") and row.split()[3] == "0A"],
                             [f"0100007F:{self.url.port:04X}"])

    def test_the_address_lasts_as_long_as_the_daemon_and_a_port_can_be_chosen(self):
        self.open()
        self.assertEqual(self.project.run("ui", "--no-browser").stdout.strip(), self.url.geturl())
        self.assertIn("already", self.project.run("ui", "--no-browser", "--port", 1, status=1).stderr)
        self.project.run("stop")
        self.addCleanup(self.project.run, "stop")
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.assertIn("cannot listen", self.project.run("ui", "--no-browser", "--port", taken.getsockname()[1], status=1).stderr)
        again = urllib.parse.urlsplit(self.project.run("ui", "--no-browser", "--port", self.url.port).stdout.strip())
        self.assertEqual((again.port, again.path == self.url.path), (self.url.port, False))

    def test_the_browser_is_given_a_private_file_and_not_the_token(self):
        self.open()
        opener = self.project.outside / "xdg-open"
        opener.write_text('#!/bin/sh\ncat "$1" > "$0.saving"; echo "$1" >> "$0.saving"; mv "$0.saving" "$0.seen"\n')
        opener.chmod(0o755)
        self.project.run("ui", env={"DISPLAY": ":9", "PATH": f"{self.project.outside}:/usr/bin:/bin"})
        wait_until(opener.with_suffix(".seen").exists, "the browser is started")
        page, _, argument = opener.with_suffix(".seen").read_text().rpartition(">")
        self.assertEqual((self.url.geturl() in page, self.url.path in argument), (True, False))

    def test_calls_read_nothing_outside_the_project_and_a_forgotten_tab_is_told(self):
        (self.project.outside / "other.bvh").write_text(WALKER)
        self.project.save("walk.bvh", WALKER)
        (self.project / "link.bvh").symlink_to("../other.bvh")
        self.open()
        for path in ("../other.bvh", str(self.project.outside / "other.bvh")):
            self.assertEqual((self.look(source=path), self.call("figure", preview.FigureRequest(model=path), preview.Figure)), (400, 400))
            self.assertFalse(self.look(source="walk.bvh", artifact_name=path, artifact_digest="0" * 64).HasField("result"))
        self.assertEqual([fault.code for fault in self.look(source="link.bvh").sheet.diagnostics], ["outside-project"])
        self.assertEqual(self.look(math.nan), 400)
        for tab in range(8):
            self.assertEqual(self.look(tab=tab), 409)
        self.assertEqual(self.look(), 409)

    def test_a_result_in_any_format_has_the_poses_of_its_source(self):
        formats = ("humanoid", "generic", "legacy", "glb", "gltf", "tanim", "packed")
        self.project.save("walk.bvh", WALKER)
        self.project.save("sinew.toml", 'out = "../outside"\n' + "".join(f'[[rule]]\nsources = "*.bvh"\nout = "{name}"\nformat = "{name}"\n' for name in formats)
                          + '[[rule]]\nsources = "*.bvh"\nout = "small"\nformat = "generic"\nscale = 0.01\n')
        self.open()
        artifacts = [artifact for event in self.daemon.build() for artifact in event.report.artifacts]
        self.assertEqual(len(artifacts), 8)
        for artifact in artifacts:
            sheet = self.look(source="walk.bvh", artifact_name=artifact.name, artifact_digest=artifact.digest, clip="walk").sheet
            self.assertEqual((list(sheet.diagnostics), round(sheet.duration, 2), len(sheet.curves) > 40), ([], 1.07, True), artifact.name)
            self.assertEqual([bone.doubtful for bone in sheet.bones if bone.name == "Hips"], [False])
            travels = [math.dist(side.path[:3:2], side.path[-3::2]) for side in (sheet.source, sheet.result)]
            self.assertAlmostEqual(travels[1] / travels[0], 1, delta=0.02, msg=artifact.name)
            poses = self.look(0.6)
            knee = 10 * next(bone.joint for bone in sheet.bones if bone.name == "LeftLowerLeg") + 3
            source, result = poses.source.joints[knee:knee + 4], poses.result.joints[knee:knee + 4]
            self.assertLess(abs(source[3]), 0.999)
            self.assertGreater(abs(sum(a * b for a, b in zip(source, result))), 0.9999, artifact.name)

    def test_a_model_with_nameless_joints_has_doubtful_bones_and_one_with_meshes_a_skin(self):
        lines = (f"{line.split()[0]} j{i}" if line.split()[:1] in (["ROOT"], ["JOINT"]) else line for i, line in enumerate(WALKER.splitlines()))
        self.project.save("plain.bvh", "\n".join(lines))
        shutil.copy(ROOT / "examples/models/beetle.gltf", self.project.root)
        self.open()
        self.assertEqual({bone.doubtful for bone in self.look(source="plain.bvh").sheet.bones if bone.HasField("joint")}, {True})
        sheet = self.look(source="beetle.gltf").sheet
        skin = sheet.source.figure.skin
        nodes = json.loads(skin[20:20 + int.from_bytes(skin[12:16], "little")])["nodes"]
        self.assertEqual([node["name"] for node in nodes], [joint.name for joint in sheet.source.outline.joints])
        self.assertIn("humanoid", sheet.not_humanoid)

    def test_a_graph_has_its_machines_and_any_states_motion_can_be_weighed(self):
        shutil.copytree(ROOT / "examples", self.project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))
        self.project.save("ring.rhai", script())
        self.open()
        request = playback.PlayRequest(open={"controller": "locomotion.rhai", "with_graph": True}, motion_of={},
                                       commands=[{"parameter": {"name": "Speed", "value": 2.1}}])
        response = self.call("play", request, playback.PlayResponse)
        graph = response.outline.graph
        self.assertEqual([(machine.name, machine.HasField("parent")) for machine in graph.machines], [("Base", False), ("Air", True), ("Arm", False)])
        self.assertIn("Jump && Grounded", [transition.conditions for transition in graph.transitions])
        self.assertAlmostEqual(graph.ranges[0].y, 2.8, 5)
        self.assertEqual([(motion.name, round(motion.weight, 3)) for motion in response.frame.motions], [("move", 1), ("Stand", 0), ("Walk", 0.5), ("Walk", 0.5)])
        for place in ({"layer": 1, "state": 0}, {"layer": 9}, {"state": 99}):
            self.assertEqual(len(self.call("play", playback.PlayRequest(motion_of=place), playback.PlayResponse).frame.motions), 0)
        sheet = self.look(source="locomotion.rhai", clip="Walk").sheet
        self.assertEqual((sheet.source.outline.model, [event.function for event in sheet.events]), ("mocap/walker.bvh", ["Step"]))
        self.assertEqual([curve.name for curve in self.look(source="ring.rhai", clip="clip 1").sheet.curves], ["blendShape.Shape1"])
        self.assertEqual(self.call("explain", api.ExplainRequest(path="nothing"), api.Explanation).source, "")
