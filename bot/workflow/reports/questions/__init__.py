"""A member's questions. Each answer is typed data that changes nothing; `wording` puts it in words."""
