"""The tape's speed, beside clad-body's on the same machine.

The peer needs another version of Anny, so it gets a folder of its own:

    pip install --no-deps --ignore-requires-python --target clad clad-body==0.6.1 anny==0.3.1
    python benchmarks/tape.py --peer clad
"""

import argparse
import os
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from fleshfit.body.loading import load_model
from fleshfit.measure.tape import Tape


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    work()
    return 1000 * float(np.median(timeit.repeat(work, number=1, repeat=repeats)))


def clad_body_milliseconds(folder: Path, repeats: int) -> tuple[float, int]:
    """Its time for all measurements of a body that is already loaded, and how many they are."""
    sys.path.insert(0, str(folder))
    os.environ["ANNY_CACHE_DIR"] = str(folder / "cache")
    from clad_body.load import load_anny_from_params
    from clad_body.measure import measure

    body = load_anny_from_params({"gender": 0.0, "age": 0.7, "height": 0.5, "weight": 0.5, "muscle": 0.5})
    count = sum(isinstance(value, float) and not name.startswith("_") for name, value in measure(body).items())
    return milliseconds(lambda: measure(body), repeats), count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", type=Path, help="the folder that holds clad-body and its Anny")
    parser.add_argument("--repeats", type=int, default=50)
    options = parser.parse_args()
    threadpool_limits(1)
    model = load_model()
    tape = Tape(model)
    betas = model.shape_prior("male").sample(np.random.default_rng(0), 100)
    bodies = model.shaped(betas).vertices
    tensor = torch.tensor(bodies[0], requires_grad=True)

    ours = milliseconds(lambda: tape.values(bodies[0]), options.repeats)
    print(f"all {len(tape.names)} measurements of a mesh: {ours:.2f} ms (target 5)")
    print(f"  each of 100 meshes at once: {milliseconds(lambda: tape.values(bodies), 5) / 100:.2f} ms")
    for label, work in {
        "with the gradient, in torch": lambda: tape.values(tensor).sum().backward(),
        "from betas": lambda: tape.of_shape(betas[0]),
        f"from betas, with the Jacobian in {model.component_count} components": lambda: tape.linearised(betas[0]),
    }.items():
        print(f"  {label}: {milliseconds(work, options.repeats):.2f} ms")
    if options.peer:
        peer, count = clad_body_milliseconds(options.peer, 5)
        print(f"clad-body, {count} measurements: {peer:.0f} ms, {peer / ours:.0f} times ours (target 100)")


if __name__ == "__main__":
    main()
