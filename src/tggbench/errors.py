"""Errors that the user can mend. The command line prints them without a traceback."""

import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MAX_REASON = 500


class InputError(ValueError):
    """A file, name or setting cannot be used. The message gives the cause and the remedy.

    Examples:
        >>> import tggbench
        >>> try:
        ...     tggbench.load("nowhere.csv")
        ... except tggbench.InputError as error:
        ...     print(error)
        There is no file nowhere.csv.
    """


class DatasetUnavailableError(InputError):
    """A named dataset is in neither the mirror nor the cache, and could not be downloaded.

    Examples:
        >>> import tggbench
        >>> try:
        ...     real = tggbench.load("imdb")
        ... except tggbench.DatasetUnavailableError:
        ...     real = tggbench.datasets.community_decay()
    """


class TrainingError(InputError):
    """A network diverged, or would not fit in memory."""


@contextmanager
def needing_pipeline(what: str) -> Iterator[None]:
    """Round imports of ``experiments``, whose libraries are an optional extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{what} needs {error.name}. Install tggbench with its extra: "
            "pip install '.[pipeline]'."
        ) from error


def reason_for(error: Exception) -> str:
    """One line on the exception being handled. An unexpected one also prints its traceback."""
    if isinstance(error, InputError):
        return str(error)[:_MAX_REASON]
    traceback.print_exception(error)
    cause = "Out of memory" if isinstance(error, MemoryError) else type(error).__name__
    return f"{cause}: {error}"[:_MAX_REASON]


def without_quoted(message: str) -> str:
    """For a failure's reason in a report or in MLflow: what it quotes may be a real node's id.

    >>> without_quoted("Line 3: the node 'ann' isn't 'ok' but 'o'k'. KeyError: 'bo")
    "Line 3: the node '...' isn't '...' but '...'. KeyError: '...'"
    """
    return re.sub(r"""(?<!\w)(['"]).*?(\1(?!\w)|$)""", "'...'", message, flags=re.DOTALL)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Word the refusal of a name, with the nearest valid one.

    >>> unknown_name("model", "dymnd", ["dymond", "copy"])
    "Unknown model 'dymnd'. Did you mean 'dymond'? Choose from: dymond, copy."
    """
    choices = list(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listing = f"Choose from: {', '.join(choices)}." if choices else "There are none."
    return f"Unknown {kind} {name!r}.{hint} {listing}"


def require_known(kind: str, name: str, known: Iterable[str]) -> None:
    choices = list(known)
    if name not in choices:
        raise InputError(unknown_name(kind, str(name), choices))
