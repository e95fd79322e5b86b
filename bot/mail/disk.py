"""Files that are whole or absent, whenever the power goes."""

import os
import tempfile
from pathlib import Path


def write_durably(path: Path, data: bytes, drafts: Path | None = None) -> None:
    """Replace `path` in one step with a file of mode 0600, written first in `drafts` or beside it."""
    descriptor, name = tempfile.mkstemp(dir=drafts or path.parent, prefix=".draft-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    except OSError:
        Path(name).unlink(missing_ok=True)
        raise
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
