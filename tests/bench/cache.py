"""What is slow to make and never changes: generated mail, and the peers' environment."""

import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "groundwork-bench"
PEERS = Path(__file__).with_name("peers")


def cached(name, source, make):
    """The path that `make(path)` has filled. It is made again when the file `source` changes."""
    path = FOLDER / f"{name}-{sha256(Path(source).read_bytes()).hexdigest()[:8]}"
    finished = path.with_name(f"{path.name}.done")
    if not finished.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        make(path)
        finished.touch()
    return path


def peer(script):
    """The command that runs one of the scripts in peers/."""
    requirements = PEERS / "requirements.txt"

    def install(venv):
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        pip = [venv / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "install", "-r", requirements], check=True)

    return [
        cached(f"peers-{sys.implementation.cache_tag}", requirements, install) / "bin/python",
        PEERS / script,
    ]
