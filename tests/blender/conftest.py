import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def blender_python(root):
    python = Path(os.environ.get("FLESHFIT_BPY", root / ".envs" / "blender" / "bin" / "python"))
    if not python.exists():
        pytest.skip("needs Blender's bpy module: make blender")
    return python


@pytest.fixture(scope="session")
def in_blender(blender_python):
    """Runs a stage of in_blender.py in a new Blender with no settings, and gives what it saw."""

    def run(stage, folder, **given):
        (folder / "given.json").write_text(json.dumps(given, default=str))
        (folder / stage).mkdir()
        command = [blender_python, Path(__file__).with_name("in_blender.py"), folder, stage]
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / stage)}
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-3000:]
        assert "Traceback" not in result.stdout + result.stderr
        return dict(np.load(folder / f"{stage}.npz"))

    return run


@pytest.fixture(scope="session")
def z_up():
    """The library's points, standing on Blender's floor."""
    return lambda points, body: (np.array(points) - [0, body.vertices[:, 1].min(), 0])[..., [0, 2, 1]] * [1, -1, 1]
