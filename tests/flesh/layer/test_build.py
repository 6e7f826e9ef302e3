from dataclasses import replace

import igl
import numpy as np
import pytest
import skfem
from skfem.models.poisson import laplace

from fleshfit.body.loading import load_model
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.body.symmetry import FLIP_X, mirror_map
from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.layer.build import LayerSettings, Scaffold, build_layer
from fleshfit.flesh.layer.quality import element_quality, faults
from fleshfit.tissue.traits import likely_shape


@pytest.fixture(scope="module")
def scaffold(model):
    return Scaffold(model.shaped())


@pytest.fixture(scope="module")
def layer(scaffold):
    return scaffold.layer(0.02)


def test_layer_is_valid_large_enough_and_without_slivers(layer):
    assert faults(layer) == []
    assert len(layer.tets) >= 20_000
    assert element_quality(layer)["flat_elements"] < 30


def test_faults_are_found(layer):
    assert faults(replace(layer, tets=layer.tets[:, [1, 0, 2, 3]])) == ["an element has no positive volume"]
    assert faults(replace(layer, tets=np.vstack([layer.tets] * 2))) == ["a triangle has more than two elements"]


def test_skin_nodes_are_the_skins_own_vertices(scaffold, layer):
    vertices, own = layer.body.vertices, scaffold.patch.vertices[~scaffold.patch.rigid]
    assert np.array_equal(layer.nodes[layer.skin_nodes[own]], vertices[own])
    between = np.setdiff1d(layer.moving_vertices, own)
    assert 0 < len(between) < 0.1 * len(own)
    carried = layer.on_skin(layer.nodes[: layer.free_count])
    assert np.linalg.norm(carried - vertices, axis=1)[between].max() < 0.012


def test_every_vertex_can_be_a_node(model):
    layer = build_layer(model.shaped(), 0.03, LayerSettings(min_edge_share=0))
    moving = layer.moving_vertices
    assert np.array_equal(layer.nodes[layer.skin_nodes[moving]], model.template[moving])


def test_head_hands_and_feet_are_rigid_and_the_rest_moves(model, layer):
    moves = layer.on_skin(np.ones(layer.free_count))
    owner = model.body_weights.argmax(axis=1)
    sure = model.body_weights.max(axis=1) > 0.6
    for joint, expected in {"head": 0, "left_wrist": 0, "right_ankle": 0, "left_hip": 1, "spine2": 1}.items():
        assert moves[sure & (owner == JOINT_INDEX[joint])] == pytest.approx(expected)


def test_inner_surface_lies_at_the_thickness_inside_the_body(model, scaffold, layer):
    grid = scaffold.grid
    bottoms = (grid.depth == 1) & (scaffold.columns.caps[grid.column] > 0.03)
    sign = igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER
    depths = -igl.signed_distance(layer.nodes[bottoms], model.template, model.faces, sign)[0]
    assert depths.min() > 0.004 and depths.max() < 0.03
    assert np.median(depths) == pytest.approx(0.02, rel=0.04)


def test_cap_follows_the_limb_and_is_reported(model, scaffold, layer):
    thick = scaffold.layer(0.1)
    x, y, _ = model.template.T
    elbow, wrist = (model.shaped().joints[JOINT_INDEX[name], 0] for name in ("left_elbow", "left_wrist"))
    forearm = np.abs(x - (elbow + wrist) / 2) < 0.02
    assert 0.4 < thick.thickness[forearm].mean() / (np.ptp(y[forearm]) / 2) < 0.85
    assert thick.report()["capped_skin_percent"] > 60 and thick.report()["largest_cap_cut_mm"] > 70
    assert scaffold.layer(0.005).report()["capped_skin_percent"] == 0


def test_extension_solves_laplaces_equation_as_scikit_fem_does(model, scaffold):
    layer = scaffold.layer(0.03)
    field = np.sin(20 * model.template[:, 1]) + model.template[:, 0]
    known = layer.skin_nodes[scaffold.patch.vertices]
    known, vertices = known[known >= 0], scaffold.patch.vertices[known >= 0]
    expected = np.zeros(len(layer.nodes))
    expected[known] = field[vertices]
    stiffness = laplace.assemble(skfem.Basis(skfem.MeshTet(layer.nodes.T, layer.tets.T), skfem.ElementTetP1()))
    expected = skfem.solve(*skfem.condense(stiffness, x=expected, D=known))
    assert layer.extend(field) == pytest.approx(expected, abs=1e-9)


