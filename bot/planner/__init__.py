"""Turns a project's snapshot into proposed actions with their final text, by rules."""
