"""Hard scans for the fit, made from the full-Anny samples in data/truth. Metres, Y up, soles at y = 0."""

from functools import cache
from pathlib import Path

import numpy as np
import trimesh

from fleshfit.core.archives import read_arrays
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.fit.settings import FitSettings
from fleshfit.scan.reading import Scan
from fleshfit.synthesis.scans import ALL_ROUND, sensed_points

DATA = Path(__file__).resolve().parents[1] / "data"


@cache
def truth(stem):
    arrays = read_arrays(DATA / "truth" / f"{stem}.npz")
    vertices = arrays["vertices"].astype(float)
    return {**arrays, "standing": vertices - [0, vertices[:, 1].min(), 0]}


@cache
def person(model, stem, views=ALL_ROUND[::5], count=20_000):
    return sensed_points(truth(stem)["standing"], model.faces, np.random.default_rng(0), count, 0.0015, 3, views)


def cloud(*parts):
    return Scan(np.vstack(parts), None, None)


def on_mesh(mesh, count, noise=0.0015):
    points = trimesh.sample.sample_surface(mesh, count, seed=0)[0]
    return np.asarray(points) + np.random.default_rng(0).normal(0, noise, (count, 3))


def disc(radius, height, count, rng):
    distance, angle = radius * np.sqrt(rng.random(count)), rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([distance * np.cos(angle), rng.normal(height, 0.0015, count), distance * np.sin(angle)])


def studio(rng):
    """A turntable with its rim, the floor under it, a wall, a lamp and haze."""
    angle = rng.uniform(0, 2 * np.pi, 2000)
    rim = np.column_stack([0.4 * np.cos(angle), rng.uniform(-0.08, 0, 2000), 0.4 * np.sin(angle)])
    wall = rng.uniform([-1.5, -0.08, -1.002], [1.5, 2.3, -0.998], (25_000, 3))
    lamp = on_mesh(trimesh.creation.icosphere(2, 0.1), 800) + np.array([1.0, 1.6, 0.6])
    haze = rng.uniform([-1, 0, -1], [1, 2, 1], (800, 3))
    return np.vstack([disc(0.4, 0, 5000, rng), rim, disc(1.5, -0.08, 30_000, rng), wall, lamp, haze])


def scarecrow():
    """A figure of tubes and a ball, as tall as a person."""
    bones = [((0, 0.9, 0), (0, 1.5, 0), 0.16)]
    for side in (1, -1):
        bones += [((0.1 * side, 0, 0), (0.1 * side, 0.9, 0), 0.06), ((0.15 * side, 1.45, 0), (0.7 * side, 1, 0), 0.04)]
    tubes = [trimesh.creation.cylinder(radius, segment=[start, end]) for start, end, radius in bones]
    return trimesh.util.concatenate([*tubes, trimesh.creation.icosphere(2, 0.11).apply_translation([0, 1.62, 0])])


def skin_error(fit, true_vertices):
    """The mean vertex-to-vertex distance on trunk and limbs, in the scan's own frame."""
    body = fit.body
    vertices = trimesh.transform_points(body.posed(with_offsets=False).vertices, body.to_scan)
    extremities = body.model.body_weights[:, [7, 8, 10, 11, 15, 20, 21]].sum(axis=1) > 0.5
    return np.linalg.norm(vertices - true_vertices, axis=1)[~extremities].mean()


QUICK = FitSettings(points=8000, iterations=7)


@cache
def plain_fit(model):
    return fit_scan(cloud(person(model, "woman_a_pose")), model, settings=QUICK)
