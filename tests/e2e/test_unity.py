"""The Unity package: compiled as C# 9 for .NET Standard 2.1, run against the real program, and packaged."""
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from harness import BUILD, PATIENCE, ROOT, ProjectTest, script

PACKAGE = ROOT / "client/unity"
DOTNET = shutil.which("dotnet", path=f"{ROOT}/build/dotnet/lib/dotnet:{os.environ['PATH']}")
QUIET = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}


@unittest.skipUnless(DOTNET or os.environ.get("SINEW_NEEDS_DOTNET"), "there is no .NET SDK")
class Core(ProjectTest):
    @classmethod
    def setUpClass(cls):
        cls.made = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        home = Path(DOTNET).resolve().parent
        standard = [*home.glob("packs/NETStandard.Library.Ref/2.1*/ref/*/netstandard.dll")]
        current = max(home.glob("packs/Microsoft.NETCore.App.Ref/*"))

        def compile_(name, folder, references, *flags):
            done = subprocess.run([DOTNET, max(home.glob("sdk/*/Roslyn/bincore/csc.dll")), "-nologo", "-noconfig", "-langversion:9", "-warnaserror",
                                   "-target:library", f"-out:{cls.made / name}.dll", *flags, *(f"-r:{path}" for path in references),
                                   *folder.glob("*.cs")], capture_output=True, text=True, env=QUIET)
            assert done.returncode == 0, done.stdout
            return cls.made / f"{name}.dll"

        core = compile_("Sinew.Core", PACKAGE / "Core", standard)
        stubs = compile_("Unity", ROOT / "tests/unity/stubs", standard, "-refonly", "-nowarn:626,824")
        compile_("Sinew.Editor", PACKAGE / "Editor", [*standard, core, stubs])
        compile_("Scenarios", ROOT / "tests/unity", [*current.glob("ref/*/*.dll"), core], "-target:exe")
        (cls.made / "Scenarios.runtimeconfig.json").write_text(json.dumps(
            {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": current.name}}}))

    def scenario(self, name):
        for stem in ("a", "歩く b"):
            self.project.save(f"Assets/{stem}.rhai", script())
        (self.project / "ProjectSettings").mkdir()
        self.addCleanup(self.project.run, "stop")
        done = subprocess.run([DOTNET, self.made / "Scenarios.dll", name, self.project.root, BUILD / "bin/sinew"], capture_output=True, text=True,
                              timeout=3 * PATIENCE, env={**QUIET, "PATH": "", "HOME": str(self.project.outside)})
        self.assertEqual(done.returncode, 0, done.stderr)


for _name in re.findall(r"public void (\w+)\(", (ROOT / "tests/unity/Scenarios.cs").read_text()):
    setattr(Core, f"test_{_name}", lambda self, name=_name: self.scenario(name))


class Packaging(ProjectTest):
    def vpm(self, *arguments, status=0, **settings):
        done = subprocess.run([sys.executable, ROOT / "deploy/vpm.py", *arguments], capture_output=True, text=True, env={**os.environ, **settings})
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def test_every_file_has_its_own_guid_and_the_version_is_the_programs(self):
        files = [path for path in PACKAGE.rglob("*") if path.suffix != ".meta"]
        self.assertEqual(sorted(PACKAGE.rglob("*.meta")), sorted(Path(f"{path}.meta") for path in files))
        self.assertEqual(len({re.search(r"guid: ([0-9a-f]{32})\n", Path(f"{path}.meta").read_text())[1] for path in files}), len(files))
        self.assertIn(json.loads((PACKAGE / "package.json").read_text())["version"], self.project.run("--version").stdout)

    def test_publishing_adds_a_version_and_never_changes_one(self):
        site, settings = self.project / "site", {"SINEW_VPM_URL": "https://example.com/vpm/", "SINEW_VPM_EMAIL": "team@example.com"}
        self.assertIn("SINEW_VPM_URL", self.vpm("publish", site, status=1))
        self.project.save("site/index.json", json.dumps({"packages": {"dev.sinew.editor": {"versions": {"0.0.1": {}}}}}))
        for _ in range(2):
            self.vpm("publish", site, **settings)
        index = json.loads((site / "index.json").read_text())
        older, newest = index["packages"]["dev.sinew.editor"]["versions"].values()
        archive = site / newest["url"].removeprefix("https://example.com/vpm/")
        self.assertEqual((index["url"], newest.pop("zipSHA256")), ("https://example.com/vpm/index.json", hashlib.sha256(archive.read_bytes()).hexdigest()))
        self.assertLessEqual({"name", "id", "author"}, set(index))
        with zipfile.ZipFile(archive) as files:
            self.assertEqual((json.loads(files.read("package.json")), newest["author"]["email"]), (newest, "team@example.com"))
            self.assertIn("Editor/Host.cs.meta", files.namelist())
        self.assertIn("raise the version", self.vpm("publish", site, status=1, **{**settings, "SINEW_VPM_EMAIL": "other@example.com"}))
        self.vpm("package", self.project / "local")
        self.assertEqual(len(list((self.project / "local").iterdir())), 2)
