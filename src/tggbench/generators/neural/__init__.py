"""What the generators that are trained by gradient steps share. Importing it needs no torch."""
