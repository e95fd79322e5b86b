"""What falls due with no mail to prompt it."""
