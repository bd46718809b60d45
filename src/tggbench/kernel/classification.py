"""Graph classification with Temp-G3NTK, beside a Weisfeiler-Lehman baseline."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from tggbench.arrays import Floats, Ints
from tggbench.errors import InputError, require_known
from tggbench.kernel import protocols
from tggbench.kernel.bags import Bags
from tggbench.kernel.collection import Collection
from tggbench.kernel.features import Contacts, time_features, unit
from tggbench.kernel.gram import full_gram, require_device
from tggbench.kernel.settings import KernelSettings
from tggbench.kernel.weisfeiler_lehman import subtree_gram
from tggbench.training.devices import adding_device

log = logging.getLogger(__name__)

_MAX_LABELS = 8


class ClassifySettings(KernelSettings):
    wl_rounds: int = Field(default=3, ge=0, le=100)


@adding_device
def classify(
    collection: Collection,
    *,
    protocol: str = "nested",
    node_labels: bool = False,
    seed: int = 0,
    device: str = "auto",
    **settings: Any,
) -> dict[str, Any]:
    """Classify a set of graphs with Temp-G3NTK, beside a Weisfeiler-Lehman baseline.

    Args:
        collection: What ``tggbench.datasets.load_collection`` gave.
        protocol: ``"nested"`` scores on folds that the choice of settings never saw.
            ``"published"`` is the authors' protocol, and is optimistic.
        node_labels: Let both kernels see the nodes' labels.
        seed: The seed of the folds and of any landmarks.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.
        **settings: ``wl_rounds``, the rounds of the baseline, 3 by default. Also the kernel's
            ``dimensions``, ``alpha``, ``beta``, ``time``, ``recent``, ``normalise_nodes``,
            ``layers``, ``skip``, ``jumping_knowledge``, ``readout`` and ``landmarks``, as for
            ``TempG3NTK``.

    Returns:
        A dict with the cross-validated ``accuracy``, its ``accuracy_std`` over the
        ``fold_accuracies``, and the settings that were ``chosen``. The same stand under
        ``baseline``.

    Raises:
        InputError: There are not two classes or more, each with at least five graphs.

    Examples:
        Ten graphs hold one pair each, which meets twice: one step apart, or nine.

        >>> import numpy, pathlib, tggbench
        >>> pathlib.Path("gaps").mkdir()
        >>> parts = {
        ...     "A": numpy.arange(1, 21).reshape(10, 2).repeat(2, axis=0),
        ...     "edge_attributes": [0, 1] * 5 + [0, 9] * 5,
        ...     "graph_indicator": numpy.arange(1, 11).repeat(2),
        ...     "graph_labels": [0] * 5 + [1] * 5,
        ... }
        >>> for part, rows in parts.items():
        ...     numpy.savetxt(f"gaps/gaps_{part}.txt", rows, "%d", ",")
        >>> found = tggbench.kernel.classify(tggbench.datasets.load_collection("gaps"))
        >>> found["accuracy"], found["baseline"]["accuracy"]
        (1.0, 0.5)
    """
    require_known("protocol", protocol, ("nested", "published"))
    chosen = ClassifySettings.checked(settings, "classify")
    if not isinstance(collection, Collection):
        raise InputError("Expected a collection of graphs; use datasets.load_collection().")
    require_device(device)

    def temporal(graphs: Sequence[Ints]) -> Floats:
        contacts = Contacts.of(graphs)
        features = time_features(contacts, chosen)
        if node_labels:
            # Both halves get one length, and the whole keeps the length of h_v.
            lengths = np.linalg.norm(features, axis=1, keepdims=True)
            labelled = lengths * unit(label_features(contacts, collection))
            features = np.hstack([features, labelled]) / np.sqrt(2)
        return full_gram(Bags.of_graphs(features, contacts, chosen), chosen, seed, device)

    def static(graphs: Sequence[Ints]) -> Floats:
        contacts = Contacts.of(graphs)
        colours = np.zeros(contacts.num_nodes, dtype=np.int64)
        if node_labels:
            colours = collection.labels_at(contacts.id_of, contacts.now[contacts.graph_of] + 1)
        return subtree_gram(contacts, colours, chosen.wl_rounds)

    def scored(name: str, kernel: protocols.Kernel) -> dict[str, Any]:
        log.info("%s: %s under the %s protocol.", collection.name, name, protocol)
        if protocol == "published":
            return protocols.published(kernel, collection, protocols.STAGED)
        # Every event is evidence of how labels spread, so cutting a graph short can only lose some.
        views = protocols.WHOLE if node_labels else protocols.STAGED
        return protocols.nested(kernel, collection, views, seed)

    return {
        "set": collection.name,
        "protocol": protocol,
        "node_labels": node_labels,
        "seed": seed,
        "settings": chosen.model_dump(mode="json"),
        **scored("Temp-G3NTK", temporal),
        "baseline": {"name": "weisfeiler_lehman", **scored("Weisfeiler-Lehman", static)},
    }


def label_features(contacts: Contacts, collection: Collection) -> Floats:
    """Count a node's events by its label, its partner's, and its own one step later."""
    nodes = contacts.id_of[contacts.nodes]
    labels = [
        collection.labels_at(nodes, contacts.times),
        collection.labels_at(contacts.id_of[contacts.partners], contacts.times),
        collection.labels_at(nodes, contacts.times + 1),
    ]
    kinds = int(np.max(labels, initial=0)) + 1
    if kinds > _MAX_LABELS:
        raise InputError(
            f"{collection.name} has more than {_MAX_LABELS} distinct node labels, and the features "
            "grow with the cube of that number. Merge some, or leave out --node-labels."
        )
    cells = np.ravel_multi_index(labels, (kinds,) * 3)
    counts: Floats = contacts.tally(cells, kinds**3).toarray()
    return counts
