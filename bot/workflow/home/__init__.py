"""One installation and what every use case shares: settings, members, plans, alerts and the job queue."""
