"""`say`: the command-line twin of every word that a member can mail."""
