"""Holds ``pyg_temporal``, whose path is public. The generators are in ``generators``."""
