"""Building the open body model from Anny."""

from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.linalg import block_diag, eigh

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.skeleton import SMPL_PARENTS
from fleshfit.body.symmetry import mirror_map, mirrored
from fleshfit.core.surface import vertex_areas
from fleshfit.synthesis.adults import random_adults
from fleshfit.synthesis.anny_rig import AnnyRig
from fleshfit.synthesis.detail import detail_fields
from fleshfit.synthesis.rigging import regress_joints, regress_pose_dirs, symmetric_by_joint

COMPONENTS = 200
_ANNY_COMPONENTS = 160
_DETAIL_COMPONENTS = 200


def anny_model(rig: AnnyRig, bodies: int = 1500, seed: int = 0) -> BodyModel:
    """Random Anny adults in SMPL's form, with a prior for each sex."""
    rng = np.random.default_rng(seed)
    adults = list(islice(random_adults(rig, rng), bodies))
    areas = vertex_areas(adults[0].vertices, rig.faces)
    # Centring each body on its skin keeps translation out of the shape components.
    centres = np.array([areas @ adult.vertices / areas.sum() for adult in adults])[:, None] * [0, 1, 1]
    vertices = np.array([adult.vertices - centre for adult, centre in zip(adults, centres, strict=True)], np.float32)
    joints = np.array([adult.joints for adult in adults]) - centres
    vertices = (vertices + mirrored(vertices, mirror_map(vertices.mean(0)))) / 2
    template = vertices.mean(0, dtype=float)
    scale = np.float32(np.sqrt(bodies - 1))
    fields, mixing = principal_fields((vertices - template.astype(np.float32)) / scale, template, rig.faces)
    betas, sexes = mixing[:, :_ANNY_COMPONENTS] * scale, np.array([adult.sex for adult in adults])
    model = BodyModel(
        name="open",
        template=template,
        faces=rig.faces,
        shape_dirs=_as_dirs(fields[:_ANNY_COMPONENTS]),
        pose_dirs=np.zeros(0),
        joint_regressor=regress_joints(vertices, joints, rig.faces),
        skin_weights=symmetric_by_joint(rig.joint_weights, template),
        parents=SMPL_PARENTS,
        sex_priors={sex: ShapePrior(betas[sexes == sex].mean(0), np.cov(betas[sexes == sex].T)) for sex in SEXES},
    )
    most_ordinary = adults[np.linalg.norm(betas[:, :10], axis=1).argmin()]
    return replace(model, pose_dirs=regress_pose_dirs(model, most_ordinary, rng))


def with_detail(model: BodyModel) -> BodyModel:
    """The model with smooth generic swellings appended as further, independent components."""
    fields = np.concatenate(
        [principal_fields(part, model.template, model.faces)[0][:_DETAIL_COMPONENTS] for part in detail_fields(model)]
    )
    priors = {
        sex: ShapePrior(np.pad(prior.mean, (0, len(fields))), block_diag(prior.covariance, np.eye(len(fields))))
        for sex, prior in model.sex_priors.items()
    }
    return replace(model, shape_dirs=np.concatenate([model.shape_dirs, _as_dirs(fields)], axis=2), sex_priors=priors)


def standardised(model: BodyModel, components: int = COMPONENTS) -> BodyModel:
    """The same shapes in orthogonal components with zero mean and unit variance over equally many women and men."""
    means = np.array([prior.mean for prior in model.sex_priors.values()])
    mean = means.mean(0)
    covariance = np.mean([prior.covariance for prior in model.sex_priors.values()], 0) + np.cov(means.T, bias=True)
    root = np.linalg.cholesky(covariance)
    template = model.shaped(mean).vertices
    fields, mixing = principal_fields((model.shape_dirs @ root).transpose(2, 0, 1), template, model.faces)
    to_new = np.linalg.solve(root.T, mixing[:, :components]).T
    priors = {
        sex: ShapePrior(to_new @ (prior.mean - mean), to_new @ prior.covariance @ to_new.T)
        for sex, prior in model.sex_priors.items()
    }
    return replace(model, template=template, shape_dirs=_as_dirs(fields[:components]), sex_priors=priors)


def principal_fields(fields: np.ndarray, template: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Area-weighted PCA of fields (n, vertices, 3): the leading orthogonal fields, and their mixing (n, k)."""
    weighted = (fields * np.sqrt(vertex_areas(template, faces))[:, None].astype(fields.dtype)).reshape(len(fields), -1)
    count = min(len(fields), max(COMPONENTS, _DETAIL_COMPONENTS))
    mixing = eigh((weighted @ weighted.T).astype(float), subset_by_index=(len(fields) - count, len(fields) - 1))[1]
    principal = np.tensordot(mixing[:, ::-1].T.astype(fields.dtype), fields, 1)
    # The sign is arbitrary: let each component swell the body, so that builds agree.
    signs = np.where(np.einsum("kvi,vi->k", principal, template) < 0, -1, 1).astype(fields.dtype)
    return principal * signs[:, None, None], mixing[:, ::-1] * signs


def _as_dirs(fields: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(fields.transpose(1, 2, 0), float)
