"""The command line's outputs for people and for CI, the C library, and the installed files."""
import contextlib
import ctypes
import json
import os
import pty
import re
import shutil
import subprocess
import tomllib
from xml.etree import ElementTree

import jsonschema
import yaml
from harness import BUILD, ROOT, WALKER, ProjectTest, script


def schema(name):
    return json.loads((ROOT / f"schema/{name}.schema.json").read_text())


class Commands(ProjectTest):
    def test_wrong_usage_exits_with_2_and_says_what_is_wrong(self):
        for arguments, expected in ((["biuld"], "did you mean `build`?"), ([], "Usage"), (["build", "gone"], "gone"),
                                    (["build", "--jobs", "0"], "--jobs"), (["convert", "a.bvh"], "--output"),
                                    (["convert", "a.bvh", "-o", "a.fbx"], ".anim"), (["pose", "a.bvh", "--times", "nan"], "finite"),
                                    (["convert", "a.bvh", "-o", "a.anim", "--tolerance", "-1"], "from 0 to 45"),
                                    (["convert", "a.bvh", "-o", "a.anim", "--bone", "Hipz=x"], "did you mean `Hips`?")):
            self.assertIn(expected, self.project.run(*arguments, status=2).stderr)
        self.assertIn("gone.bvh: error: there is no such file", self.project.run("inspect", "gone.bvh", status=1).stderr)

    def test_the_docs_cover_every_command_flag_option_and_code(self):
        docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
        commands = re.findall(r"^  ([a-z]+) ", self.project.run("--help").stdout, re.M)
        self.assertGreaterEqual(len(commands), 11)
        for command in commands:
            self.assertTrue(f"sinew {command}" in docs, command)
            for flag in re.findall(r"--[a-z-]+", self.project.run(command, "--help").stdout):
                option = flag.removeprefix("--").removeprefix("no-").replace("-", "_")
                self.assertTrue(flag in docs or (command in ("convert", "inspect", "pose", "simulate") and f"`{option}`" in docs), flag)
        self.project.save("sinew.toml", "[[rule]]\nzzzzzzzz = 1")
        options = self.project.json("build", status=1)[1]["hint"].removeprefix("the keys here are ").split(", ")
        described = schema("manifest")["$defs"]
        self.assertEqual(sorted(options), sorted({**described["rule"]["properties"], **described["clip_options"]["properties"]}))
        source = "".join(path.read_text() for folder in ("server", "worker") for path in (ROOT / folder).rglob("*.?pp"))
        codes = set(re.findall(r'\b(?:error|warning|InputError|report|fail)\(\s*(?:c, |call, )?"([a-z]+-[a-z-]+)"', source))
        self.assertGreater(len(codes), 25)
        self.assertEqual([name for name in [*options, *codes] if f"`{name}`" not in docs], [])

    def test_init_makes_a_project_that_builds_and_overwrites_nothing(self):
        self.project.run("init", 'my "new" project')
        self.assertEqual(self.project.build('my "new" project'), (1, 0, 0))
        self.project.run("init", 'my "new" project', status=1)
        for folder in ("Assets", "ProjectSettings"):
            (self.project / folder).mkdir()
        self.project.save("Assets/walk.bvh", WALKER)
        self.project.run("init")
        self.project.build()
        self.assertEqual(self.project.assets("Assets/Generated"), ["avatar.controller"])
        (self.project / "sinew.toml").unlink()
        self.project.save("Assets/avatar.rhai", "mine")
        self.project.run("init")
        self.assertEqual((self.project / "Assets/avatar.rhai").read_text(), "mine")

    def test_getting_started_can_be_followed(self):
        self.project.save("Assets/Mocap/walk.bvh", WALKER)
        self.project.save("ProjectSettings/ProjectVersion.txt", "")
        page = (ROOT / "docs/getting-started.md").read_text()
        for name, language, text in re.findall(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```", page, re.S):
            if language != "sh":
                self.project.save(name, ((self.project / name).read_text() if language == "toml" else "") + text)
            for words in (line.split("#")[0].split() for line in text.splitlines() if language == "sh"):
                if words[1] not in ("watch", "ui", "decompile", "adopt"):
                    self.project.run(*words[1:])
        self.assertIn("Clips/walk.anim", self.project.assets("Assets/Generated"))
        self.assertIn('name="the hat comes on"', (self.project / "sinew.xml").read_text())

    def test_the_examples_build_and_the_walker_is_its_scripts_output(self):
        shutil.copytree(ROOT / "examples", self.project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))
        self.assertEqual(self.project.run("run", "tools/make_walker.rhai").stdout, WALKER)
        self.assertEqual(self.project.run("build").stderr, "")
        jsonschema.validate(tomllib.loads((self.project / "sinew.toml").read_text()), schema("manifest"))
        self.assertIn("models/beetle.glb", self.project.outputs())
        self.assertEqual(self.project.assets(), ["Clips/walker.anim", "avatar.controller", "avatar@Menu.asset", "avatar@Parameters.asset", "character.controller",
                                                 "locomotion.controller", "locomotion@Limp.anim", "locomotion@Stand.anim", "locomotion@Walk.anim",
                                                 "locomotion@Wounded.overrideController"])
        jsonschema.validate(tomllib.loads((self.project / "sinew.toml").read_text()), schema("manifest"))
        text = re.sub(r"^(%.*|--- .*)$", lambda line: "---" * (line[0][0] == "-"), self.project.outputs()["character.controller"].decode(), flags=re.M)
        states = [d["AnimatorState"]["m_Name"] for d in yaml.load_all(text, yaml.CBaseLoader) if "AnimatorState" in d]
        self.assertEqual(sorted(states), ["Idle"] + ["Off"] * 3 + ["On"] * 3 + ["Smile", "Walking"])

    def test_a_diagnostic_shows_its_line_from_any_folder(self):
        self.project.save("sub/a.rhai", "let speed = 1;\nprint(sped);")
        expected = ("sub/a.rhai:2:7: error: there is no variable `sped` [script-runtime]\n"
                    "     2 | print(sped);\n       |       ^\n       = hint: did you mean `speed`?\n")
        for arguments in (["build"], ["build", "sub"], ["dump", "sub/a.rhai"], ["run", self.project / "sub/a.rhai"]):
            self.assertEqual(self.project.run(*arguments, status=1).stderr, expected)

    def test_a_build_from_inside_a_project_finds_its_root(self):
        self.project.save("sinew.toml", "")
        self.project.save("sub/a.rhai", script())
        self.project.run("build", folder="sub")
        self.assertEqual(self.project.assets("."), ["Generated/sub/a.controller"])

    def test_json_lines_follow_their_schema(self):
        for name, text in (("a.rhai", script()), ("b.rhai", "("), ("c.glb", "glTF\2\0\0\0\x7f")):
            self.project.save(name, text)
        lines = self.project.json("build", status=1)
        (self.project / "a.rhai").unlink()
        lines += self.project.json("build", status=1)
        self.assertEqual({line["type"] for line in lines}, {"source", "artifact", "diagnostic", "removed", "summary"})
        for line in lines:
            jsonschema.validate(line, schema("events"))

    def test_users_text_stays_text_in_annotations_and_junit(self):
        self.project.save("::a,b ##[x].rhai", 'throw "100%\\n::error::forged <&]]> \\x01";')
        self.project.save("##[good].rhai", script())
        done = self.project.run("build", "--junit", "reports/out.xml", status=1, env={"GITHUB_ACTIONS": "true"})
        annotation, = done.stderr.splitlines()
        self.assertTrue(annotation.startswith("::error title=script-runtime,file=%3A%3Aa%2Cb ##[x].rhai,line=1,col=1::"))
        self.assertIn("100%25 ::error::forged", annotation)
        self.assertNotIn("##[", done.stdout + self.project.run("build", "--json", status=1).stdout)
        suite = ElementTree.parse(self.project / "reports/out.xml").find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertIn("forged <&]]>", suite.find("testcase/failure").get("message"))

    def test_a_terminal_gets_a_progress_bar_that_is_cleared(self):
        for i in range(6):
            self.project.save(f"{i}.rhai", "for i in 0..3000000 { }")
        screen, terminal = pty.openpty()
        self.project.spawn("build", "--jobs", 1, stderr=terminal, stdout=terminal, env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while chunk := reader.read(4096):
                shown += chunk
        self.assertRegex(shown, rb"\[=+ +\] [1-5]/6\r\x1b\[K6 built")

    def test_why_names_the_cause(self):
        self.project.save("walk.bvh", WALKER)
        self.project.run("why", "Generated/walk.anim", status=1)
        for name, text, reason in (("walk.bvh", WALKER, "there is no record of an earlier build"),
                                   ("walk.bvh", WALKER + "\n", "walk.bvh changed"),
                                   ("sinew.toml", "[[rule]]\nsources = '*'\nloop = true", "its options, or Sinew's version, changed")):
            self.project.save(name, text)
            self.project.build()
            self.project.build()
            self.assertEqual(self.project.json("why", "Generated/walk.anim")[0]["reasons"], [reason])
        self.assertRegex(self.project.run("why", "walk.bvh").stdout, r"outputs +Generated/walk.anim")

    def test_convert_gives_what_a_build_does_and_keeps_its_output_on_failure(self):
        self.project.save("walk.bvh", WALKER)
        self.project.save("sinew.toml", "[[rule]]\nsources = '*'\nloop = true\ntolerance = 1\nup = 'y'\nbones = { Neck = '' }")
        self.project.build()
        self.project.run("convert", "--bone", "Neck=", "walk.bvh", "-o", "out/walk.anim", "--loop", "--tolerance", 1, "--up", "y")
        self.project.save("walk.bvh", WALKER[:3000])
        self.project.run("convert", "walk.bvh", "-o", "out/walk.anim", status=1)
        self.assertEqual(self.project.outputs("out"), {"walk.anim": self.project.outputs()["walk.anim"]})

    def test_inspect_and_pose(self):
        self.project.save("walk.bvh", WALKER)
        model, = self.project.json("inspect", "walk.bvh")
        self.assertEqual((model["clips"][0]["frames"], len(model["joints"])), (33, 21))
        self.assertEqual(model["humanoid"], {name: name for name in model["joints"]})
        self.assertIn("from the rest pose, with y up", self.project.run("inspect", "walk.bvh").stdout)
        hips = self.project.json("pose", "walk.bvh", "--times", "0,99")[0]["joints"]["Hips"]
        self.assertEqual(hips["positions"], [[0, 91.5, 0], [0, 91.5, 132]])
        self.project.save("walk.bvh", WALKER.replace("JOINT Neck", "JOINT Hair").replace("JOINT Head", "JOINT HairTip"))
        self.assertIsNone(self.project.json("inspect", "walk.bvh")[0]["humanoid"])


class Crab(ProjectTest):
    def test_both_dump_programs_and_the_library_agree(self):
        self.project.save("a.rhai", script())
        dumped = self.project.run("dump", "a.rhai").stdout
        self.assertEqual(self.project.run("a.rhai", program="aac-dump").stdout, dumped)
        self.project.save("b.rhai", "1 + 1")
        self.assertIn("makes no controller", self.project.run("b.rhai", program="aac-dump", status=1).stderr)
        if os.environ.get("SINEW_SANITIZERS"):
            return  # Python cannot load a library that needs a sanitizer.

        library = ctypes.CDLL(BUILD / "lib/libaac.so")
        library.aac_create.restype = library.aac_to_json.restype = ctypes.c_void_p
        library.aac_last_error.restype = ctypes.c_char_p
        context = ctypes.c_void_p(library.aac_create())
        self.assertIsNone(library.aac_to_json(context))
        for _ in range(2):
            self.assertEqual(library.aac_eval_rhai(context, script().encode()), 0)
            self.assertIsNone(library.aac_last_error(context))
            text = ctypes.c_void_p(library.aac_to_json(context))
            self.assertEqual(ctypes.string_at(text).decode() + "\n", dumped)
            library.aac_free_string(text)
        self.assertNotEqual(library.aac_eval_rhai(context, b"\nlet x = ;"), 0)
        self.assertIn(b":2:9: error: expected a value", library.aac_last_error(context))
        self.assertIsNone(library.aac_to_json(context))
        self.assertNotEqual(library.aac_eval_rhai(context, None), 0)
        self.assertNotEqual(library.aac_eval_rhai(None, b""), 0)
        library.aac_destroy(context)

    def test_an_installed_copy_runs_and_links_from_c(self):
        prefix = self.project.outside / "prefix"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
        subprocess.run([prefix / "bin/sinew", "init", self.project.root], check=True, capture_output=True)
        subprocess.run([prefix / "bin/sinew", "build", self.project.root], check=True, capture_output=True)
        self.assertEqual(self.project.assets(), ["avatar.controller"])
        self.assertTrue((prefix / "bin/sinewd").exists() and (prefix / "share/sinew/proto/sinew/v1/build.proto").exists())
        program = b"#include <sinew/aac.h>\nint main(void) { aac_destroy(aac_create()); }"
        subprocess.run(["cc", "-xc", "-", f"-I{prefix}/include", f"-L{prefix}/lib", "-laac", "-o", prefix / "use",
                        "-Wl,--allow-shlib-undefined"], input=program, check=True)
