"""What the web pages show and do."""
