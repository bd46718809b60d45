"""``privacy/copied``: does a generated graph know real pairs that its matching never saw?"""
