"""The usual names of columns."""

import re
from collections.abc import Callable, Sequence

_PLAIN_ENDS = ({"src", "source", "from"}, {"dst", "target", "to"})
_PLAIN_TIME = {"t", "time", "timestamp", "ts", "date"}
_NODE = "(node|vertex|account|address|user|subreddit)?"
_KEY = "(id|name|number|no|iban)?"
_SOURCE = re.compile(f"{_NODE}(src|source|from|sender|origin|orig|payer|caller){_NODE}{_KEY}")
_TARGET = re.compile(
    f"{_NODE}(dst|target|to|tgt|dest|destination|receiver|recipient|payee|beneficiary|callee)"
    f"{_NODE}{_KEY}"
)
# These name the ends of an edge only together.
_PAIRS = (
    ("u", "v"),
    ("u", "i"),
    ("i", "j"),
    ("start", "end"),
    ("head", "tail"),
    ("id1", "id2"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("nation", "tradingnation"),
)
_TWO_KINDS = (
    ("user", "item"),
    ("userid", "itemid"),
    ("userid", "genre"),
    ("user", "subreddit"),
    ("useraddress", "tokenaddress"),
)
_TIME = re.compile("(unix)?(t|ts|time|timestamp|date|datetime)s?|createdat|when")
_PERIOD = re.compile("(day|hour|week|month|year|period|step|timestep|snapshot)s?")
_TIME_WORD = re.compile(r"(?<![a-z])(date|time|timestamp|datetime)(?![a-z])")
_WEIGHT = re.compile("(edge)?(w|weights?|amount([a-z]{3})?|value|count|flow|rating)")
_ID = re.compile("(node|vertex|account|user)(id|name)?|id")
_MEMBER = re.compile(
    "(node|vertex|account|user|customer|member)(id|name|number|no)?s?|ids?|ibans?|address"
)
_PARTY = re.compile(r"(?<![a-z])(id|account|node|user|party|address)(?![a-z])")
_LABEL = re.compile("(node)?(y|labels?|class|group|role|category|community)")
_ROW_NUMBER = re.compile(r"|unnamed0|indexlevel0")


def squashed(name: str) -> str:
    """
    >>> squashed(" From_Account ")
    'fromaccount'
    """
    return re.sub(r"[\W_]", "", name.casefold())


def usual_ends(header: Sequence[str]) -> list[int] | None:
    """The positions of the source and the target, if the header names one of each."""
    sources, targets = (_named(header, plain) for plain in _PLAIN_ENDS)
    if not (sources and targets):  # beside sender and receiver, a source may be "web" or "app"
        sources, targets = _matching(header, _SOURCE), _matching(header, _TARGET)
    if sources and targets:
        return sources + targets if len(sources) == len(targets) == 1 else None
    names = list(map(squashed, header))
    pairs = [pair for pair in _PAIRS + _TWO_KINDS if all(names.count(n) == 1 for n in pair)]
    return [names.index(name) for name in pairs[0]] if len(pairs) == 1 else None


def usual_times(header: Sequence[str]) -> list[int]:
    """The columns that could be the time. The plainest names outrank the others."""
    return (
        _named(header, _PLAIN_TIME)
        or _matching(header, _TIME)
        or _places(header, lambda n: _PERIOD.fullmatch(squashed(n)) or _TIME_WORD.search(_words(n)))
    )


def usual_weights(header: Sequence[str]) -> list[int]:
    return _matching(header, _WEIGHT)


def usual_ids(header: Sequence[str]) -> list[int]:
    return _matching(header, _ID) or _named(header, {"name"})


def usual_members(header: Sequence[str]) -> list[int]:
    """The columns that could list a roster's nodes."""
    return usual_ids(header) or _matching(header, _MEMBER)


def id_like(header: Sequence[str]) -> list[int]:
    return _places(header, lambda name: _PARTY.search(_words(name)))


def are_bounds(first: str, second: str) -> bool:
    """Whether two names that may be an edge's ends may as well bound a span of time."""
    return (squashed(first), squashed(second)) in (("start", "end"), ("from", "to"))


def usual_labels(header: Sequence[str]) -> list[int]:
    return _matching(header, _LABEL)


def unnamed(header: Sequence[str]) -> list[int]:
    """Columns with no name, or the one that pandas gives to its index."""
    return _matching(header, _ROW_NUMBER)


def are_two_kinds(source: str, target: str) -> bool:
    """Whether the columns hold different things, such as users and items."""
    return (squashed(source), squashed(target)) in _TWO_KINDS


def is_jodie(header: Sequence[str]) -> bool:
    """JODIE's last name stands for any number of columns."""
    return bool(header) and squashed(header[-1]) == "commaseparatedlistoffeatures"


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()


def _named(header: Sequence[str], names: set[str]) -> list[int]:
    return _places(header, lambda name: name.strip().lower() in names)


def _matching(header: Sequence[str], pattern: re.Pattern[str]) -> list[int]:
    return _places(header, lambda name: pattern.fullmatch(squashed(name)))


def _places(header: Sequence[str], fits: Callable[[str], object]) -> list[int]:
    return [i for i, name in enumerate(header) if fits(name)]
