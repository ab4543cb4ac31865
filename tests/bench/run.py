"""Measures the targets in docs/performance.md and docs/accuracy.md. Usage: run.py [FOLDER_OF_MODELS]"""
import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BUILD, ROOT, WALKER, Project, api, repeat_motion, script  # noqa: E402

SINEW = BUILD / "bin/sinew"
FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT.parent / "shared/corpus"


def find_models(project):
    if len(sys.argv) > 1 or FOLDER.is_dir():
        return sorted(path.resolve() for path in FOLDER.rglob("*") if path.suffix.lower() in (".bvh", ".fbx", ".gltf", ".glb"))
    print("No folder of models was given, so these figures are for a generated walk.")
    project.save("walk.bvh", "".join(repeat_motion(WALKER, 3000)))
    return [project / "walk.bvh"]


def accuracy():
    for table in sorted(FOLDER.resolve().rglob("cases.tsv")):
        arguments = []
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            if {"source", "clip", "expected"} <= row.keys():
                label = row["expected"].removesuffix(".anim").replace("/expected", "")
                arguments += [label, table.parent / row["source"], row["clip"], table.parent / row["expected"]]
        if arguments:
            subprocess.run([BUILD / "bin/sinew-bench-accuracy", *arguments], check=True)


def seconds_of(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def cold_build_seconds(project, threads):
    for folder in (".sinew", "Generated"):
        shutil.rmtree(project / folder, ignore_errors=True)
    return seconds_of(SINEW, "build", project.root, "--jobs", str(threads))


def batch(captures):
    with Project() as project:
        for copy in range(8):
            for capture in captures:
                # Different names give different outputs, so the cache cannot store them as one.
                project.save(f"{capture.stem}_{copy}.bvh", capture.read_bytes())
        rounds = [(cold_build_seconds(project, 1), cold_build_seconds(project, 2)) for _ in range(7)]
        one, two = (statistics.median(times) for times in zip(*rounds))
        print(f"Cold build of {8 * len(captures)} clips: {one * 1000:.0f} ms on one thread, {two * 1000:.0f} ms on two: "
              f"{one / two:.2f}x (target 1.8x)")
        again = statistics.median(seconds_of(SINEW, "build", project.root) for _ in range(21))
        print(f"The same with nothing to do, whole program: {again * 1000:.1f} ms")


def describe(waits):
    waits = sorted(waits)
    return f"median {statistics.median(waits) * 1000:.1f} ms, p99 {waits[len(waits) * 99 // 100] * 1000:.1f} ms"


def time_saves(project, wait_for_artifact, wait_for_summary, first):
    waits = []
    for i in range(first, first + 500):
        text = script(100, duration=(i + 1) / 10000)
        start = time.perf_counter()
        project.save("avatar.rhai", text)
        wait_for_artifact()
        waits.append(time.perf_counter() - start)
        wait_for_summary()
    return waits


def usage(process):
    """Nanoseconds on a processor, wake-ups, and resident megabytes."""
    threads = [(task / "schedstat").read_text().split() for task in Path(f"/proc/{process.pid}/task").iterdir()]
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return sum(int(t[0]) for t in threads), sum(int(t[2]) for t in threads), pages * os.sysconf("SC_PAGESIZE") / 1e6


def daemon(captures):
    with Project() as project:
        project.save("avatar.rhai", script(100))
        for capture in captures:
            project.save(capture.name, capture.read_bytes())
        running = project.daemon()
        feed = running.settled()
        waits = time_saves(project, lambda: feed.report("avatar.rhai", api.SourceReport.STATE_BUILT), feed.summary, 0)
        print(f"Save of a 100-state script to a gRPC subscriber: {describe(waits)} (targets 10 and 50 ms)")
        feed.items.cancel()

        lines = project.spawn("watch", "--json", stdin=subprocess.PIPE, stdout=subprocess.PIPE).stdout

        def wait_for(kind):
            while json.loads(lines.readline())["type"] != kind:
                pass

        wait_for("snapshot_end")
        waits = time_saves(project, lambda: wait_for("artifact"), lambda: wait_for("summary"), 500)
        print(f"The same through `sinew watch --json`: {describe(waits)}")
        through = statistics.median(seconds_of(SINEW, "build", project.root) for _ in range(21))
        print(f"A build with nothing to do through the daemon, whole program: {through * 1000:.1f} ms")

        time.sleep(2)
        before = usage(running.process)
        time.sleep(20)
        after = usage(running.process)
        print(f"Then idle for 20 s with a subscriber: {(after[0] - before[0]) / 1e6:.2f} ms of processor time, "
              f"{after[1] - before[1]} wake-ups, {after[2]:.0f} MB resident (target 50 MB)")


def hour(capture):
    with Project() as project:
        with open(project / "hour.bvh", "w") as file:
            file.writelines(repeat_motion(capture.read_text(), 120 * 3600, "0.00833333"))
        for command in (["convert", "hour.bvh", "-o", project.outside / "hour.anim"], ["build"]):
            start = time.perf_counter()
            process = subprocess.Popen([SINEW, *command], cwd=project.root, stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(process.pid, 0)
            assert status == 0
            print(f"An hour at 120 Hz of {capture.name} ({(project / 'hour.bvh').stat().st_size / 1e6:.0f} MB), "
                  f"`sinew {command[0]}`: {time.perf_counter() - start:.1f} s, peak {used.ru_maxrss * 1024 / 1e6:.0f} MB "
                  f"(target 1000 MB)")


def packing(captures):
    """Raw keys are ten floats for each joint and frame: a translation, a rotation and a scale."""
    packed = raw = stored = error = 0
    with Project() as project:
        for capture in captures:
            clip, = json.loads(project.run("convert", capture, "-o", "a.sclip", "--json").stdout)["clips"]
            channels = [int(count) for count in re.findall(r"CHANNELS\s+(\d+)", capture.read_text())]
            packed += (project / "a.sclip").stat().st_size
            raw += 40 * len(channels) * clip["frames"]
            stored += 4 * sum(channels) * clip["frames"]
            error = max(error, clip["joint_error_mm"])
    print(f"Packed clips: {packed / 1e3:.0f} KB from {raw / 1e3:.0f} KB of raw keys, 1/{raw / packed:.1f} (target 1/20), "
          f"and 1/{stored / packed:.1f} of the files' own channels as floats; largest joint error {error:.2f} mm")


def retargeting(capture, models):
    with Project() as project:
        def is_humanoid(model):
            return json.loads(project.run("inspect", model, "--json").stdout)["humanoid"]
        target = next(filter(is_humanoid, (model for model in models if model.suffix.lower() == ".glb")), capture)
        for out in ("a.glb", "a.anim", "a.tanim", "a.sclip"):
            command = SINEW, "convert", capture, "--target", target, "--foot-ik", "-o", project / out
            seconds = statistics.median(seconds_of(*command) for _ in range(7))
            print(f"{capture.name} onto {target.name} as {out[1:]}, whole program: {seconds * 1000:.0f} ms")


def scripts():
    for program in sorted(FOLDER.rglob("speed/*.rhai")):
        print(f"`sinew run {program.name}`: {statistics.median(seconds_of(SINEW, 'run', program) for _ in range(21)) * 1000:.1f} ms")
    for states in (1000, 10_000, 30_000):
        with Project() as project:
            project.save("big.rhai", script(0, extra=f"""
                let speed = aac.float_param("Speed");
                let states = [];
                for i in 0..{states} {{ states.push(layer.state(`State ${{i}}`).set_motion(aac.clip(`Clip ${{i}}`).toggle(`Props/${{i}}`, true))); }}
                for (state, i) in states {{
                    for k in 1..=5 {{ state.transition_to(states[(i + k) % {states}]).when(step == k && speed > 0.5).duration(0.1); }}
                }}"""))
            times = []
            for _ in range(5):
                for folder in (".sinew", "Generated"):
                    shutil.rmtree(project / folder, ignore_errors=True)
                start = time.perf_counter()
                _, status, used = os.wait4(subprocess.Popen([SINEW, "build", project.root], stdout=subprocess.DEVNULL).pid, 0)
                assert status == 0
                times.append(time.perf_counter() - start)
            print(f"Cold build of {states} states, each with a clip and five transitions: {statistics.median(times) * 1000:.0f} ms, "
                  f"peak {used.ru_maxrss * 1024 / 1e6:.0f} MB (targets for 10,000: 1 s and 300 MB)")


def main():
    accuracy()
    scripts()
    subprocess.run([BUILD / "bin/sinew-bench"], check=True)
    with Project() as project:
        models = find_models(project)
        subprocess.run([BUILD / "bin/sinew-bench-conversion", project.outside, *models], check=True)
        captures = [model for model in models if model.suffix.lower() == ".bvh"]
        packing(captures)
        retargeting(max(captures, key=lambda capture: capture.stat().st_size), models)
        batch(captures)
        daemon(captures)
        for other in ("features.py", "page.py", "scale.py", "team_server.py"):
            subprocess.run([sys.executable, "-B", Path(__file__).with_name(other), *captures], check=True)
        # Memory grows with the number of joints, and with how lively the motion is.
        most_joints = max(captures, key=lambda capture: (capture.read_text().count("JOINT"), capture.stat().st_size))
        for capture in sorted({most_joints, max(captures, key=lambda capture: capture.stat().st_size)}):
            hour(capture)


main()
