import json
import shutil
import subprocess

import pytest

VALIDATE = """require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
.then((report) => console.log(JSON.stringify(report.issues)))"""


@pytest.fixture(scope="session")
def khronos_findings(root):
    """The errors and warnings that the Khronos validator has about a file."""
    folder = root / ".envs" / "gltf"
    if not shutil.which("node") or not (folder / "node_modules" / "gltf-validator").is_dir():
        pytest.skip("needs the Khronos validator: npm install --prefix .envs/gltf gltf-validator")

    def findings(path):
        issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, path], cwd=folder))
        return [message for message in issues["messages"] if message["severity"] <= 1]

    return findings
