"""A reader for each kind of file and object. ``sources`` chooses among them."""
