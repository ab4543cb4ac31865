"""Real programs, a scratch project, and a gRPC client generated from the protos. SINEW_BUILD_DIR names the build."""
import atexit
import contextlib
import importlib
import json
import os
import queue
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import grpc

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SINEW_BUILD_DIR", ROOT / "build")).resolve()
WALKER = (ROOT / "examples/mocap/walker.bvh").read_text()
PATIENCE = 120 if os.environ.get("SINEW_SANITIZERS") else 30  # Seconds; only a failing test waits this long.

_scratch = Path(tempfile.mkdtemp(prefix="sinew-"))
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["SINEW_RUNTIME_DIR"] = str(_scratch / "run")
os.environ["XDG_CONFIG_HOME"] = str(_scratch / "settings")
for _name in ("GITHUB_ACTIONS", "SINEW_REMOTE", "SINEW_TOKEN", "SINEW_TOKEN_FILE", "SINEW_CA", "SINEW_QUEUE"):
    os.environ.pop(_name, None)


def _generate(folder, *protos):
    subprocess.run(["protoc", f"-I{folder}", f"--python_out={_scratch}", f"--grpc_out={_scratch}",
                    f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}", *protos], check=True)


_generate(ROOT / "proto", "sinew/v1/types.proto", "sinew/v1/build.proto", "sinew/v1/playback.proto",
          "sinew/v1/cache.proto", "sinew/v1/team.proto", "sinew/inspector/preview.proto")
_generate("/usr/share/grpc-proto/grpc/health/v1", "health.proto")
_generate("/usr/share/grpc-proto/grpc/reflection/v1alpha", "reflection.proto")
sys.path.insert(0, str(_scratch))
api = importlib.import_module("sinew.v1.build_pb2")
api_grpc = importlib.import_module("sinew.v1.build_pb2_grpc")
playback = importlib.import_module("sinew.v1.playback_pb2")
playback_grpc = importlib.import_module("sinew.v1.playback_pb2_grpc")
preview = importlib.import_module("sinew.inspector.preview_pb2")
team = importlib.import_module("sinew.v1.team_pb2")
team_grpc = importlib.import_module("sinew.v1.team_pb2_grpc")


def script(states=2, duration=0.25, extra=""):
    """A controller with a ring of states, each with a clip of its own, written out line by line."""
    lines = ['let aac = AnimatorAsCode();', 'aac.system_name("Test");', 'aac.asset_key("T_");',
             'let step = aac.int_param("Step", 0);', 'let layer = aac.new_controller().layer("Base");']
    for i in range(states):
        lines += [f'let c{i} = aac.clip("clip {i}");', f'c{i}.blend_shape("Body", "Shape{i}", 0.0, 100.0);',
                  f'let s{i} = layer.state("State {i}", {i % 10}, {i // 10});', f's{i}.set_clip(c{i});']
    lines += [f's{i}.transition_to(s{(i + 1) % states}).when(step == {i}).duration({duration});' for i in range(states)]
    return "\n".join(lines) + "\n" + extra


def repeat_motion(bvh, frames, frame_time=None):
    """Yields the text of a BVH file that goes through the rows of another again and again."""
    head, motion = bvh.split("MOTION")
    _, old_time, *rows = (line for line in motion.splitlines() if line.strip())
    yield f"{head}MOTION\nFrames: {frames}\n{f'Frame Time: {frame_time}' if frame_time else old_time}\n"
    for frame in range(frames):
        yield rows[frame % len(rows)] + "\n"


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain until {what}")
        time.sleep(0.005)
    return result


class Feed:
    """Reads an iterator on a thread of its own, so that waiting for an item can time out."""

    def __init__(self, items):
        self.items, self.seen, self._queue = items, [], queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with contextlib.suppress(grpc.RpcError, ValueError):
            for item in self.items:
                self._queue.put(item)
        self._queue.put(None)

    def until(self, is_wanted):
        while (item := self._queue.get(timeout=PATIENCE)) is not None:
            self.seen.append(item)
            if is_wanted(item):
                return item
        raise EOFError("the stream ended")

    def report(self, source, *states):
        return self.until(lambda e: e.report.source == source and (not states or e.report.state in states)).report

    def summary(self):
        return self.until(lambda event: event.HasField("summary"))


class Project(contextlib.ExitStack):
    def __init__(self, name="project"):
        super().__init__()
        self.outside = Path(self.enter_context(tempfile.TemporaryDirectory(dir=_scratch))).resolve()
        self.root = self.outside / name
        self.root.mkdir()

    def __truediv__(self, path):
        return self.root / path

    def save(self, path, content):
        """By rename, as most editors do."""
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self.outside / "saving").write_bytes(content if isinstance(content, bytes) else content.encode())
        (self.outside / "saving").rename(self / path)

    def outputs(self, folder="Generated"):
        while True:
            with contextlib.suppress(FileNotFoundError):  # A daemon is at work in the folder.
                files = (path for path in (self / folder).rglob("*") if path.is_file())
                return {str(path.relative_to(self / folder)): path.read_bytes() for path in files}

    def assets(self, folder="Generated"):
        return sorted(name for name in self.outputs(folder) if name.endswith(("anim", "ontroller", ".asset")))

    def run(self, *arguments, status=0, program="sinew", env=None, folder="", **options):
        done = subprocess.run([BUILD / "bin" / program, *map(str, arguments)], cwd=self / folder, capture_output=True,
                              text=True, timeout=PATIENCE, env={**os.environ, **(env or {})}, **options)
        assert done.returncode == status, f"exit status {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
        return done

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self / ".sinew/cache.db", isolation_level=None)) as database:
            return database.execute(sql).fetchall()

    def json(self, *arguments, status=0):
        return [json.loads(line) for line in self.run(*arguments, "--json", status=status).stdout.splitlines()]

    def build(self, *arguments, status=0):
        """Jobs built, cached and failed."""
        summary = self.json("build", *arguments, status=status)[-1]
        return summary["built"], summary["cached"], summary["failed"]

    def spawn(self, *arguments, program="sinew", **options):
        process = subprocess.Popen([BUILD / "bin" / program, *map(str, arguments)], cwd=self.root, text=True, **options)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def daemon(self, *arguments, env=None):
        return Daemon(self, arguments, env)


