"""Runs clang-tidy on each source file of a finished build, skipping those that have passed as they are.

A pass is remembered under a hash of the tool, its settings, the compile command and every file that the compiler read.
Usage: tidy.py BUILD_FOLDER
"""
import concurrent.futures
import functools
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sinew" / "tidy"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def files_read(build: Path) -> dict[str, list[str]]:
    """By object file, from Ninja's record."""
    blocks = (block.splitlines() for block in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"))
    return {lines[0].split(": #deps")[0]: [line.strip() for line in lines[1:]] for lines in blocks if lines}


def main(build: Path) -> int:
    read = files_read(build)
    version = output_of(TIDY, "--version")
    settings = [ROOT / ".clang-tidy", ROOT / "tests" / ".clang-tidy"]

    def check(entry: dict[str, str]) -> bool:
        words = entry["command"].split()
        key = hashlib.sha256((version + entry["command"].replace(str(ROOT), "")).encode())
        for path in settings + [build / name for name in read[words[words.index("-o") + 1]]]:
            key.update(digest(path))
        stamp = PASSES / key.hexdigest()
        if stamp.exists():
            return True
        run = subprocess.run([TIDY, "-p", build, "--quiet", entry["file"]], capture_output=True, text=True)
        if run.returncode != 0:
            print(run.stdout or run.stderr, flush=True)
            return False
        stamp.touch()
        return True

    PASSES.mkdir(parents=True, exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if not Path(entry["file"]).is_relative_to(build)]
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, entries))
    print(f"clang-tidy: {results.count(True)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
