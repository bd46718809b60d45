import networkx as nx
import numpy as np

from tggbench.report.drawing import _layout


def test_small_components_leave_room_for_the_large_one_and_the_layout_repeats():
    graph = nx.disjoint_union_all([nx.balanced_tree(3, 3), *[nx.path_graph(2)] * 60])
    ends = np.array(graph.edges).T
    places = _layout(ends)
    assert np.array_equal(places, _layout(ends))
    assert np.abs(places).max() <= 1 + 1e-9
    assert np.ptp(places[:40], axis=0).max() > 0.8
