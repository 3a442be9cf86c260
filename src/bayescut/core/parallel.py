"""Running blocks of work through joblib: here, on all cores or on a Dask cluster."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, Literal, TypeVar
from warnings import catch_warnings, filterwarnings

from bayescut.core.errors import Argument, InputError, whole_number
from bayescut.core.limits import MAX_JOBS
from bayescut.core.progress import track
from bayescut.core.state import settings_lock

Block = TypeVar("Block")
Answer = TypeVar("Answer")

_CONNECT_SECONDS = 5


def map_blocks(
    function: Callable[[Block], Answer],
    blocks: Sequence[Block],
    *,
    n_jobs: int | None,
    description: str,
    prefer: Literal["processes", "threads"] = "processes",
) -> Iterator[Answer]:
    """Yield `function(block)` for each block, in order, with a progress bar if that is slow.

    `n_jobs` is joblib's: None is one job, unless `joblib.parallel_config` or `cluster` says
    otherwise, and -1 is every core. `prefer` is a hint, which any chosen backend overrides.

    >>> list(map_blocks(abs, [-1, 2], n_jobs=None, description="Sizes"))
    [1, 2]
    """
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -MAX_JOBS, MAX_JOBS) == 0:
        raise InputError(Argument("n_jobs"), " cannot be 0. Give a number, or -1 for every core.")
    # Nobody can have chosen a backend without importing joblib, which is slow to import.
    if n_jobs in (None, 1) and "joblib" not in sys.modules:
        return track(map(function, blocks), len(blocks), description)
    return track(_through_joblib(function, blocks, n_jobs, prefer), len(blocks), description)


def _through_joblib(
    function: Callable[[Block], Answer], blocks: Sequence[Block], n_jobs: int | None, prefer: str
) -> Iterator[Answer]:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    backend = get_active_backend(prefer=prefer)[0]
    streams = backend.supports_return_generator
    parallel = Parallel(n_jobs, prefer=prefer, return_as="generator" if streams else "list")
    # Dask scatters large arguments to one worker, and loses them with it. Bound to its function,
    # a block stays with the scheduler, which can hand it to another worker.
    with _naming_a_lost_scheduler(getattr(backend, "client", None)):
        answers = parallel(delayed(partial(function, block))() for block in blocks)
        try:
            for answer in answers:  # noqa: UP028 - `yield from` would close it before the filter
                yield answer
        finally:
            if streams:  # after Ctrl-C or an error, cancel the rest without joblib's complaint
                with settings_lock, catch_warnings(), closing(answers):
                    filterwarnings("ignore", category=UserWarning, module="joblib")


@contextmanager
def _naming_a_lost_scheduler(client: Any) -> Iterator[None]:
    """Dask raises errors of many types for this, so its client is asked what happened."""
    try:
        yield
    except Exception as error:
        if client is None:
            raise
        from distributed.comm import CommClosedError

        if client.status == "running" and not isinstance(error, CommClosedError):
            raise
        raise InputError(
            "The connection to the Dask scheduler was lost before the work was done. Start the "
            "scheduler again, or run without it."
        ) from error


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Run every `map_blocks` inside on the Dask cluster at this address; with None, do nothing."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise InputError('A scheduler needs Dask: pip install "bayescut[dask]".') from error
    from joblib import parallel_config

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler!r}: {error}. Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    # Dask logs a traceback for each failed attempt to reconnect, which our error sums up.
    with silence_logging_cmgr(logging.CRITICAL + 1), client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The Dask scheduler at {scheduler!r} has no workers. "
                f"Start one with `dask worker {scheduler}`."
            ) from error
        with parallel_config(backend="dask", client=client):
            yield
