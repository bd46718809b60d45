"""What every trained network shares.

Only ``devices``, ``listening`` and ``memory`` import without torch.
"""
