"""Setting up, watching over, backing up and moving an installation."""
