"""The words that a member can mail. `groundwork say` runs the same code."""
