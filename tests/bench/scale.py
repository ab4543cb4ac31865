"""Measures a studio's project: builds with little to do, saves under load, and a long life. Usage: scale.py [BVH_FILE...]"""
import os
import select
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BUILD, WALKER, Project, api, repeat_motion, script  # noqa: E402

SINEW = BUILD / "bin/sinew"


def fill(project, count):
    """Half scripts and half clips, a hundred to a folder, and a Ninja project with one output for each."""
    names = [f"characters/set{i // 100}/{'fx' if i % 2 else 'take'}{i}.{'rhai' if i % 2 else 'bvh'}" for i in range(count)]
    for i, name in enumerate(names):
        project.save(name, script(2, i / count) if i % 2 else WALKER)
    lines = (f"build .ninja/{name}.out: touch {name}\n" for name in names)
    project.save("build.ninja", "rule touch\n  command = : > $out\n" + "".join(lines))
    return names[1]


def milliseconds(project, commands, before=lambda: None, rounds=21):
    """The median of each, taking turns."""
    times = [[] for _ in commands]
    for _ in range(rounds):
        for own, command in zip(times, commands):
            before()
            start = time.perf_counter()
            subprocess.run(command, cwd=project.root, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def time_saves(project, feed, count):
    waits = []
    for _ in range(count):
        text = script(100, time.time() % 1000)
        start = time.perf_counter()
        project.save("avatar.rhai", text)
        feed(start)
        waits.append(1000 * (time.perf_counter() - start))
        time.sleep(0.03)
    waits.sort()
    return f"median {statistics.median(waits):.1f} ms, p99 {waits[len(waits) * 99 // 100]:.1f} ms"


class Subscribers:
    """Each is a `sinew watch --json` of its own."""

    def __init__(self, project, count):
        self.children = [project.spawn("watch", "--json", stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(count)]
        self.pipes = [child.stdout.fileno() for child in self.children]
        self.wait_for(b'"summary"')

    def wait_for(self, text):
        """Gives the times at which each had it."""
        waiting, times = set(self.pipes), []
        while waiting:
            for pipe in select.select(self.pipes, [], [])[0]:
                if text in os.read(pipe, 1 << 20) and pipe in waiting:
                    waiting.remove(pipe)
                    times.append(time.perf_counter())
        return times

    def close(self):
        for child in self.children:
            child.kill()


def builds(project, count):
    edited = fill(project, count)
    ninja, sinew = ["ninja"], [SINEW, "build"]
    cold, _ = milliseconds(project, [sinew, ninja], rounds=1)
    edit = lambda: project.save(edited, script(2, time.time() % 1000))  # noqa: E731
    for way, target in (("without the daemon", 2), ("through the daemon", 0.5)):
        daemon = project.daemon() if "through" in way else None
        own, peer = milliseconds(project, [sinew, ninja])
        json, = milliseconds(project, [[*sinew, "--json"]], rounds=5)
        one, = milliseconds(project, [sinew], edit, rounds=5)
        print(f"{count} sources, {way}: nothing to do in {own:.1f} ms against Ninja's {peer:.1f} ms: {own / peer:.2f}x (target {target}x at 10,000); "
              f"{json:.0f} ms with --json; {one:.0f} ms after one edit; cold {cold:.0f} ms", flush=True)
    return daemon


def saves(project, daemon, captures):
    for count in (1, 100):
        subscribers = Subscribers(project, count)
        firsts = []

        def wait(start):
            times = subscribers.wait_for(b'"path":"Generated/avatar.controller"')
            firsts.append(1000 * (statistics.median(times) - start))

        print(f"A save reaches all of {count} subscribers in {time_saves(project, wait, 200)}, and the middle one in "
              f"{statistics.median(firsts):.1f} ms (target 10 ms)", flush=True)
        subscribers.close()

    subscribers = Subscribers(project, 1)
    (project.outside / "batch").mkdir()
    for i in range(2000):
        os.link(captures[i % len(captures)], project.outside / f"batch/{i}.bvh")
    (project.outside / "batch").rename(project / "batch")
    time.sleep(0.5)
    figures = time_saves(project, lambda start: subscribers.wait_for(b'"path":"Generated/avatar.controller"'), 100)
    assert daemon.status().busy_sources > 0, "the batch ended too soon"
    print(f"During a batch of 2,000 captures: {figures} (target 10 ms)", flush=True)


def long_life(saves):
    with Project() as project:
        project.save("sinew.toml", "cache_megabytes = 16")
        daemon = project.daemon()
        feed = daemon.settled()
        for i in range(saves + 1):
            # Every fourth save is under a new name.
            if i % 4 == 0 and i > 0:
                (project / f"a{i // 4 - 1}.rhai").unlink()
            project.save(f"a{i // 4}.rhai", script(10, i / saves))
            feed.report(f"a{i // 4}.rhai", api.SourceReport.STATE_BUILT)
            feed.seen.clear()
            if i % (saves // 5) == 0:
                megabytes = int(Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
                on_disk = sum(path.stat().st_size for path in (project / ".sinew").iterdir()) / (1 << 20)
                print(f"After {i} saves: {megabytes:.1f} MB, {len(os.listdir(f'/proc/{daemon.process.pid}/fd'))} open files, a cache of "
                      f"{daemon.status().cache_bytes / (1 << 20):.1f} of 16 MiB ({on_disk:.1f} with its log)", flush=True)


def main():
    for count in (100, 1000, 10_000):
        with Project() as project:
            daemon = builds(project, count)
            if count == 10_000:
                project.save("long.txt", "".join(repeat_motion(WALKER, 3000)))
                copies = [shutil.copy(name, project.outside) for name in sys.argv[1:]] or [project / "long.txt"]
                saves(project, daemon, copies)
    long_life(100_000)


if __name__ == "__main__":
    main()
