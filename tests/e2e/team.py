"""A real team server, NATS server and workers, all on loopback."""
import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import threading

import grpc

from harness import BUILD, PATIENCE, WALKER, Feed, Project, ProjectTest, script, team_grpc, wait_until

# Runs for about a second, or as many as it is told, and only where it is built.
SLOW = 'let sum = 0; for i in 0..{} {{ sum = (sum + i) % 1000; }}\n'
_numbers = itertools.count()


def _slow(seconds):
    return SLOW.format(int(seconds * 80_000_000 / (12 if os.environ.get("SINEW_SANITIZERS") else 1)))


def slow_script(seconds=1):
    return script(extra=_slow(seconds))


def slow_scenario(seconds=1):
    """Which may run for longer than a script."""
    return _slow(seconds) + 'test("t", || {});'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_open(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def make_certificate(folder, names="DNS:localhost,IP:127.0.0.1"):
    folder.mkdir(exist_ok=True)
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1",
                    "-subj", "/CN=sinew", "-addext", f"subjectAltName={names}", "-keyout", folder / "key.pem",
                    "-out", folder / "certificate.pem"], check=True, capture_output=True)
    return folder / "certificate.pem", folder / "key.pem"


class Logged:
    """A program whose standard error is JSON lines."""

    def __init__(self, project, command, env=None, **options):
        self.process = project.enter_context(subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True,
                                                              env={**os.environ, **(env or {})}, **options))
        project.callback(self.stop)
        self.log = Feed(json.loads(line) if line.startswith("{") else {"event": "", "text": line} for line in self.process.stderr)

    def event(self, name):
        return self.log.until(lambda line: line["event"] == name)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Also fails the test if a sanitizer has stopped the program."""
        self.process.terminate()
        assert self.process.wait(PATIENCE) in (0, 1, -9, -15, -24), self.rest()

    def rest(self):
        with contextlib.suppress(EOFError):
            self.log.until(lambda line: False)
        return self.log.seen


class Server(Logged):
    def __init__(self, project, data, *flags, port=0):
        super().__init__(project, [BUILD / "bin/sinewd", "--shared", "--listen", f"127.0.0.1:{port}", "--data", data, *flags])
        self.started = self.event("started")
        self.port = self.started["port"]
        self.address = f"127.0.0.1:{self.port}"
        self.channel = project.enter_context(grpc.insecure_channel(self.address))
        self.cache, self.jobs = team_grpc.CacheServiceStub(self.channel), team_grpc.JobServiceStub(self.channel)


class Nats:
    def __init__(self, project):
        self.project, self.port, self.folder = project, free_port(), project.outside / "nats"
        self.url = f"nats://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        program = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")
        self.process = self.project.enter_context(subprocess.Popen(
            [program, "-js", "-sd", self.folder, "-a", "127.0.0.1", "-p", str(self.port)], stderr=subprocess.DEVNULL))
        self.project.callback(self.process.kill)
        wait_until(lambda: is_open(self.port), "NATS listens")

    def kill(self):
        self.process.kill()
        self.process.wait()


class Build:
    """`sinew build --json` in the background."""

    def __init__(self, project, arguments, env):
        self.process = project.spawn("build", "--json", *arguments, stdout=subprocess.PIPE, env={**os.environ, **env})
        self.lines = []
        self.reader = threading.Thread(target=lambda: self.lines.extend(map(json.loads, self.process.stdout)))
        self.reader.start()

    def finish(self, status=0):
        assert self.process.wait(2 * PATIENCE) == status, self.lines
        self.reader.join()
        self.counts = tuple(self.lines[-1][key] for key in ("built", "cached", "failed"))
        self.messages = [line["message"] for line in self.lines if line["type"] == "diagnostic"]
        return self


class TeamTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.data = self.project.outside / "server"
        self.write, self.read = self.token("write", "ci"), self.token("read", "artist")
        self.env = {"XDG_CONFIG_HOME": str(self.project.outside / "settings")}

    def token(self, role, name):
        return self.project.run("token", "create", "--data", self.data, "--role", role, "--name", name, program="sinewd").stdout.strip()

    def serve(self, *flags, port=0):
        self.server = Server(self.project, self.data, *flags, port=port)
        return self.server

    def checkout(self, files=None):
        project = self.project.enter_context(Project(f"checkout{next(_numbers)}"))
        for name, content in (files or {"a.rhai": script(), "walk.bvh": WALKER}).items():
            project.save(name, content)
        return project

    def start(self, project, token, flag="--remote", address=None, *more, env=None):
        arguments = [flag, address or self.server.address] if flag else []
        return Build(project, [*arguments, *more], {**self.env, "SINEW_TOKEN": token, **(env or {})})

    def build(self, *arguments, status=0, **options):
        return self.start(*arguments, **options).finish(status)

    def cache(self, *arguments, token=None, status=0):
        done = self.project.run("cache", *arguments, "--remote", self.server.address, "--json", status=status,
                                env={**self.env, "SINEW_TOKEN": token or self.write})
        return json.loads(done.stdout) if done.stdout else done.stderr

    def assert_built_right(self, project):
        """As a build with no server leaves it."""
        project.run("build", "--check", "--no-daemon", "--out", project / "Generated", env=self.env)
        outputs = project.outputs()
        for folder in (".sinew", "Generated"):
            shutil.rmtree(project / folder)
        project.run("build", "--no-daemon", env=self.env)
        self.assertEqual(outputs, project.outputs())

    def bearer(self, token=None):
        return {"metadata": [("authorization", f"Bearer {token or self.write}")], "timeout": PATIENCE}

    def assert_refused(self, code, call, *arguments, **options):
        with self.assertRaises(grpc.RpcError) as caught:
            answer = call(*arguments, **options)
            list(answer) if hasattr(answer, "__next__") else None
        self.assertEqual(caught.exception.code(), getattr(grpc.StatusCode, code), caught.exception.details())
