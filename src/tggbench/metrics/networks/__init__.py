"""The networks that measure utility and NNDR. Only ``settings`` imports without torch."""
