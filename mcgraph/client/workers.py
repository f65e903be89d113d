"""Working on many items at once, where each spends its time waiting for a server."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from typing import TypeVar

from mcgraph.client.errors import ModelUnavailableError
from mcgraph.errors import ModelError

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker = threading.local()


def stop_if_abandoned() -> None:
    """End a worker's item between two calls, once nobody waits for it."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise ModelUnavailableError("the work was stopped")


def as_completed(
    work: Callable[[Item], Result], items: Sequence[Item], concurrency: int
) -> Generator[tuple[Item, Result | ModelError], None, None]:
    """Yield each item with its result, or with the `ModelError` that it met, in the order they finish.

    Any other error, and `ModelUnavailableError`, starts no more work and is raised once the calls under way
    have ended. The threads are daemons, unlike an executor's, so Ctrl-C doesn't wait for a slow server.
    """
    waiting = deque(items)
    finished: SimpleQueue[tuple[Item, Result | ModelError] | None] = SimpleQueue()
    abandoned = threading.Event()
    fatal: list[BaseException] = []

    def serve() -> None:
        _worker.abandoned = abandoned
        try:
            while not abandoned.is_set() and (taken := _take(waiting)):
                finished.put((taken[0], _attempt(work, taken[0])))
        except BaseException as error:
            fatal.append(error)
            abandoned.set()
        finally:
            finished.put(None)

    workers = min(concurrency, len(items))
    try:
        for _ in range(workers):
            threading.Thread(target=serve, daemon=True).start()
        for _ in range(workers):
            yield from iter(finished.get, None)
    finally:
        abandoned.set()
    if fatal:
        raise fatal[0]


def _take(waiting: deque[Item]) -> list[Item]:
    try:
        return [waiting.popleft()]
    except IndexError:
        return []


def _attempt(work: Callable[[Item], Result], item: Item) -> Result | ModelError:
    try:
        return work(item)
    except ModelUnavailableError:
        raise
    except ModelError as error:
        return error
