"""Measures the team server's targets. Usage: team_server.py [BVH_FILE...]"""
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BUILD, WALKER, Project, repeat_motion, wait_until  # noqa: E402
from team import Server, free_port, is_open  # noqa: E402

TOOL = BUILD / "bin/sinew-bench-team"


def checkouts(project, server, captures):
    for i in range(1000):
        # No two have the same motion, so nothing is stored or sent only once.
        text = captures[i % len(captures)]
        project.save(f"take{i}.bvh", re.sub(r"Frame Time:\s*(\S+)", lambda found: f"Frame Time: {float(found[1]) * (1 + i / 5000):.7f}", text))

    def fresh(*flags):
        for folder in (".sinew", "Generated"):
            shutil.rmtree(project / folder, ignore_errors=True)
        os.sync()
        start = time.perf_counter()
        subprocess.run([BUILD / "bin/sinew", "build", project.root, *flags], check=True, capture_output=True)
        return time.perf_counter() - start

    remote = ("--remote", server.address)
    uploading = fresh(*remote)
    cold, shared = (statistics.median(times) for times in zip(*[(fresh(), fresh(*remote)) for _ in range(3)]))
    sizes = [sum(path.stat().st_size for path in folder.glob(pattern)) / 1e6 for folder, pattern in ((project.root, "*.bvh"), (project / "Generated", "*.anim"))]
    print(f"A fresh checkout of 1,000 clips ({sizes[0]:.0f} MB in, {sizes[1]:.0f} MB out): {shared:.2f} s from the server against {cold:.2f} s cold: "
          f"{cold / shared:.2f}x (target 3x); {uploading:.2f} s cold with uploading")


def main():
    captures = [Path(name).read_text() for name in sys.argv[1:]] or ["".join(repeat_motion(WALKER, 1500))]
    with Project() as project:
        data = project.outside / "server"
        os.environ["SINEW_TOKEN"] = project.run("token", "create", "--data", data, "--role", "write", program="sinewd").stdout.strip()
        subprocess.run([TOOL, "fill", data], check=True)
        start = time.perf_counter()
        server = Server(project, data)
        project.run("health", server.address, program="sinewd")
        print(f"Start-up with a million entries ({(data / 'cache.db').stat().st_size / 1e6:.0f} MB): {1000 * (time.perf_counter() - start):.0f} ms (target 1 s)", flush=True)
        port = free_port()
        project.spawn("bare", port, program=TOOL.name)
        wait_until(lambda: is_open(port), "the bare server listens")
        subprocess.run([TOOL, "measure", server.address, f"127.0.0.1:{port}"], check=True)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])
        print(f"The server's peak memory: {peak * 1024 / 1e6:.0f} MB (target 500 MB)", flush=True)
        checkouts(project, server, captures)


main()
