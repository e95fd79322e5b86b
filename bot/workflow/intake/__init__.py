"""Takes mail in, proves its sender, and tells commands from news."""
