"""Registers the executors. Each is imported only when it is used."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from grader.model.hooks import hookimpl

if TYPE_CHECKING:
    from concurrent.futures import Executor


@hookimpl(trylast=True)
def maze_grader_executor(
    cluster: str | None, jobs: int
) -> AbstractContextManager[tuple[Executor, int]]:
    from grader.running.cluster import dask_cluster
    from grader.running.pool import local_pool

    return dask_cluster(cluster) if cluster else local_pool(jobs)
