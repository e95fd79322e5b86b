"""Who is asked, how they prove it, and what their answer was."""
