"""The `[claude]` table of the settings."""

import os
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, model_validator

ANTHROPIC = "https://api.anthropic.com"


class ClaudeSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    # Empty: Claude is off.
    api_key: str = Field(default_factory=lambda: os.environ.get("ANTHROPIC_API_KEY", "").strip(), repr=False)
    reader_model: str = Field("claude-sonnet-5-6", min_length=1)
    planner_model: str = Field("claude-opus-5-6", min_length=1)
    checker_model: str = Field("claude-haiku-5-5", min_length=1)
    daily_cap: float = Field(5.0, ge=0)  # Dollars.
    deadline: float = Field(90.0, gt=0, le=3600)  # Seconds for one call, with its retries.
    show_mandate: bool = True  # To the planner. The gateway holds it to the mandate either way.
    summary: bool = False  # A few sentences on the week, in the digest.
    base_url: str = Field(
        default_factory=lambda: os.environ.get("ANTHROPIC_BASE_URL", "").strip() or ANTHROPIC
    )

    @model_validator(mode="after")
    def _protected(self) -> Self:
        parts = urlsplit(self.base_url)
        is_used = self.api_key or "base_url" in self.model_fields_set  # Other programs use the variable too.
        is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
        if is_used and not (is_local or (parts.scheme == "https" and parts.hostname)):
            raise ValueError(
                "`base_url` or ANTHROPIC_BASE_URL carries the API key, so it must start with https:// "
                "(http only on loopback)"
            )
        return self
