"""Grades on an existing Dask cluster. Submissions travel in the tasks, so no disk is shared."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module

from grader.model.errors import UsageError
from grader.model.plugins import code_hash

_PATIENCE = 15  # seconds


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor for the cluster, with the number of its threads."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise UsageError(
            '--cluster needs Dask. In the repository, run: pip install ".[cluster]"'
        ) from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{address}: no Dask scheduler answers ({error}). Check the address."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
            client.run(code_hash)
        except Exception as error:
            raise UsageError(
                f"{address}: the cluster is not ready ({error}). It needs at least one worker, "
                "and maze-grader installed on the scheduler and on each worker."
            ) from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())
