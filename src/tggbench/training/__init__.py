"""What every trained network shares. Only ``listening`` and ``memory`` import without torch."""
