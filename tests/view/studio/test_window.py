import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    if subprocess.run([sys.executable, "-c", "import polyscope"], capture_output=True).returncode:
        missing.append("polyscope with libX11")
    if missing:
        stop = pytest.fail if os.environ.get("FLESHFIT_REQUIRE_WINDOW") else pytest.skip
        stop(f"needs {', '.join(missing)}: see docs/studio.md")


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def test_the_tour_without_a_display(root):
    needs()
    result = run(sys.executable, root / "tests/studio_tour.py", "mock")
    assert result.stdout.strip() == "toured", result.stderr


def test_the_tour_in_a_real_window_with_a_real_mouse(root):
    needs("xvfb-run", "xauth", "xdotool")
    screen = ("xvfb-run", "-a", "-s", "-screen 0 1320x760x24")
    # Mesa's threads only wait for each other beside other tests.
    result = run(*screen, sys.executable, root / "tests/studio_tour.py", "real", LP_NUM_THREADS="0")
    assert result.stdout.strip() == "toured", result.stdout + result.stderr
    assert len(list(Path().glob("*.png"))) == 9


@pytest.mark.skipif(sys.platform != "linux", reason="DISPLAY is X11's")
@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "no display"}])
def test_without_a_display_it_says_so_in_one_line(variables):
    if variables:
        needs()
    result = run(sys.executable, "-m", "fleshfit", "studio", **variables)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("error: the studio needs a display") and result.stderr.count("\n") == 1
