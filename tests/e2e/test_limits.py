"""The limits of docs/limits.md on files are refused, within a cap on memory and on processor time."""
import base64
import json
import os
import re
import resource
import struct

from harness import Project, ProjectTest, script

SANITIZED = bool(os.environ.get("SINEW_SANITIZERS"))
UNITY = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!74 &7400000\nAnimationClip:\n"
FBX = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def bvh(joints, frames=1, row="0 0 0"):
    return f"HIERARCHY\nROOT a {{\nOFFSET 0 0 0\nCHANNELS 3 Xrotation Yrotation Zrotation\n{joints}}}\nMOTION\nFrames: {frames}\nFrame Time: 0.1\n{row}\n"


def gltf(**parts):
    return json.dumps({"asset": {"version": "2.0"}, "nodes": [{}], **parts})


def takes(count, seconds):
    """Each moves one node between two keys."""
    data = "data:application/octet-stream;base64," + base64.b64encode(struct.pack("8f", 0, seconds, 0, 0, 0, 1, 1, 1)).decode()
    take = {"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}], "samplers": [{"input": 0, "output": 1}]}
    return gltf(buffers=[{"uri": data, "byteLength": 32}], bufferViews=[{"buffer": 0, "byteLength": 32}], animations=[take] * count,
                accessors=[{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2},
                           {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "type": "VEC3", "count": 2}])


def scenario(body):
    return f'test("t", || {{ {body} }});'


JOINT = "JOINT j {\nOFFSET 0 1 0\nCHANNELS 0\n"
# A number stands for a file of so many bytes, which takes no room on disk.
CASES = {
    "a script's size": ("a.rhai", (8 << 20) + 1, "8 MiB"),
    "nested code": ("a.rhai", "(" * 100_000, "200"),
    "chained operations": ("a.rhai", "1" + "+1" * 100_000, "500"),
    "operations": ("a.rhai", "loop {}", "500"),
    "memory": ("a.rhai", 'let s = "x"; loop { s += s; }', "256"),
    "calls": ("a.rhai", "fn f() { 1 + f() } f()", "256"),
    "nested values": ("a.rhai", "let a = []; for i in 0..1000 { a = [a]; } print(a);", "256"),
    "transitions": ("a.rhai", script(extra="for i in 0..300000 { s0.transition_to(s1).when(step == i); }"), "200000"),
    "conditions": ("a.rhai", script(extra='let f = aac.float_param("F"); let c = f != 0.0; for i in 1..17 { c = c && f != i.to_float(); } s0.transition_to(s1).when(c);'), "2000000"),
    "alternatives": ("a.rhai", script(extra="let c = step == 0; for i in 0..40 { c = c && (step == i || step > i); }"), "4096"),
    "sub-machines": ("a.rhai", script(extra='let m = layer.sub_machine("M"); for i in 0..1000 { m = m.sub_machine("M"); }'), "64"),
    "a name": ("a.rhai", script(extra=f'layer.state("{"n" * 2000}");'), "1024"),
    "a behaviour's fields": ("a.rhai", script(extra='let f = #{}; for i in 0..100 { f = #{ a: f }; } s0.behaviour(aac.asset("ok.cs"), f);'), "32"),
    "tests": ("a.test.rhai", 'for i in 0..20000 { test(`${i}`, || {}); }', "10000"),
    "an update": ("a.test.rhai", scenario('animator("ok.rhai").advance(1e15);'), ""),
    "unfolded trees": ("a.test.rhai", scenario('animator("trees.rhai");'), "2000000"),
    "a Unity asset's size": ("a.controller", (128 << 20) + 1, "128 MiB"),
    "a Unity asset's fields": ("a.anim", UNITY + "  a: " + "[" * 100_000, "64"),
    "joints": ("a.bvh", bvh((JOINT + "}\n") * 30_000), "20000"),
    "a skeleton's depth": ("a.bvh", bvh(JOINT * 5000 + "}\n" * 5000), "500"),
    "frames": ("a.gltf", takes(1, 1e6), "2000000"),
    "rows": ("a.bvh", bvh("", 2_100_000, "0 0 0\n" * 2_100_000), "2000000"),
    "numbers": ("a.bvh", bvh("", 1, "0 0 1e30"), ""),
    "a line": ("a.bvh", 70 << 20, "64 MiB"),
    "clips": ("a.gltf", takes(11_000, 1), "10000"),
    "a model's frames": ("a.gltf", takes(10, 50_000), "8000000"),
    "unpacked values": ("a.gltf", takes(1, 1).replace('"bufferView": 0, ', "").replace('"count": 2', '"count": 300000000'), "250"),
    **{f"the size of {kind}": (f"a.{kind}", (1 << 30) + 1, "1024 MiB") for kind in ("fbx", "glb", "ms3d", "sclip", "dae")},
    "FBX records": ("a.fbx", FBX + "A: {\n" * 100_000, "64"),
    "buffers": ("a.gltf", re.sub('data:[^"]*', "big.bin", takes(1, 1)), "MiB"),
    "the manifest's size": ("sinew.toml", (1 << 20) + 1, "1 MiB"),
    "the manifest's dots": ("sinew.toml", "a" + ".a" * 100_000 + " = 1", "5000"),
    "effects": ("sinew.toml", '[[rule]]\nsources = "*"\nlegs = [' + '"a", ' * 2000 + "]", "1000"),
}
HELPERS = {"big.bin": (1 << 30) + 1, "ok.cs": "", "ok.cs.meta": "guid: " + "a" * 32 + "\n", "ok.rhai": script(), "trees.rhai": script(extra='let f = aac.float_param("F"); let t = c0; for i in 0..30 {'
                                                     't = aac.blend_tree(`t${i}`).simple_1d(f).add_motion(t, 0).add_motion(t, 1); } s0.set_motion(t);')}


class Limits(ProjectTest):
    def test_each_is_refused_with_its_file_and_its_figure(self):
        for name, (path, content, figure) in CASES.items():
            if SANITIZED and name == "operations":
                continue
            with self.subTest(name), Project() as project:
                for file, text in {**HELPERS, path: content}.items():
                    project.save(file, "" if isinstance(text, int) else text)
                    if isinstance(text, int):
                        os.truncate(project / file, text)
                command = ["build", "--jobs", 1] if path.endswith((".rhai", ".toml")) else ["inspect", path] if path.endswith((".anim", ".controller")) else ["convert", path, "-o", "out.glb"]
                said = project.run(*command, status=1, preexec_fn=None if SANITIZED else cap).stderr
                errors = [line for line in said.splitlines() if " error: " in line]
                self.assertRegex(errors[0], rf"^(a\.|big\.|sinew\.|trees\.).*{figure}")
                self.assertNotRegex(said, r"\[internal\]|not enough memory")
