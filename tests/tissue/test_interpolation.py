import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from fleshfit.body.stored import Body
from fleshfit.core.surface import vertex_areas
from fleshfit.tissue.default import TissueSettings, suggest_tissue, tissue_for
from fleshfit.tissue.distance import mahalanobis_distances, skin_coordinates
from fleshfit.tissue.interpolation import METHODS, Interpolator, inverse_distance_weights
from fleshfit.tissue.laws import LAWS, references_by
from fleshfit.tissue.parameters import THICKNESS, uniform_tissue
from fleshfit.tissue.published import published_tissue
from fleshfit.tissue.references import Reference, shipped_references
from fleshfit.tissue.regression import fitted_process
from fleshfit.tissue.sampling import MIN_DISTANCE, farthest_shapes, random_people
from fleshfit.tissue.shipped import build_references
from fleshfit.tissue.study import StudySettings, held_out_study, parameter_error, summary
from fleshfit.tissue.traits import body_mass_index, femaleness, likely_shape


@pytest.fixture(scope="module")
def people():
    return random_people(np.random.default_rng(3), 60)


@pytest.fixture(scope="module")
def interpolator(people):
    return Interpolator(references_by(LAWS["nonlinear"], people[:12]))


def test_distance_is_the_area_weighted_norm_of_the_vertex_difference(model, people):
    skins = model.shaped(people[:5]).vertices
    squares = ((skins - skins[0]) ** 2).sum(axis=2)
    expected = np.sqrt(np.average(squares, axis=1, weights=vertex_areas(model.template, model.faces)))
    assert mahalanobis_distances(people[0], people[:5]) == pytest.approx(expected, rel=1e-9)


def test_weights_worked_by_hand():
    assert inverse_distance_weights(np.array([1.0, 2, 4])) == pytest.approx(np.array([4, 2, 1]) / 7)
    assert inverse_distance_weights(np.array([0.0, 2, 0])) == pytest.approx([0.5, 0, 0.5])


def test_the_two_distances_weigh_components_differently(model):
    steps = np.eye(model.component_count)[[0, 50]]
    both = Interpolator(
        [Reference("", step, uniform_tissue(thickness=h)) for step, h in zip(steps, (0.02, 0.04), strict=True)]
    )
    assert both.tissue(0 * steps[0], "euclidean")["thickness"] == pytest.approx(0.03)
    assert both.tissue(0 * steps[0], "mahalanobis")["thickness"].min() > 0.039


@pytest.mark.parametrize("method", [method for method in METHODS if method != "mean"])
def test_exact_at_a_reference_and_continuous_beside_it(interpolator, method):
    for reference in interpolator.references[:4]:
        assert interpolator.tissue(reference.betas, method).values == pytest.approx(reference.tissue.values, rel=1e-4)
        assert parameter_error(interpolator.tissue(reference.betas + 1e-4, method), reference.tissue) < 0.1


def test_regression_predicts_as_scikit_learn_does(interpolator, people):
    regression = interpolator.regression
    process = fitted_process(regression.inputs, regression.targets)
    logs = np.log(interpolator.values)
    for betas in people[20:23]:
        means, deviations = process.predict(regression.coordinates(betas), return_std=True)
        values, log_deviations = regression.predict(betas)
        varies = log_deviations > 1e-9
        spread = logs.std(axis=0)[varies]
        assert (np.log(values) - logs.mean(axis=0))[varies] / spread == pytest.approx(means[0], abs=1e-3)
        assert log_deviations[varies] / spread == pytest.approx(deviations[0], rel=1e-3)


def test_only_the_regression_reaches_outside_and_it_is_less_sure_there():
    shapes = np.array(
        [likely_shape(sex, tall, index) for sex in ("female", "male") for tall in (1.6, 1.8) for index in (20, 24, 28)]
    )
    interpolator, heavy = Interpolator(references_by(LAWS["linear"], shapes)), likely_shape("female", 1.7, 38)
    thickest = interpolator.values[..., THICKNESS].max(axis=0)
    assert (interpolator.tissue(heavy, "mahalanobis")["thickness"] < thickest).all()
    assert (interpolator.tissue(heavy, "regression")["thickness"] > thickest).all()
    outside, inside = (interpolator.regression.predict(betas)[1].mean() for betas in (heavy, shapes.mean(axis=0)))
    assert outside > inside


@pytest.mark.parametrize("method", METHODS)
def test_one_reference_and_twins_that_disagree(people, method):
    thin, thick = (Reference("", people[0], uniform_tissue(thickness=h)) for h in (0.02, 0.04))
    assert Interpolator([thin]).tissue(people[1], method).values == pytest.approx(thin.tissue.values)
    for betas in people[:2]:
        assert Interpolator([thin, thick]).tissue(betas, method)["thickness"] == pytest.approx(0.03, abs=0.0101)


def test_sampler_takes_the_farthest_each_time_and_stops_when_none_is_new(people):
    kept, candidates = people[:2], people[2:]
    chosen = farthest_shapes(candidates, 1000, kept)
    assert 5 < len(chosen) < len(candidates)
    places, pool = skin_coordinates(np.vstack([kept, chosen])), skin_coordinates(candidates)
    assert pdist(places).min() >= MIN_DISTANCE > cdist(pool, places).min(axis=1).max()
    for count in range(2, len(places)):
        assert cdist(places[[count]], places[:count]).min() == pytest.approx(
            cdist(pool, places[:count]).min(axis=1).max()
        )


def test_shipped_file_is_what_its_builder_gives_and_spans_sex_and_weight():
    shipped, rebuilt = shipped_references(), build_references()
    assert [entry.name for entry in shipped] == [entry.name for entry in rebuilt]
    for old, new in zip(shipped, rebuilt, strict=True):
        assert old.betas == pytest.approx(new.betas, abs=0.02) and parameter_error(old.tissue, new.tissue) < 0.1
        assert old.source.startswith("synthetic")
    for sex in ("female", "male"):
        indices = [body_mass_index(entry.betas) for entry in shipped if entry.name.startswith(sex)]
        assert min(indices) < 18 and max(indices) > 40


def test_default_tissue_suits_people_that_it_has_not_seen(model, people):
    for index, betas in enumerate(people[:6]):
        is_woman = index % 2 == 0
        assert abs(femaleness(betas) - is_woman) < 0.5
        suggestion = suggest_tissue(Body(model, betas))
        assert parameter_error(suggestion.tissue, published_tissue(body_mass_index(betas), is_woman)) < 5
        assert not suggestion.far and "tissue_warning" not in suggestion.report()


def test_a_body_far_from_all_references_is_told_so(model):
    giant = Body(model, 1.8 * likely_shape("male", 1.95, 40))
    report = suggest_tissue(giant).report()
    assert report["far_from_references"] and "far from all reference subjects" in report["tissue_warning"]


def test_the_papers_weighting_is_selectable(model, people):
    expected = Interpolator(shipped_references()).tissue(people[0], "mahalanobis")
    assert np.array_equal(tissue_for(Body(model, people[0]), TissueSettings("mahalanobis")).values, expected.values)


def test_the_study_finds_the_regression_ahead_of_the_papers_weighting():
    settings = StudySettings(8, (16,), 1, (16,), ("greedy",), ("regression",))
    study = held_out_study(settings)
    errors = summary(study, "parameter_error")
    assert (errors["regression"] < errors["mahalanobis"]).all()
    assert study["colormap_error"].count() == 2 and 0 < study["colormap_error"].min() < 30
