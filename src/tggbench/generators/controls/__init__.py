"""Controls: the floors and ceilings against which a score can be read."""