class Daemon:
    def __init__(self, project, arguments, env):
        self.project = project
        self.log = project.enter_context(tempfile.TemporaryFile("w+"))
        self.process = project.spawn(*arguments, program="sinewd", stderr=self.log, env={**os.environ, **(env or {})})
        project.callback(self.stop)

        def address():
            answer = subprocess.run([BUILD / "bin/sinew", "status", project.root, "--json"], capture_output=True)
            return answer.returncode == 0 and json.loads(answer.stdout)["address"]

        self.address = wait_until(address, "the daemon answers")
        self.channel = project.enter_context(grpc.insecure_channel(self.address))
        self.stub = api_grpc.BuildServiceStub(self.channel)

    def stop(self):
        """Also fails the test if a sanitizer has stopped the daemon."""
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        self.log.seek(0)
        assert status in (0, -9), f"the daemon exited with {status}:\n{self.log.read()[-6000:]}"

    def subscribe(self, cursor=""):
        return Feed(self.stub.Subscribe(api.SubscribeRequest(cursor=cursor)))

    def settled(self):
        """A subscription that has had its snapshot, with nothing under way."""
        self.build()
        feed = self.subscribe()
        feed.until(lambda event: event.HasField("snapshot_end"))
        self.build()
        return feed

    def processor_ticks(self):
        """User and system time so far, in hundredths of a second."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def build(self):
        return list(self.stub.Build(api.BuildRequest(), timeout=PATIENCE))

    def status(self):
        return self.stub.GetStatus(api.GetStatusRequest(), timeout=PATIENCE)


class ProjectTest(unittest.TestCase):
    def setUp(self):
        self.project = self.enterContext(Project())
