"""Less work for the garbage collector."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many short-lived objects. Those that live through two collections count
    towards a full one, which walks all of torch and spaCy.

    The collector serves the whole process, so only the main thread may switch it.
    """
    if threading.current_thread() is not threading.main_thread() or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def existing_objects_spared() -> Iterator[None]:
    """For long work beside many long-lived objects, which each full collection would walk."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
