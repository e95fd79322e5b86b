"""Reads site folders and schedule files."""

from bot.sites.changes import project_changes
from bot.sites.files import read_schedules
from bot.sites.folder import load_site
from bot.sites.merging import Reissue, reissue
from bot.sites.performers import fit_schedule
from bot.sites.sheet.corrections import read_meaning

__all__ = [
    "Reissue",
    "fit_schedule",
    "load_site",
    "project_changes",
    "read_meaning",
    "read_schedules",
    "reissue",
]
