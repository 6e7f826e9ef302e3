"""Bodies for the people of ANSUR II, through `fleshfit generate --table`. Needs `fleshfit download ansur2`."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.model import SEXES
from fleshfit.body.stored import load_body
from fleshfit.fit.from_measurements.generator import Generator
from fleshfit.measure.ansur import Survey, load_ansur
from fleshfit.measure.table import write_measurement_table
from fleshfit.measure.tape import Tape
from fleshfit.view.render import Camera, draw_mesh

SIX = ("height", "crotch_height", "arm_span", "chest", "waist", "hip")
EIGHT = (*SIX, "arm_length", "thigh")
HIDDEN = ("thigh", "hip_width", "waist_width", "shoulder_width", "neck", "calf", "upper_arm_length", "mass")
Columns = Mapping[str, np.ndarray]


def through_command(survey: Survey, rows: np.ndarray, wanted: Columns) -> tuple[np.ndarray, float]:
    """The betas that the command wrote, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        table, out = Path(folder, "people.csv"), Path(folder, "out")
        people = [(survey.ids[row], {name: float(column[row]) for name, column in wanted.items()}) for row in rows]
        write_measurement_table(table, people, [{"sex": sex} for sex in survey.sex[rows]])
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "fleshfit", "generate", "--table", table, "--out", out], check=False)
        seconds = time.perf_counter() - start
        return np.array([load_body(out / identity / "body.npz").betas for identity, _ in people]), seconds


def read_off_meshes(tape: Tape, betas: np.ndarray) -> Columns:
    blocks = np.array_split(betas, -(-len(betas) // 100))
    values = np.vstack([tape.values(tape.model.shaped(block).vertices) for block in blocks])
    return dict(zip(tape.names, values.T, strict=True))


def print_residuals(measured: Columns, wanted: Columns, rows: np.ndarray, target_mm: float) -> None:
    errors = 1000 * np.abs([measured[name] - column[rows] for name, column in wanted.items()])
    print(f"  mean residual {errors.mean():.4f} mm (target {target_mm}), largest {errors.max():.2f} mm")
    within = errors.max(0) <= 1
    print(f"  within 1 mm on every input: {within.sum()} of {len(rows)}, {within.mean():.2%} (target 99% from six)")


def print_hidden(survey: Survey, rows: np.ndarray, measured: Columns, real: Columns, generator: Generator) -> None:
    """Errors on the rows left out of the statistics, beside a linear regression on the other rows."""
    print("\nNot given, on held-out rows (mm or kg). Target: ratio at most 1.1.")
    print("Where ANSUR defines it otherwise, the offset (known without those rows) is taken off first.")
    print(f"{'':18}{'sex':>7}{'offset':>8}{'bias':>7}{'error':>7}{'linear':>8}{'ratio':>7}")
    inputs = np.column_stack([np.ones(len(survey.sex)), *(real[name] for name in SIX)])
    for name in HIDDEN:
        for sex in SEXES:
            training, tested = survey.training(sex), survey.held_out[rows] & (survey.sex[rows] == sex)
            truth, offset = real[name][rows[tested]], generator.populations[sex].ansur_offsets[name]
            linear = inputs[rows[tested]] @ np.linalg.lstsq(inputs[training], real[name][training])[0] - truth
            errors = measured[name][tested] - offset - truth
            figures = np.array([offset, errors.mean(), np.abs(errors).mean(), np.abs(linear).mean()])
            offset, bias, error, reference = figures * (1 if name == "mass" else 1000)
            print(f"{name:18}{sex:>7}{offset:8.1f}{bias:7.1f}{error:7.2f}{reference:8.2f}{error / reference:7.2f}")


def draw_extremes(tape: Tape, betas: np.ndarray, sexes: Sequence[str], measured: Columns, path: Path) -> None:
    """The 20 bodies farthest from their sex's mean shape, from the front and the side."""
    priors = {sex: tape.model.shape_prior(sex) for sex in SEXES}
    precisions = {sex: np.linalg.inv(prior.covariance) for sex, prior in priors.items()}
    changes = betas - [priors[sex].mean for sex in sexes]
    distances = np.sqrt([change @ precisions[sex] @ change for change, sex in zip(changes, sexes, strict=True)])
    extremes = np.argsort(-distances)[:20]
    bodies = tape.model.shaped(betas[extremes]).vertices
    figure, axes = plt.subplots(4, 10, figsize=(20, 12), width_ratios=[3, 1] * 5, layout="constrained")
    for index, vertices, pair in zip(extremes, bodies, axes.reshape(-1, 2), strict=False):
        title = f"{sexes[index]}, {measured['height'][index]:.2f} m, {measured['mass'][index]:.0f} kg"
        draw_mesh(pair[0], vertices, tape.model.faces, camera=Camera.framing(bodies), title=title)
        draw_mesh(pair[1], vertices, tape.model.faces, camera=Camera.framing(bodies, 90))
    figure.savefig(path, dpi=90)
    print(f"\nThe 20 most unusual bodies: {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, help="a random subset of this size, not all 6,068")
    parser.add_argument("--picture", type=Path, default=Path(tempfile.gettempdir(), "fleshfit_extremes.png"))
    options = parser.parse_args()
    survey, generator = load_ansur(), Generator(load_model())
    tape = generator.tape
    rows = np.sort(np.random.default_rng(0).permutation(len(survey.sex))[: options.people])
    real = {name: survey.total(each.ansur) for name, each in tape.definitions.measurements.items() if each.ansur}
    offsets = {name: [generator.populations[sex].ansur_offsets[name] for sex in survey.sex] for name in EIGHT}

    for names, target_mm in ((EIGHT, 1.0), (SIX, 0.1)):
        print(f"From {len(names)} measurements", flush=True)
        wanted = {name: real[name] + offsets[name] for name in names}
        betas, seconds = through_command(survey, rows, wanted)
        measured = read_off_meshes(tape, betas)
        print_residuals(measured, wanted, rows, target_mm)
        print(f"  the command: {seconds:.1f} s for {len(rows)} people (target 120 s for 6,068)")

    start, timed = time.perf_counter(), rows[:: -(-len(rows) // 200)]
    for row in timed:
        generator.generate({name: real[name][row] for name in SIX}, survey.sex[row])
    print(f"  one body in the library: {1000 * (time.perf_counter() - start) / len(timed):.1f} ms (target 20)")
    print_hidden(survey, rows, measured, real, generator)
    draw_extremes(tape, betas, survey.sex[rows].tolist(), measured, options.picture)


if __name__ == "__main__":
    main()
