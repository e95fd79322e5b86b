"""What was said about a step: in which order, and how it enters the schedule."""
