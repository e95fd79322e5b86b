"""A new project as a draft: read from mail, a file or typed lines, shown by number, and mended by reply."""
