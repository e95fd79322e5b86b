"""Mails asks to members, and carries out their answers."""
