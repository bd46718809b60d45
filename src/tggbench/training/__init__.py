"""What every trained network shares.

Only ``devices``, ``listening``, ``memory`` and ``options`` import without torch.
"""
