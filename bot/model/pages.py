"""Where each page is, as a path to put after the public URL."""

from urllib.parse import quote


def project_page(project: str, part: str = "") -> str:
    """`part` is timeline, steps, outbox or ledger; empty for the overview."""
    return f"/p/{quote(project)}" + (f"/{part}" if part else "")


def step_page(project: str, step: str, message: int | None = None) -> str:
    """A key may hold slashes and dots, which proxies rewrite in a path. `message` is the mail to open at."""
    return f"{project_page(project, 'step')}?key={quote(step, safe='')}" + (
        f"#mail-{message}" if message else ""
    )


def mail_page(project: str, message: int) -> str:
    return project_page(project, f"mail/{message}")


def action_page(project: str, action: int) -> str:
    return project_page(project, f"outbox/{action}")


def record_page(project: str, seq: int) -> str:
    return project_page(project, f"ledger/{seq}#record-{seq}")


def answer_page(token: str) -> str:
    """For the party that a chase went to."""
    return f"/r/{token}"
