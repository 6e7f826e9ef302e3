import subprocess
import sys

import igl
import numpy as np
import pytest

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.body.symmetry import mirror_map
from fleshfit.body.transfer import correspondence
from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.layer.quality import faults
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices, skin_basis
from fleshfit.tissue.default import tissue_for
from fleshfit.tissue.flesh import make_flesh, skin_fields
from fleshfit.tissue.parameters import HIGH, LOW, Tissue, uniform_tissue
from fleshfit.tissue.study import colormap_error, colormaps
from fleshfit.tissue.traits import likely_shape


@pytest.fixture(scope="module")
def flesh(model):
    return make_flesh(Body(model, np.zeros(1)), uniform_tissue())


def random_tissue(seed):
    return Tissue(np.where(np.random.default_rng(seed).random((42, 5)) < 0.5, LOW, HIGH))


def test_there_are_42_points_on_the_left_half_of_the_soft_skin(model, flesh):
    left, right = control_vertices(model)
    assert len(set(left)) == len(POINT_NAMES) == 42
    assert model.template[left, 0].min() > -1e-6
    assert model.template[right] == pytest.approx(model.template[left] * [-1, 1, 1], abs=1e-6)
    assert np.isin(left, flesh.layer.moving_vertices).all()


def test_fields_pass_through_the_points_and_are_mirrored(model):
    tissue = random_tissue(0)
    fields = skin_fields(model, tissue)
    for side in control_vertices(model):
        assert fields[side] == pytest.approx(tissue.values)
    assert fields[mirror_map(model.template)] == pytest.approx(fields, rel=1e-3)


def test_basis_is_biharmonic_between_the_points(model):
    laplacian = igl.cotmatrix(model.template, model.faces)
    areas = igl.massmatrix(model.template, model.faces).diagonal()
    sources = np.abs(laplacian @ (laplacian @ skin_basis(model) / areas[:, None]))
    assert np.delete(sources, control_vertices(model).ravel(), axis=0).max() < 1e-6 * sources.max()


def test_uniform_tissue_gives_uniform_material(flesh):
    assert flesh.material.young_normal == pytest.approx(3500, rel=1e-5)
    assert flesh.material.poisson == pytest.approx(0.45, rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_corners_of_the_limits_give_a_valid_layer_and_clamped_material(flesh, seed):
    wild = flesh.with_tissue(random_tissue(seed))
    assert faults(wild.layer) == []
    material = wild.material
    values = np.column_stack([material.young_normal, material.young_tangent, material.poisson, material.saturation])
    assert values == pytest.approx(np.clip(values, LOW[:4], HIGH[:4]))
    assert np.abs(np.log2(material.young_tangent / material.young_normal)).max() == pytest.approx(1)


def test_an_edit_acts_round_its_point_on_both_sides(model, flesh):
    stiffer = flesh.with_tissue(flesh.tissue.edited("buttock", young_normal=7000))
    assert stiffer.layer is flesh.layer
    centres = flesh.layer.nodes[flesh.layer.tets].mean(axis=1)
    places = model.template[control_vertices(model)[:, POINT_NAMES.index("buttock")]]
    distances = np.linalg.norm(centres - places[:, None], axis=2)
    assert all(stiffer.material.young_normal[near].min() > 5500 for near in distances < 0.02)
    assert stiffer.material.young_normal[distances.min(axis=0) > 0.35] == pytest.approx(3500, rel=0.03)


def test_a_thickness_edit_equals_a_fresh_build(model, flesh):
    tissue = flesh.tissue.edited("belly", thickness=0.07)
    edited, fresh = flesh.with_tissue(tissue).layer, make_flesh(Body(model, np.zeros(1)), tissue).layer
    assert np.array_equal(edited.nodes, fresh.nodes) and np.array_equal(edited.tets, flesh.layer.tets)
    assert edited.thickness.max() == pytest.approx(0.07, rel=0.05)


def test_bad_edits_are_named(flesh):
    with pytest.raises(FleshfitError, match="thickness_mm at belly is 60000, outside 5 to 100"):
        flesh.tissue.edited("belly", thickness=60)
    with pytest.raises(FleshfitError, match="unknown control point 'tummy'"):
        flesh.tissue.edited("tummy", thickness=0.06)


def test_small_changes_of_shape_and_thickness_change_the_colormap_little(model):
    betas = likely_shape("female", 1.65, 30)
    tissue = tissue_for(Body(model, betas))
    maps = colormaps(betas, {share: tissue.edited(thickness=share * tissue["thickness"]) for share in (1, 1.005, 1.2)})
    assert colormap_error(maps[1.005], maps[1]) < 2 < 15 < colormap_error(maps[1.2], maps[1])
    assert colormap_error(colormaps(1.005 * betas, {1: tissue})[1], maps[1]) < 2


@pytest.mark.parametrize("kind", ["smpl", "smplx"])
def test_references_and_points_carry_over_to_users_models(model, smpl_files, kind):
    own = load_model(smpl_files[kind])
    for build in (("female", 1.6, 33), ("male", 1.8, 21)):
        betas = likely_shape(*build)
        flesh = make_flesh(Body(own, correspondence(own).model_betas(betas)))
        assert flesh.tissue["thickness"] == pytest.approx(tissue_for(Body(model, betas))["thickness"], rel=0.15)
    at_points = skin_fields(own, flesh.tissue)[control_vertices(own)[1]]
    assert at_points == pytest.approx(flesh.tissue.values, rel=0.25)


def test_default_tissue_imports_nothing_heavy_the_second_time(model):
    tissue_for(Body(model, np.zeros(1)))
    script = """
import sys
from fleshfit.body.loading import load_model
from fleshfit.tissue.flesh import Body, make_flesh
make_flesh(Body(load_model(), [1.0]))
print({"sklearn", "torch", "pandas", "tetgen", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
