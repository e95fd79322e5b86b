"""The `[claude]` table of the settings."""

from pydantic import BaseModel, ConfigDict, Field


class ClaudeSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    reader_model: str = Field("claude-sonnet-5-6", min_length=1)
    planner_model: str = Field("claude-opus-5-6", min_length=1)
    checker_model: str = Field("claude-haiku-5-5", min_length=1)
    daily_cap: float = Field(5.0, ge=0)  # Dollars.
    deadline: float = Field(90.0, gt=0)  # Seconds for one call, with its retries.
    base_url: str = Field("https://api.anthropic.com", pattern=r"^https?://")
