"""Starting a project, and changing its terms or its schedule."""
