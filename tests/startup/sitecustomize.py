"""Every Python process of the tests runs this first. It saves a third of importing torch."""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)  # or exiting would search all that was imported for garbage
