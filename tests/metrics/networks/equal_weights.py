"""Gives the built-in cell the weights of PyG Temporal's GConvGRU."""

import torch


def stacked(theirs, of=lambda weight: weight):
    """Their weights, or ``of`` each, in the layout and under the names of the built-in cell."""
    result = {}
    for name, gates in ("update_and_reset", "zr"), ("candidate", "h"):
        given, own, near = [], [], []
        for gate in gates:
            x, h = getattr(theirs, f"conv_x_{gate}"), getattr(theirs, f"conv_h_{gate}")
            # Their two biases only ever act as a sum, so the second is left at 0.
            assert not h.bias.any()
            given.append(torch.cat([*(of(lin.weight).T for lin in x.lins), of(x.bias)[None]]))
            own.append(of(h.lins[0].weight).T)
            near.append(of(h.lins[1].weight).T)
        for part, blocks in ("given", given), ("own", own), ("near", near):
            result[f"{name}.{part}"] = torch.cat(blocks, dim=1).detach()
    return result
