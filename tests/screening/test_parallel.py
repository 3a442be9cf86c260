import signal
import socket
import subprocess
import sys
import time
from threading import Thread

import joblib
import numpy as np
import polars as pl
import pytest

import bayescut as bc
from bayescut.core import parallel

distributed = pytest.importorskip("distributed")
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    # Even with no dashboard a scheduler serves its health, by default on a fixed port.
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    rng = np.random.default_rng(0)
    path = tmp_path_factory.mktemp("wide") / "wide.parquet"
    frame = pl.DataFrame(rng.normal(size=(100, 400)).round(2))
    frame.with_columns(y=pl.Series(rng.random(100) < 0.4)).write_parquet(path)
    return path


@pytest.fixture(scope="module")
def local():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started:
        yield started


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_every_backend_gives_the_same_result(wide, backend):
    with joblib.parallel_config(backend=backend):
        shared = bc.screen(wide, "y", n_jobs=2, block_size=150, n_permutations=30).to_dict()
    assert shared == bc.screen(wide, "y", n_permutations=30).to_dict()


def test_the_command_runs_on_a_cluster(wide, local, cli, monkeypatch):
    monkeypatch.chdir(wide.parent)  # the workers are elsewhere, and must still find the file
    line = ["screen", wide.name, "--y", "y", "--permutations", 30, "--json"]
    before = local.scheduler.n_tasks
    shared = cli(*line, "--scheduler", local.scheduler_address, "--block-size", 50).json()
    assert local.scheduler.n_tasks > before
    assert shared == cli(*line).json()


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_worker_stopped_midway_loses_nothing(wide, local, in_memory):
    given = pl.read_parquet(wide) if in_memory else wide
    expected, stopped = bc.screen(given, "y").to_dict(), []
    with distributed.Client(local) as client, joblib.parallel_config(backend="dask"):
        client.wait_for_workers(2, timeout=30)
        start = local.scheduler.n_tasks

        def stop_a_busy_worker():
            while not stopped:
                for nanny in local.workers.values():
                    state = local.scheduler.workers.get(nanny.worker_address)
                    if local.scheduler.n_tasks > start + 4 and state and state.processing:
                        nanny.process.process._process.kill()
                        stopped.append(local.scheduler.n_tasks)
                        break
                time.sleep(0.001)

        stopper = Thread(target=stop_a_busy_worker, daemon=True)
        stopper.start()
        try:
            found = bc.screen(given, "y", block_size=4).to_dict()
        finally:
            stopped.append(None)
    assert stopped[0] < local.scheduler.n_tasks
    assert found == expected


def test_an_unreachable_scheduler_is_bad_input(wide, cli, monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        outcome = cli("screen", wide, "--y", "y", "--scheduler", address)
    assert outcome.status == 2
    assert "Cannot reach a Dask scheduler" in outcome.err


def test_a_cluster_without_workers_or_without_dask_is_bad_input(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 1)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty:
        with pytest.raises(bc.InputError, match="has no workers"):
            parallel.cluster(empty.scheduler_address).__enter__()
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(bc.InputError, match=r"bayescut\[dask\]"):
            parallel.cluster(empty.scheduler_address).__enter__()


INTERRUPTED = """
import signal, sys
from bayescut.cli.app import main
from bayescut.analyses.screen import passes

signal.signal(signal.SIGINT, signal.default_int_handler)
shuffle = passes.permutation_minima
passes.permutation_minima = lambda *given: print("started", flush=True) or shuffle(*given)
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_the_run_and_leaves_no_file(wide, tmp_path, jobs):
    line = [sys.executable, "-c", INTERRUPTED, "screen", wide, "--y", "y", "--jobs", jobs]
    line += ["--permutations", "20000", "--block-size", "1", "--out", tmp_path / "table.csv"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().startswith(b"started")
        run.send_signal(signal.SIGINT)
        out, err = run.communicate()
    assert (run.returncode, err, list(tmp_path.iterdir())) == (130, b"", [])
    assert out.count(b"started") < 20  # of 400 blocks


@pytest.mark.parametrize("horizon", [None, 1])
def test_a_time_to_an_event_is_screened_on_a_cluster(wide, local, horizon):
    rng = np.random.default_rng(1)
    y = bc.Survival(rng.exponential(size=100), "y", horizon=horizon)
    with distributed.Client(local), joblib.parallel_config(backend="dask"):
        shared = bc.screen(wide, y, block_size=150, n_permutations=10).to_dict()
    assert shared == bc.screen(wide, y, n_permutations=10).to_dict()
