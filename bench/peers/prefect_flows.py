"""The workloads of workloads.py as Prefect flows.

Usage: prefect_flows.py KIND N threads|processes warm|cold REPORT

REPORT gets the flow run's id and the seconds that the work took inside the flow. Every result is saved
to disk, as the other sides do, and the reduce's goes to a file named for the flow run.
"""

import json
import os
import sys
import time
from pathlib import Path

from prefect import flow, task
from prefect.futures import wait
from prefect.runtime import flow_run
from prefect.task_runners import ProcessPoolTaskRunner, ThreadPoolTaskRunner

STAGE_COUNTS = {"fanout": 1, "stages": 7}
THREADS = 16

# A key of its own saves each result, and keeps a stage from taking an earlier one's out of the cache.
saved_task = task(tags=["work"], result_storage_key="{task_run.id}")


@task(persist_result=False)
def warm_up(_: int) -> None:
    # Long enough for each worker of a pool to get one.
    time.sleep(0.5)


@saved_task
def noop() -> None:
    return None


@saved_task
def make_items(n: int) -> list[int]:
    return list(range(n))


@saved_task
def identity(item: int) -> int:
    return item


@task(tags=["work"], result_storage_key="{flow_run.id}", result_serializer="json")
def reduce(items: list[int]) -> int:
    return sum(1 for _ in items)


def chain(n: int, isolation: str) -> None:
    for _ in range(n):
        if isolation == "threads":
            noop()
        else:
            noop.submit().result()


def through_stages(n: int, stage_count: int) -> None:
    items = make_items.submit(n).result()
    for _ in range(stage_count):
        items = identity.map(items)
    reduce.submit(items).result()


def work(kind: str, n: int, isolation: str, warm: bool, report: str) -> None:
    if warm:
        wait(warm_up.map(range(os.cpu_count() or 1)))
    began = time.perf_counter()
    if kind == "chain":
        chain(n, isolation)
    else:
        through_stages(n, STAGE_COUNTS[kind])
    Path(report).write_text(json.dumps({"id": flow_run.id, "seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    kind, n, isolation, start, report = sys.argv[1:]
    runner = ThreadPoolTaskRunner(THREADS) if isolation == "threads" else ProcessPoolTaskRunner()
    flow(work, task_runner=runner)(kind, int(n), isolation, start == "warm", report)
