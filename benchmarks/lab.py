"""Time and memory of the drop folder's stage on many scans: python benchmarks/lab.py --scans 500."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import typer

ROOT = Path(__file__).resolve().parents[1]


def watched_run(project: Path) -> tuple[float, np.ndarray]:
    """The seconds of one run, and the memory of all its processes in MB, twice a second."""
    began, memory = time.perf_counter(), []
    process = psutil.Popen([sys.executable, "-m", "fleshfit.pipeline.lab"], cwd=project, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            memory.append(sum(each.memory_info().rss for each in [process, *process.children(True)]) / 1e6)
        time.sleep(0.5)
    if process.returncode:
        sys.exit("the stage failed")
    return time.perf_counter() - began, np.array(memory)


def main(scans: int = 40, seconds: float | None = None) -> None:
    """`seconds` shortens the motion."""
    samples = sorted((ROOT / "data/scans").glob("*.ply"))
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        shutil.copytree(ROOT / "notebooks", project / "notebooks")
        (project / "params.yaml").write_text(json.dumps({"scans": {"seconds": seconds}}))
        (project / "scans").mkdir()
        shutil.copy(samples[0], project / "scans/first.ply")
        print(f"one scan, start-up included: {watched_run(project)[0]:.1f} s (target 15)")
        for number in range(scans):
            shutil.copy(samples[number % len(samples)], project / f"scans/{number:04}.ply")
        taken, memory = watched_run(project)
        print(f"{scans} new scans: {taken / scans:.1f} s a scan (target 15)")
        print(
            "peak memory in each quarter of the run, MB:", *(f"{part.max():.0f}" for part in np.array_split(memory, 4))
        )
        print(f"all unchanged: {watched_run(project)[0]:.1f} s")


if __name__ == "__main__":
    typer.run(main)
