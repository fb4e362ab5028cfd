"""Who gets the processor first: the desk, then fresh lists and notices, then bulk work."""

import os

AFTER_THE_DESK, LAST = 8, 15


def give_way(niceness: int) -> None:
    """Call before any thread starts, since on Linux each has a priority of its own."""
    if hasattr(os, "nice"):
        os.nice(niceness)
