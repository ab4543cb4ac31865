"""Makes the Unity package's zip, and the index that VRChat's Creator Companion and ALCOM read.

Usage: vpm.py package|publish FOLDER

`package` replaces what the folder has. `publish` adds this version to a folder that a web server serves, keeps the
earlier ones, and refuses to change one. SINEW_VPM_URL is the address of that folder, and SINEW_VPM_EMAIL the author's.
"""
import hashlib
import io
import json
import os
import sys
import zipfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "client/unity"


def archive(manifest: dict) -> bytes:
    """The same bytes for the same files, since the index holds their digest."""
    files = {path.relative_to(PACKAGE).as_posix(): path.read_bytes() for path in PACKAGE.rglob("*") if path.is_file()}
    files["package.json"] = json.dumps(manifest, indent=2).encode()
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as out:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            out.writestr(entry, files[name])
    return data.getvalue()


def replace(path: Path, content: bytes) -> None:
    staged = path.with_name(f".{path.name}.new")
    staged.write_bytes(content)
    staged.replace(path)


def main(command: str, folder: Path) -> None:
    is_public = command == "publish"
    if is_public and not (os.environ.get("SINEW_VPM_URL") and os.environ.get("SINEW_VPM_EMAIL")):
        sys.exit("Set SINEW_VPM_URL and SINEW_VPM_EMAIL first")
    url = os.environ.get("SINEW_VPM_URL", "http://localhost:8000").rstrip("/")
    manifest = json.loads((PACKAGE / "package.json").read_text())
    name, version = manifest["name"], manifest["version"]
    manifest["url"] = f"{url}/{name}-{version}.zip"
    manifest["author"]["email"] = os.environ.get("SINEW_VPM_EMAIL", "")
    data = archive(manifest)
    entry = {**manifest, "zipSHA256": hashlib.sha256(data).hexdigest()}

    index = {"name": "Sinew", "id": "dev.sinew", "url": f"{url}/index.json", "author": manifest["author"]["name"], "packages": {}}
    if is_public and (folder / "index.json").exists():
        index.update(json.loads((folder / "index.json").read_text(encoding="utf-8-sig")))
    if index["packages"].setdefault(name, {"versions": {}})["versions"].setdefault(version, entry) != entry:
        sys.exit(f"{version} is published with other content; raise the version in {PACKAGE / 'package.json'}")
    folder.mkdir(parents=True, exist_ok=True)
    replace(folder / f"{name}-{version}.zip", data)
    replace(folder / "index.json", json.dumps(index, indent=2).encode())
    print(f"Wrote {name} {version} to {folder}, to be served at {url}")


if len(sys.argv) != 3 or sys.argv[1] not in ("package", "publish"):
    sys.exit(__doc__)
main(sys.argv[1], Path(sys.argv[2]))
