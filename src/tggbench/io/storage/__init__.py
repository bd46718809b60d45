"""Our own formats, and writing files atomically."""
