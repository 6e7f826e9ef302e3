import numpy as np
import pytest

from fleshfit.body.stored import Body, save_body
from fuzzing import fuzz
from smpl_layouts import model_arrays, write_chumpy_pickle


@pytest.mark.parametrize("suffix", [".pkl", ".npz"])
def test_damaged_model_files_are_read_or_refused(tmp_path, suffix):
    arrays = model_arrays("smpl", 10)
    few = [arrays["v_template"][:, 1].argmin(), arrays["v_template"][:, 1].argmax(), 0]
    arrays |= {key: arrays[key][few] for key in ("v_template", "shapedirs", "weights")}
    arrays |= {"f": np.array([[0, 1, 2]]), "J_regressor": np.eye(24, 3), "posedirs": np.zeros((3, 3, 207), "f2")}
    path = tmp_path / f"model{suffix}"
    write_chumpy_pickle(path, arrays) if suffix == ".pkl" else np.savez(path, **arrays)
    assert fuzz("fleshfit.body.loading:load_model", path, 600) > 100


def test_damaged_body_files_are_read_or_refused(tmp_path, model):
    save_body(tmp_path / "body.npz", Body(model, np.ones(10), np.zeros((24, 3)), sex="male"))
    assert fuzz("fleshfit.body.stored:load_body", tmp_path / "body.npz", 600) > 100
