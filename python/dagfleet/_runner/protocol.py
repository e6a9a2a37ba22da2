"""The shapes of `src/runtime/protocol.ts`. Only the type checker imports this."""

from __future__ import annotations

from typing import TypedDict

Message = dict[str, object]


class Address(TypedDict):
    jobs: str
    tickets: str
    answers: str
    output: str
    nonce: str
    isWarm: bool


class CallableName(TypedDict, total=False):
    file: str
    name: str
    path: str


class RunFacts(TypedDict, total=False):
    runId: str
    runType: str
    dagId: str
    taskId: str
    logicalDate: int
    dataIntervalStart: int
    dataIntervalEnd: int
    runAfter: int
    startedAt: int
    params: object
    conf: object
    rowName: str
    airflow2Names: bool
    env: dict[str, str]
    label: str
    inlets: list[str]
    outlets: list[str]
    previousDate: int
    nextDate: int


class TaskInfo(TypedDict, total=False):
    callable: CallableName
    use: str
    outputBytes: int
    strict: bool
    run: RunFacts


class InstanceFacts(TypedDict, total=False):
    mapIndex: int
    tryNumber: int
    maxTries: int
    key: str
    rows: dict[str, object]
    reschedules: int
    callback: dict[str, str | None]
    reportStart: bool


class Job(TypedDict, total=False):
    args: object
    kwargs: object
    templatesDict: object
    instance: InstanceFacts
    scout: bool
