"""The `[claude]` table of the settings."""

import os
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator


class ClaudeSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # Empty: Claude is off.
    api_key: str = Field(default_factory=lambda: os.environ.get("ANTHROPIC_API_KEY", "").strip(), repr=False)
    reader_model: str = Field("claude-sonnet-5-6", min_length=1)
    planner_model: str = Field("claude-opus-5-6", min_length=1)
    checker_model: str = Field("claude-haiku-5-5", min_length=1)
    daily_cap: float = Field(5.0, ge=0)  # Dollars.
    deadline: float = Field(90.0, gt=0, le=3600)  # Seconds for one call, with its retries.
    show_mandate: bool = True  # To the planner. The gateway holds it to the mandate either way.
    summary: bool = False  # A few sentences on the week, in the digest.
    base_url: str = "https://api.anthropic.com"

    @field_validator("base_url")
    @classmethod
    def _protected(cls, url: str) -> str:
        parts = urlsplit(url)
        is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
        if not (is_local or (parts.scheme == "https" and parts.hostname)):
            raise ValueError("it carries the API key, so it must start with https:// (http only on loopback)")
        return url
