"""Jobs in several processes, in order.

Each process has a pipe of its own, which its death closes. The standard pool shares one, and
waits for ever if a worker dies while it sends a result.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from ..errors import InputError, PipelineError
from ..files.streams import source_name
from .reading import Job
from .results import Result
from .worker import Settings, Worker


def run_in_processes(
    settings: Settings, jobs: Iterable[Job], count: int
) -> Generator[Result, None, None]:
    context = multiprocessing.get_context("spawn")
    processes: list[BaseProcess] = []
    busy: deque[tuple[Connection, Job]] = deque()
    try:
        for job in jobs:
            done = []
            if len(processes) < count:
                connection, theirs = context.Pipe()
                processes.append(context.Process(target=_serve, args=(theirs, settings)))
                processes[-1].start()
                theirs.close()
            else:
                connection, earlier = busy.popleft()
                done.append(_receive(connection, earlier))
            with suppress(ConnectionError):  # receiving will tell
                connection.send(job)
            busy.append((connection, job))
            yield from done
        for connection, job in busy:
            yield _receive(connection, job)
    finally:
        for process in processes:
            process.kill()
            process.join()


def _receive(connection: Connection, job: Job) -> Result:
    try:
        result = connection.recv()
    except (EOFError, OSError):
        cause = "the worker that was parsing from here on died"
        raise InputError.at(source_name(job.path), job.items[0].line, cause) from None
    if isinstance(result, Exception):
        raise result
    return result


def _serve(connection: Connection, settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    worker = Worker(settings)
    with suppress(EOFError, ConnectionError):
        while True:
            job = connection.recv()
            try:
                connection.send(worker(job))
            except (InputError, PipelineError) as error:
                connection.send(error)
