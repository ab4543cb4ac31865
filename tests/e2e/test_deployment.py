import json
import os
import re
import shutil
import subprocess
import unittest

import yaml

from harness import BUILD, ROOT, WALKER, script, wait_until
from team import Logged, TeamTest, free_port, make_certificate


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


class Deployment(TeamTest):
    def test_the_compose_files_commands_work_as_plain_processes(self):
        here = self.project.outside
        shutil.copy(ROOT / "docker-compose.yml", here)
        (here / "deploy").mkdir()
        certificate, _ = make_certificate(here / "secrets")
        (here / "secrets/worker_token").write_text(self.write + "\n")
        self.assertIn("NATS_TOKEN", subprocess.run(["docker-compose", "config"], cwd=here, capture_output=True, text=True).stderr)
        config = yaml.safe_load(run("docker-compose", "config", cwd=here, env={**os.environ, "NATS_TOKEN": "a1b2"}))

        # Each container's paths, names and ports become this machine's.
        places = {**{f"/run/secrets/{name}": secret["file"] for name, secret in config["secrets"].items()}, "/var/lib/sinew": self.data,
                  "/data": here / "queue", "0.0.0.0": "127.0.0.1", "@nats:": "@127.0.0.1:", "//server:": "//localhost:",
                  **{port: free_port() for port in ("4222", "8222", "7878", "7879")}}

        def local(text):
            return re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), text)

        def environment(service):
            return {**os.environ, **self.env, "PATH": f"{BUILD}/bin:{os.environ['PATH']}:/usr/sbin", "no_proxy": "*",
                    **{name: local(value) for name, value in service.get("environment", {}).items()}}

        for name in ("nats", "server", "worker", "worker"):
            service = config["services"][name]
            self.assertLessEqual(set(re.findall(r"/run/secrets/(\w+)", json.dumps(service))), {secret["source"] for secret in service.get("secrets", [])})
            Logged(self.project, map(local, service["command"]), environment(service))
            if check := service.get("healthcheck", {}).get("test"):
                wait_until(lambda: subprocess.run(list(map(local, check[1:])), env=environment(service), capture_output=True).returncode == 0, f"{name} is healthy")
        project = self.checkout()
        self.assertEqual(self.build(project, self.write, "--server", local("tls://localhost:7878"), env={"SINEW_CA": str(certificate)}).counts, (2, 0, 0))
        self.assert_built_right(project)

    @unittest.skipIf(os.environ.get("SINEW_SANITIZERS"), "the package is not built with them")
    def test_the_package_does_its_job_outside_the_checkout(self):
        here = self.project.outside
        run("cpack", "-B", here / "made", cwd=BUILD)
        package, = (here / "made").glob("sinew_*.deb")
        run("dpkg-deb", "-x", package, here / "system")
        self.assertRegex(run("dpkg-deb", "-f", package, "Depends"), "libassimp.*libnats.*libsqlite")
        programs = here / "system/usr/bin"
        self.assertEqual([path.name for path in programs.iterdir() if str(ROOT).encode() + b"/build" in path.read_bytes()], [])
        self.project.save("a.rhai", script())
        self.project.save("walk.bvh", WALKER)
        self.assertIn("2 built", run(programs / "sinew", "build", cwd=self.project.root))

        unit = (here / "system/usr/lib/systemd/system/sinewd.service").read_text()
        command = re.search("ExecStart=(.*)", unit)[1].replace("$SINEWD_FLAGS", re.search('"SINEWD_FLAGS=(.*)"', unit)[1])
        command = command.replace("/usr/bin", str(programs)).replace("/var/lib/sinew", str(self.data)).replace(":7878", ":0")
        port = Logged(self.project, command.split()).event("started")["port"]
        self.assertEqual(self.build(self.checkout(), self.write, "--server", f"127.0.0.1:{port}").counts, (2, 0, 0))
