"""Pack the Blender extension: `python blender/build.py [FOLDER]` writes FOLDER/fleshfit-<version>.zip (dist/)."""

import sys
import tomllib
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "fleshfit_addon"
ROOT = SOURCE.parents[1]


def build(folder: Path) -> Path:
    manifest = SOURCE / "blender_manifest.toml"
    path = folder / "{id}-{version}.zip".format_map(tomllib.loads(manifest.read_text(encoding="utf-8")))
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in [manifest, ROOT / "LICENSE", *sorted(SOURCE.glob("*.py"))]:
            archive.write(file, file.name)
    return path


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
