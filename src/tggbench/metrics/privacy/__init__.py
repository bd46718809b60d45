"""What a generated graph gives away."""
