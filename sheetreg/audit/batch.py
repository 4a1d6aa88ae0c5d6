"""Auditing many workbooks. One that fails or runs too long does not stop the rest."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from functools import partial
from os import PathLike, fspath

from .. import limits
from ..errors import SheetregError
from ..files.workbooks import workbooks_in
from ..values import Dialect
from .auditor import audit_workbook, chosen_rules
from .findings import AuditReport


class _OutOfTime(BaseException):
    """Not an Exception, so that no library on the way swallows it."""


def audit_workbooks(
    paths: Iterable[str | PathLike[str]] | str | PathLike[str],
    executor: Executor | None = None,
    *,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    dialect: Dialect | None = None,
    seconds: float = limits.AUDIT_SECONDS,
    progress: Callable[[float], object] | None = None,
) -> list[AuditReport]:
    """Audit files and folders, in the order given. A report of a file that could not be audited has an `error`.

    `executor` is any `concurrent.futures.Executor` whose workers see the same paths, such as a process
    pool or `Client.get_executor()` of a Dask cluster. `seconds` is the time allowed for one file.
    """
    files = workbooks_in([fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)])
    select, ignore = ([names] if isinstance(names, str) else list(names) for names in (select, ignore))
    chosen_rules(select, ignore)
    audit = partial(_audit_safely, select=select, ignore=ignore, dialect=dialect, seconds=seconds)
    futures = {executor.submit(audit, path): path for path in files} if executor else {}
    reports: dict[str, AuditReport] = {}
    try:
        for item in as_completed(futures) if executor else files:
            if isinstance(item, str):
                reports[item] = audit(item)
            elif (failure := item.exception()) is not None:
                reports[futures[item]] = AuditReport(futures[item], f"{futures[item]}: its worker failed: {failure!r}")
            else:
                reports[futures[item]] = item.result()
            if progress:
                progress(len(reports) / len(files))
    finally:
        for future in futures:
            future.cancel()
    return [reports[path] for path in files]


def _audit_safely(
    path: str, select: list[str], ignore: list[str], dialect: Dialect | None, seconds: float
) -> AuditReport:
    try:
        with _time_limit(seconds):
            return audit_workbook(path, select, ignore, dialect)
    except SheetregError as error:
        return AuditReport(path, str(error))
    except _OutOfTime:
        return AuditReport(path, f"{path}: it took more than {seconds:g} seconds; allow more with --timeout")
    except Exception as failure:  # a fault of ours in one file must not lose the others' results
        return AuditReport(path, f"{path}: sheetreg failed on it: {failure!r}")


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupts this thread, which a signal could do only for the main one, and not on Windows."""
    import ctypes

    lock, running, thread = threading.Lock(), True, ctypes.c_ulong(threading.get_ident())

    def interrupt() -> None:
        with lock:
            if running:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_OutOfTime))

    timer = threading.Timer(seconds, interrupt)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        with lock:
            running = False
        timer.cancel()


def leave_interrupts_to_the_parent() -> None:
    """For a pool's workers, which would each print a traceback on Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
