"""What members read, drawn as plain text and as HTML. Knows no database."""
