"""``datasets`` and ``models``."""

import logging
from typing import Any

from tggbench.cli import options
from tggbench.errors import InputError

log = logging.getLogger(__name__)

_ABOUT = "{summary}. {credit}. Terms: {terms}."


def datasets(as_json: options.Json = False) -> None:
    """List the named datasets, with their credit and terms."""
    from tggbench.datasets.catalogue import DATASETS
    from tggbench.datasets.collections import COLLECTIONS
    from tggbench.terminal import print_table

    entries = [
        {
            "name": name,
            **{
                field: getattr(entry, field) for field in ("summary", "is_local", "credit", "terms")
            },
            **{flag: getattr(entry, flag, False) for flag in ("in_study", "synthetic")},
            "collection": name in COLLECTIONS,
        }
        for name, entry in (*DATASETS.items(), *COLLECTIONS.items())
    ]
    if as_json:
        options.print_json(entries)
        return
    for title, kind in (
        ("The study's datasets", (True, False, False)),
        ("More real data", (False, False, False)),
        ("Synthetic families", (False, True, False)),
        ("Sets of graphs, for `kernel classify`", (False, False, True)),
    ):
        rows = [
            [e["name"], "yes" if e["is_local"] else "no", _ABOUT.format_map(e)]
            for e in entries
            if (e["in_study"], e["synthetic"], e["collection"]) == kind
        ]
        print_table(title, ["name", "here", "about"], rows)


def models(as_json: options.Json = False) -> None:
    """List the generators and the controls, with their default settings."""
    from tggbench.generators.registry import registered
    from tggbench.terminal import print_table

    entries = []
    for name in registered():
        try:
            entries.append(_model_entry(name))
        except InputError as error:
            log.warning("Leaving out %s: %s", name, error)
    if as_json:
        options.print_json(entries)
        return
    for title, is_control in (("Models", False), ("Controls", True)):
        rows = [
            [
                entry["name"],
                ", ".join(entry["modes"]),
                entry["summary"],
                " ".join(f"{key}={value}" for key, value in entry["settings"].items()),
            ]
            for entry in entries
            if entry["control"] == is_control
        ]
        print_table(title, ["name", "modes", "about", "settings"], rows)


def _model_entry(name: str) -> dict[str, Any]:
    from tggbench.generators.registry import generator_class
    from tggbench.settings import recorded

    kind = generator_class(name)
    return {
        "name": name,
        "summary": (kind.__doc__ or "").strip().partition("\n")[0],
        "control": kind.is_control,
        "modes": kind.modes,
        "makes_features": kind.makes_features,
        "makes": kind.makes,
        "given": kind.given,
        "keeps_node_ids": kind.keeps_node_ids,
        "settings": recorded(kind.settings_type.checked({}, name)),
    }
