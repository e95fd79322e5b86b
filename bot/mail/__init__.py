"""Bytes to letters and back: reading, composing, IMAP, Maildir, SMTP and OAuth. Knows no projects."""
