"""Ending a program on Ctrl-C or SIGTERM, with a status that no caller takes for a result."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

_DEFAULTS = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


class _Stopped(KeyboardInterrupt):
    """Unwinds the stack, which removes half-written files and ends child processes."""


def _send_to_main_thread(number: int) -> None:
    if sys.platform == "win32":
        signal.raise_signal(number)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, number)


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Exit with 130 or 143 after a signal, whatever the code inside makes of the exception.

    A signal that the caller ignores, or handles itself, is left to the caller.
    """
    received: list[int] = []
    report_unraisable = sys.unraisablehook

    def stop(number: int, frame: object) -> NoReturn:
        received.append(number)
        raise _Stopped

    def stop_again(lost: Any) -> None:
        # Python drops an exception that lands in a finaliser or in a callback from C.
        if isinstance(lost.exc_value, _Stopped):
            threading.Timer(0.01, _send_to_main_thread, [received[0]]).start()
        else:
            report_unraisable(lost)

    is_main = threading.current_thread() is threading.main_thread()
    ours = {n: usual for n, usual in _DEFAULTS.items() if is_main and signal.getsignal(n) == usual}
    try:
        sys.unraisablehook = stop_again
        for number in ours:
            signal.signal(number, stop)
        yield
    finally:
        for number, usual in ours.items():
            signal.signal(number, usual)
        sys.unraisablehook = report_unraisable
        if received:
            print(f"Stopped by {signal.Signals(received[0]).name}.", file=sys.stderr)
            sys.exit(128 + received[0])
