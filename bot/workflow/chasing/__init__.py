"""From a project's snapshot through the gateway to the mail server, and what comes back."""
