"""What the weekly digest says, and when it goes."""
