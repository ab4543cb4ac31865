"""What must hold whatever happens. `./dev soak` runs these at full length."""
import itertools
import json
import os
import random
import shutil
import subprocess
import time

from changes import Changer
from harness import BUILD, ROOT, WALKER, Project, ProjectTest, repeat_motion, script


def rounds(short, long):
    return range(long if os.environ.get("SINEW_SOAK") else short)


def outcome(project, *flags):
    """All that a build says of each source, and what is on disk. A source that fails keeps whatever it had."""
    done = subprocess.run([BUILD / "bin/sinew", "build", project.root, "--json", *flags], capture_output=True, text=True)
    assert done.returncode in (0, 1) and not done.stderr, done.stderr
    said, files = {}, project.outputs()
    for line in map(json.loads, done.stdout.splitlines()):
        if line["type"] == "source":
            said[line["source"]] = [line["state"] == "failed"]
        elif line["type"] == "diagnostic" and line["code"] != "cache":
            said[line["source"]].append((line["code"], line["file"], line["line"], line["message"]))
        elif line["type"] == "artifact":
            said[line["source"]].append((line["path"], line["guid"], line["digest"]))
    listed = (line[2:].split("\t") for line in files.get(".sinew-outputs", b"").decode().splitlines() if line.startswith("./"))
    left = {name for name, _, source, _ in listed if said.get(source, [False])[0]}
    files = {name: content for name, content in files.items() if name.removesuffix(".meta") not in left and name != ".sinew-outputs"}
    return {source: lines for source, lines in said.items() if lines != [False]}, files, left


