"""One job at a time in fleshfit's Python, in a process of its own, so that Blender never waits for it.

The other end is `fleshfit.pipeline.blender_bridge`.
"""

import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

PROTOCOL = 1
POLL_SECONDS = 0.1
ADVICE = (
    "In Preferences > Add-ons > fleshfit, set Python to the one that has fleshfit installed, "
    "such as .venv/bin/python in its folder."
)
Reply = dict[str, Any]


class JobError(Exception):
    """Shown to the user as it is."""


class Job:
    def __init__(self, name: str, arguments: Reply, on_done: Callable[[Reply], None], body: bytes) -> None:
        self.name, self.on_done = name, on_done
        setting = bpy.context.preferences.addons[__package__].preferences.python.strip().strip('"')
        if not setting:
            raise JobError(f"No Python is set. {ADVICE}")
        # Not resolved: the Python of a virtual environment is a link to one without its packages.
        self.python = Path(bpy.path.abspath(setting)).expanduser().absolute()
        self._scratch = TemporaryDirectory(prefix="fleshfit-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name)
        request = {"protocol": PROTOCOL, "job": name, "arguments": arguments}
        (self.folder / "request.json").write_text(json.dumps(request))
        (self.folder / "body.npz").write_bytes(body)
        # -E keeps Blender's own PYTHONPATH and PYTHONHOME out of it.
        command = [self.python, "-E", "-m", "fleshfit.pipeline.blender_bridge"]
        try:
            with (self.folder / "log.txt").open("wb") as log:
                self.process = subprocess.Popen(
                    command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
        except OSError as error:
            self._scratch.cleanup()
            raise JobError(f"Cannot run {self.python}: {error.strerror}. {ADVICE}") from error

    def reply(self) -> Reply:
        if not (self.folder / "reply.json").exists():
            log = (self.folder / "log.txt").read_text(errors="replace").strip()
            cause = log.splitlines()[-1] if log else f"exit status {self.process.returncode}"
            if not (self.folder / "progress.json").exists():
                raise JobError(f"{self.python} cannot run fleshfit ({cause}). {ADVICE}")
            print(log)
            raise JobError(f"fleshfit stopped unexpectedly: {cause}")
        reply = json.loads((self.folder / "reply.json").read_bytes())
        if "error" in reply:
            raise JobError(reply["error"])
        arrays = {path.stem: np.load(path) for path in self.folder.glob("*.npy")}
        return reply | arrays | {"body": (self.folder / "body.npz").read_bytes()}

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._scratch.cleanup()


@dataclass
class Status:
    job: Job | None = None
    progress: float = 0.0
    message: str = ""  # of the last job: why it failed, or what is doubtful about its result
    failed: bool = False


status = Status()


def start(name: str, arguments: Reply, on_done: Callable[[Reply], None], body: bytes = b"") -> None:
    status.job = Job(name, arguments, on_done, body)
    status.progress, status.message, status.failed = 0.0, "", False
    if not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll)


def poll() -> float | None:
    """Blender's timer: look in on the job, and say when to look again."""
    if (job := status.job) is None:
        return None
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
    if job.process.poll() is None:
        with suppress(OSError):
            status.progress = json.loads((job.folder / "progress.json").read_bytes())
        return POLL_SECONDS
    try:
        reply = job.reply()
        job.on_done(reply)
        status.message = reply.get("warning", "")
        if not bpy.app.background and bpy.ops.ed.undo_push.poll():
            bpy.ops.ed.undo_push(message=f"fleshfit {job.name}")
    except JobError as error:
        status.message, status.failed = str(error), True
    finally:
        cancel()
    return None


@bpy.app.handlers.persistent
def cancel(*_: object) -> None:
    if status.job is not None:
        status.job.close()
        status.job = None
