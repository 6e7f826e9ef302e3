"""A real Dask scheduler and workers, as separate processes on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def dask_cluster(folder, workers=2):
    """Yields the scheduler's address and the workers' processes."""
    from distributed import Client

    info = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(info)]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
    commands = [["scheduler", "--port", "0"]] + [worker] * workers
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *common, "--dashboard-address", "127.0.0.1:0"],
            env=environment,
            stderr=subprocess.DEVNULL,
        )
        for command in commands
    ]
    try:
        for _ in range(1200):
            if info.exists() and info.read_text().endswith("}"):
                break
            time.sleep(0.1)
        address = json.loads(info.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