def clean_outcome(project):
    with Project() as clean:
        shutil.copytree(project.root, clean.root, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew*", "Generated"))
        return outcome(clean)


class Incremental(ProjectTest):
    maxDiff = None

    def test_any_sequence_of_changes_ends_as_a_clean_build_would(self):
        compared = 0
        for seed in rounds(6, 150):
            with Project() as project:
                chance, steps = random.Random(seed), []
                changer = Changer(project, chance)
                if seed % 3:
                    project.daemon(*(["--poll"] if seed % 6 == 5 else []))
                for sequence in range(20):
                    racer = project.spawn("build", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) if chance.random() < 0.4 else None
                    for _ in range(chance.randint(1, 4)):
                        time.sleep(chance.uniform(0, 0.008) if racer else 0)
                        steps.append(changer.change())
                    self.assertIn(racer.wait() if racer else 0, (0, 1))
                    time.sleep(chance.choice((0, 0.025)))  # After which stamps are trusted.
                    said, files, left = outcome(project)
                    right, right_files, _ = clean_outcome(project)
                    # What a script makes of a failed source's last output is not known to a clean build.
                    if "s1.anim" in left:
                        continue
                    where = f"seed {seed}, sequence {sequence}: {steps[-8:]}"
                    self.assertEqual([(source, said.get(source), right.get(source)) for source in {*said, *right} if said.get(source) != right.get(source)], [], where)
                    self.assertEqual(sorted(name for name in {*files, *right_files} if files.get(name) != right_files.get(name) and name.removesuffix(".meta") not in left), [], where)
                    compared += len(files)
        self.assertGreater(compared, 500)

    def test_a_daemon_says_when_a_rule_loses_its_last_source(self):
        self.project.save("a.rhai", script())
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"')
        feed = self.project.daemon().settled()
        (self.project / "a.rhai").unlink()
        feed.summary()
        self.assertIn("[rule-unused]", self.project.run("build").stderr)

    def test_a_build_with_nothing_to_do_asks_the_cache_for_no_result_and_still_warns(self):
        self.project.save("a.rhai", script(extra='aac.int_param("Unused");'))
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.rhai"\n[[rule]]\nsources = "none"')
        time.sleep(0.025)
        first = sorted(self.project.run("build").stderr.splitlines())
        self.project.query("DELETE FROM results")
        self.assertEqual((self.project.build(), sorted(self.project.run("build").stderr.splitlines()), str(first).count("warning")), ((0, 1, 0), first, 2))


class Accidents(ProjectTest):
    """The output folder holds the sources, and other files of the user's."""

    def setUp(self):
        super().setUp()
        self.own = {"notes.txt": b"mine", "hand made.anim": b"mine too", "sinew.toml": b'out = "."'}
        for name, content in self.own.items():
            self.project.save(name, content)
        self.right = []
        for version in (0, 1):
            self.write(version)
            self.project.build()
            self.right.append(self.files())

    def write(self, version):
        for i in range(4):
            self.project.save(f"take{i + version}.bvh", "".join(repeat_motion(WALKER, 150 + i + version)))
            self.project.save(f"fx{i}.rhai", script(20 + i + version))
        (self.project / f"take{4 - 4 * version}.bvh").unlink(missing_ok=True)

    def files(self):
        return {name: content for name, content in self.project.outputs("").items() if not name.startswith(".")}

    def assert_nothing_is_wrong_or_lost(self):
        files = self.files()
        self.assertEqual([name for name, content in files.items() if all(content != right.get(name) for right in self.right)], [])
        self.assertLessEqual({*self.own, *(f"fx{i}.controller" for i in range(4)), "take2.anim"}, set(files))
        self.assertEqual([name for name in files if name.endswith(".anim") and name not in self.own and name + ".meta" not in files], [])

    def assert_the_next_build_is_right(self, version):
        self.project.build()
        files, right = self.files(), self.right[version]
        self.assertEqual([name for name in {*files, *right} if files.get(name) != right.get(name)], [])
        self.assertEqual(sorted(path.name for path in self.project.root.glob(".*")), [".sinew", ".sinew-outputs"])

    def test_kills_at_random_moments(self):
        chance, cut_short = random.Random(1), 0
        self.write(0)
        start = time.perf_counter()
        self.project.build()
        longest = 1.5 * (time.perf_counter() - start)
        for number in rounds(60, 1000):
            version = chance.randrange(2)
            self.write(version)
            if chance.random() < 0.4:
                shutil.rmtree(self.project / ".sinew", ignore_errors=True)
            command = {"program": "sinewd"} if number % 3 == 0 else {}
            process = self.project.spawn(*([] if command else ["build"]), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **command)
            time.sleep(chance.uniform(0, longest))
            process.kill()
            process.wait()
            cut_short += self.files() != self.right[version]
            self.assert_nothing_is_wrong_or_lost()
            if number % 10 == 9:
                self.assert_the_next_build_is_right(version)
        self.assertGreater(cut_short, 5)

    def test_flipped_bits_in_the_cache(self):
        chance, path = random.Random(2), self.project / ".sinew/cache.db"
        sound = path.read_bytes()
        in_use = [i for i, byte in enumerate(sound) if byte]
        for _ in rounds(40, 1000):
            damaged = bytearray(sound)
            for _ in range(chance.choice((1, 10, 100))):
                damaged[chance.choice(in_use) if chance.random() < 0.5 else chance.randrange(0, len(sound), 16384) + chance.randrange(40)] ^= 1 << chance.randrange(8)
            shutil.rmtree(path.parent)
            self.project.save(path, bytes(damaged))
            self.write(version := chance.randrange(2))
            self.assert_the_next_build_is_right(version)

    def test_a_damaged_memory_of_a_file_is_not_believed(self):
        time.sleep(0.025)
        self.project.build()
        self.assertGreater(self.project.query("SELECT count(*) FROM files")[0][0], 16)
        self.project.query("UPDATE files SET digest = randomblob(32)")
        self.project.query("UPDATE history SET record = CAST(replace(record, '.controller', '.cantroller') AS BLOB)")
        self.assertNotIn("cantroller", subprocess.run([BUILD / "bin/sinew", "why", "fx0.rhai"], cwd=self.project.root, capture_output=True, text=True).stdout)
        self.write(0)
        self.assert_the_next_build_is_right(0)

    def build_on(self, mounting, afterwards="true"):
        """In a mount namespace of its own."""
        if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", self.project.root], capture_output=True).returncode != 0:
            self.skipTest("this user cannot mount")
        done = subprocess.run(["unshare", "-rm", "sh", "-ec", f'{mounting}; "$0" build "$project" && status=0 || status=$?; {afterwards}; exit $status', BUILD / "bin/sinew"],
                              cwd=self.project.outside, capture_output=True, text=True)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done

    def test_a_disk_that_fills_up(self):
        chance, failures = random.Random(3), 0
        (self.project.outside / "disk").mkdir()
        for number in rounds(8, 100):
            self.write(version := number % 2)
            if number % 4 > 1:
                shutil.rmtree(self.project / ".sinew")
            room = chance.choice((0, 4, 40, 400, 4000)) * 1024
            done = self.build_on(f"mount -t tmpfs -o size=30m none disk; project=disk/p; cp -a project $project; head -c {room} /dev/zero > disk/room;"
                                 "cat /dev/zero > disk/filler 2>&- || rm disk/room", "rm -r project; cp -a $project project")
            failures += done.returncode
            self.assertEqual("No space left on device [output-unwritable]" in done.stderr, done.returncode == 1, done.stderr)
            self.assert_nothing_is_wrong_or_lost()
            self.assert_the_next_build_is_right(version)
        self.assertGreater(failures, 1)

    def test_a_folder_that_is_read_only(self):
        mounting = "project=project; mount --bind project project; mount -o remount,bind,ro project"
        self.assertEqual(self.build_on(mounting).returncode, 0)
        self.write(0)
        self.assertIn("Read-only file system [output-unwritable]", self.build_on(mounting).stderr)
        self.assert_nothing_is_wrong_or_lost()
        self.assert_the_next_build_is_right(0)

    def test_links_in_the_places_of_sinews_own_files(self):
        names = ("fx0.controller", "fx0.controller.meta", "take0.anim", "take4.anim", ".sinew/cache.db", ".sinew/cache.db-wal", ".sinew/cache.db-shm",
                 ".sinew/.gitignore", ".sinew-outputs")
        for number, (name, victim) in enumerate(itertools.product(names, (self.project / "victim", self.project.outside / "victim"))):
            victim.write_text("precious")
            (self.project / name).unlink(missing_ok=True)
            (self.project / name).symlink_to(victim)
            self.write(number % 2)
            subprocess.run([BUILD / "bin/sinew", "build", self.project.root], capture_output=True)
            self.assertEqual(victim.read_text(), "precious", name)
            if (self.project / name).is_symlink():
                (self.project / name).unlink()


class Stored(ProjectTest):
    def test_what_each_release_stored_opens_whole(self):
        archives = sorted((ROOT / "tests/fixtures").glob("stored-*.tar.zst"))
        self.assertGreater(len(archives), 1)
        for archive in archives:
            with Project() as project:
                subprocess.run(["tar", "-xf", archive, "-C", project.root], check=True)
                self.assertEqual((project.json("cache", "stats")[0]["results"], project.json("cache", "verify")), (2, [{"checked": 4, "dropped": 0}]))
                self.assertEqual(project.json("why", "a.rhai")[0]["outputs"], ["Generated/a.controller"])
                if archive.name != "stored-0.1.tar.zst":  # Which had no team server.
                    self.assertRegex(project.run("token", "list", "--data", "server", program="sinewd").stdout, r"^ci\twrite\t.*\nold\trevoked\t")
                guids = {name: content for name, content in project.outputs().items() if name.endswith(".meta")}
                self.assertEqual(project.run("build").stderr, "")
                shutil.rmtree(project / "Generated")
                project.build()
                self.assertEqual({name: project.outputs()[name] for name in guids}, guids)
