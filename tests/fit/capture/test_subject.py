import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree

from fit_scenes import cloud, disc, on_mesh, person, studio, truth
from fleshfit.fit.capture.clutter import NoSubjectError
from fleshfit.fit.capture.subject import find_subject
from fleshfit.scan.reading import Scan


@pytest.mark.parametrize("scale", [1, 1000])
def test_floor_turntable_wall_and_strays_go_and_the_person_stays(model, scale):
    woman = person(model, "woman_a_pose")
    subject = find_subject(cloud(scale * woman, scale * studio(np.random.default_rng(0))), 20_000)
    kept = (subject.cloud.points + subject.origin) / scale
    assert np.mean(cKDTree(woman).query(kept)[0] > 0.02) < 0.005
    assert np.mean(cKDTree(kept).query(woman[woman[:, 1] > 0.02])[0] > 0.02) < 0.005
    assert sorted(plane.normal.argmax() for plane in subject.planes) == [1, 1, 2]


@pytest.mark.parametrize("stem", ["woman_a_pose", "man_t_pose"])
@pytest.mark.parametrize("azimuth", [0, 90, 180])
def test_one_side_of_a_body_is_no_wall_and_faces_its_camera(model, stem, azimuth):
    subject = find_subject(cloud(person(model, stem, ((azimuth, 0),), 8000)), 8000)
    camera = np.array([np.sin(np.radians(azimuth)), 0, np.cos(np.radians(azimuth))])
    assert subject.planes == ()
    assert np.mean(subject.cloud.normals[subject.cloud.outward] @ camera > 0) > 0.9


def test_normals_point_out_and_a_surface_inside_is_dropped():
    shell, core = trimesh.creation.icosphere(4, 1.0), trimesh.creation.icosphere(3, 0.6)
    both = trimesh.util.concatenate([shell, core])
    subject = find_subject(Scan(np.asarray(both.vertices), np.asarray(both.faces)[:, ::-1], None), 8000, clear=False)
    outward = np.sum((subject.cloud.points + subject.origin) * subject.cloud.normals, axis=1)
    assert np.mean(outward > 0.95) > 0.97
    assert subject.hidden_share == pytest.approx(0.36 / 1.36, abs=0.04)
    assert subject.cloud.areas.sum() == pytest.approx(4 * np.pi, rel=0.2)


@pytest.mark.parametrize("copies", [1, 2])
def test_the_points_left_out_of_the_sample_steady_it(copies):
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(40_000 // copies, 3))
    sphere = directions / np.linalg.norm(directions, axis=1, keepdims=True) + rng.normal(0, 0.005, directions.shape)
    subject = find_subject(cloud(np.tile(sphere, (copies, 1))), 8000, clear=False)
    heights = np.linalg.norm(subject.steady.points + subject.origin, axis=1) - 1
    assert np.average(heights**2, weights=subject.steady.areas) < 0.005**2 * copies / 3  # 5 at the very best
    assert abs(np.average(heights, weights=subject.steady.areas)) < 0.0003
    assert subject.steady.areas.sum() == pytest.approx(subject.cloud.areas.sum(), rel=0.01)


def test_the_sparse_trunk_of_a_mesh_s_bare_vertices_is_not_taken_for_strays():
    vertices = truth("woman_a_pose")["standing"]
    subject = find_subject(cloud(vertices), 40_000)
    trunk = vertices[(vertices[:, 1] > 0.4) & (vertices[:, 1] < 1.2) & (np.abs(vertices[:, 0]) < 0.2)]
    assert np.mean(cKDTree(subject.cloud.points + subject.origin).query(trunk)[0] < 0.02) > 0.98


def test_a_second_person_is_reported(model):
    assert find_subject(cloud(person(model, "woman_a_pose"), person(model, "man_t_pose") + 1.8), 8000).rival > 0.5


@pytest.mark.parametrize(
    "points", [np.ones((2000, 3)), disc(1, 0, 5000, np.random.default_rng(0)), on_mesh(trimesh.creation.box(), 200)]
)
def test_one_place_a_bare_floor_or_too_few_points_is_no_subject(points):
    with pytest.raises(NoSubjectError):
        find_subject(cloud(points), 8000)
