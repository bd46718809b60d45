"""What is estimated for a large original. Every graph compared with it gets the same treatment."""

from tggbench.graph import TemporalGraph
from tggbench.metrics.networks.settings import EncoderSettings

LARGE_STATES = 2_000_000
MANY_NODES = 20_000
REPLAY_NOTE = "Estimated by training on recorded messages, because the original has many nodes."


def is_large(original: TemporalGraph) -> bool:
    return original.num_nodes * original.num_snapshots > LARGE_STATES


def replays(original: TemporalGraph, settings: EncoderSettings) -> bool:
    """Whether link forecasting is trained from a ``Recording`` of each window."""
    return settings.cell == "builtin" and original.num_nodes > MANY_NODES
