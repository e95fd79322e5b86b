"""Claims, builds and settles all that is sent. `workflow.dispatch` drives it."""