def test_weights_and_blend_shapes_pose_the_skin_nodes_as_the_model_does(model, scaffold, layer):
    posed = layer.body.posed(np.random.default_rng(0).normal(0, 0.3, (22, 3)))
    nodes = posed.skeleton.skin(layer.nodes + layer.pose_dirs @ posed.skeleton.pose_features, layer.skin_weights)
    own = scaffold.patch.vertices[~scaffold.patch.rigid]
    assert nodes[layer.skin_nodes[own]] == pytest.approx(posed.vertices[own], abs=1e-9)
    assert np.array_equal(layer.shape_dirs[layer.skin_nodes[own]], model.shape_dirs[own])
    assert layer.skin_weights.min() >= 0


def test_a_symmetric_body_has_a_symmetric_layer(layer):
    assert np.abs(layer.nodes[mirror_map(layer.nodes)] * FLIP_X - layer.nodes).max() < 1e-4
    centres = layer.nodes[layer.tets].mean(axis=1)
    assert np.mean(np.abs(centres[mirror_map(centres)] * FLIP_X - centres).max(axis=1) < 1e-4) > 0.99


@pytest.mark.parametrize("build", [("female", 1.40, 45), ("male", 2.05, 15), ("male", 1.60, 45), ("female", 1.8, 15)])
def test_extreme_bodies_with_rough_skin_are_valid_at_any_thickness(model, build):
    rng = np.random.default_rng(0)
    betas = likely_shape(*build) + rng.normal(0, 0.7, model.component_count) * (np.arange(model.component_count) > 4)
    scaffold = Scaffold(model.shaped(betas, rng.normal(0, 0.001, model.template.shape)))
    for thickness in (0.005, 0.1, rng.uniform(0.005, 0.1, model.vertex_count)):
        assert faults(scaffold.layer(thickness)) == []


def test_nodes_move_continuously_with_shape_and_linearly_with_thickness(model, scaffold, layer):
    nudged = build_layer(model.shaped([0.002, -0.002, 0.002]), 0.02)
    assert np.array_equal(nudged.tets, layer.tets)
    assert np.abs(nudged.nodes - layer.nodes).max() < 3 * np.abs(nudged.body.vertices - model.template).max()
    thin, middle, thick = (scaffold.layer(thickness).nodes for thickness in (0.002, 0.003, 0.004))
    assert middle == pytest.approx((thin + thick) / 2)


def test_refinement_fills_the_same_space(model, layer):
    fine = build_layer(model.shaped(), 0.02, LayerSettings(refinement=1))
    assert faults(fine) == []
    assert len(fine.tets) / len(layer.tets) == pytest.approx(8, rel=0.03)
    assert fine.volumes.sum() == pytest.approx(layer.volumes.sum(), rel=0.01)


def test_tetgen_fills_the_same_space_and_keeps_the_skin(model, layer):
    filled = build_layer(model.shaped(), 0.02, LayerSettings("tetgen"))
    assert faults(filled) == []
    assert filled.volumes.sum() == pytest.approx(layer.volumes.sum(), rel=0.005)
    moving = layer.moving_vertices
    assert np.array_equal(filled.nodes[filled.skin_nodes[moving]], layer.nodes[layer.skin_nodes[moving]])


def test_crossing_thighs_stop_only_tetgen(model):
    x, y, _ = model.template.T
    offsets = np.outer(-0.06 * np.sign(x) * np.exp(-(((y + 0.33) / 0.12) ** 2)), [1, 0, 0])
    body = model.shaped(offsets=offsets)
    assert faults(build_layer(body, 0.02)) == []
    with pytest.raises(FleshfitError, match="surfaces cross"):
        build_layer(body, 0.02, LayerSettings("tetgen"))


@pytest.mark.parametrize("kind", ["smpl", "smplh", "smplx"])
def test_users_models(smpl_files, kind):
    layer = build_layer(load_model(smpl_files[kind]).shaped([1.0, -1.0]), 0.04)
    assert faults(layer) == []
    assert len(layer.tets) > 10_000


@pytest.mark.parametrize("thickness", [0, -0.01, 30, np.nan, np.full(5, 0.02)])
def test_bad_thickness_is_refused(scaffold, thickness):
    with pytest.raises(FleshfitError, match="thickness"):
        scaffold.layer(thickness)


@pytest.mark.parametrize("setting", [{"mesher": "gmsh"}, {"refinement": 3}, {"segments": 1.5}, {"radius_share": 1}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(FleshfitError, match=next(iter(setting))):
        LayerSettings(**setting)


def test_a_crumpled_body_is_refused(model):
    with pytest.raises(FleshfitError, match="crumpled"):
        Scaffold(model.shaped(offsets=np.random.default_rng(0).normal(0, 0.03, model.template.shape)))
