"""Seeded fuzzing of a reader in a process of its own, under caps on memory and time."""

import importlib
import random
import resource
import signal
import subprocess
import sys
from pathlib import Path

from fleshfit.core.errors import FleshfitError

MEMORY_CAP = 4 << 30
SECONDS_A_FILE = 20


def fuzz(reader, sample, rounds):
    """Fails unless `reader` ("module:function") reads or cleanly refuses every damaged copy. Returns the refusals."""
    result = subprocess.run([sys.executable, __file__, reader, sample, str(rounds)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    return int(result.stdout)


def _damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        # Headers and directories sit at the ends of a file.
        near_end = min(int(rng.expovariate(1 / 300)), len(data))
        at = rng.choice([rng.randint(0, len(data)), near_end, len(data) - near_end])
        patch = rng.choice([b"", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"99999999999", b"-1", b"nan", rng.randbytes(2)])
        data[at : at + rng.choice([len(patch), len(patch), len(patch), 1, len(data)])] = patch
    return data


if __name__ == "__main__":
    module, function = sys.argv[1].split(":")
    read = getattr(importlib.import_module(module), function)
    sample = Path(sys.argv[2])
    read(sample)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    refusals = 0
    for seed in range(int(sys.argv[3])):
        path = sample.with_stem(f"damaged{seed}")
        path.write_bytes(_damaged(sample.read_bytes(), random.Random(seed)))
        signal.alarm(SECONDS_A_FILE)
        try:
            read(path)
        except FleshfitError as error:
            assert "\n" not in str(error) and "MemoryError" not in repr(error.__cause__), seed
            refusals += 1
        path.unlink()
    print(refusals)
