"""Claude as reader, planner and checker. What it returns is a proposal: it gains no authority."""
