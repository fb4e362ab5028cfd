"""Sharing work among threads. NumPy, SciPy and LightGBM release the GIL while they compute."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Part = TypeVar("Part")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Part], Result], parts: Sequence[Part], threads: int
) -> Iterator[Result]:
    """As `map`. Only a few results are made ahead of the caller, so memory stays flat."""
    if threads < 2 or len(parts) < 2:
        yield from map(work, parts)
        return
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        started: deque[Future[Result]] = deque()
        for part in parts:
            started.append(pool.submit(work, part))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
