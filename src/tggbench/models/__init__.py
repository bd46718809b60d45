"""The networks that measure utility and NNDR. This file and ``settings`` import without torch."""
