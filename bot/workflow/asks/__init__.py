"""What every kind of ask has in common, and the to-do, which any use case may raise."""
