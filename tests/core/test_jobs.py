import pytest

from dask_cluster import dask_cluster
from fleshfit.core.errors import FleshfitError
from fleshfit.core.jobs import map_jobs, run_jobs
from job_functions import slow_pid, square_or_misbehave


def test_a_crash_or_an_error_fails_only_its_own_job():
    outcomes = list(run_jobs(square_or_misbehave, range(9), workers=2))
    assert sorted(item for item, _ in outcomes) == list(range(9))
    by_item = dict(outcomes)
    assert isinstance(by_item.pop(3), FleshfitError)
    assert str(by_item.pop(5)) == "five"
    assert by_item == {number: number**2 for number in by_item}


def test_map_keeps_the_order_and_raises():
    assert map_jobs(square_or_misbehave, [4, 2, 2, 1]) == [16, 4, 4, 1]
    with pytest.raises(ValueError, match="five"):
        map_jobs(square_or_misbehave, [1, 5])


def test_a_cluster_finishes_every_job_though_a_worker_is_killed(tmp_path):
    with dask_cluster(tmp_path) as (address, workers):
        pids = []
        for _, pid in run_jobs(slow_pid, [0.2] * 16, cluster=address):
            pids.append(pid)
            if len(pids) == 4:
                workers[0].kill()
    assert len(pids) == 16
    assert set(pids) == {worker.pid for worker in workers}
    assert set(pids[-4:]) == {workers[1].pid}
