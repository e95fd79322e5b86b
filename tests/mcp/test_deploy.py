"""What Anthropic's validators, in deploy/validate-claude, cannot know."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from mcp import StdioServerParameters

from bot.mcp import proposing, reading
from tests.support.mcp_client import ROOT, connected
from tests.support.needs import need
from tests.support.world import ENGINEER

PLUGIN, BUNDLE = ROOT / "deploy/claude-plugin", ROOT / "deploy/claude-desktop"
TOOLS = {tool.__name__ for tool in (*reading.TOOLS, *proposing.TOOLS)}


def loaded(path):
    return json.loads(path.read_text())


def test_the_manifests_carry_the_version_and_the_texts_name_the_tools():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert loaded(PLUGIN / ".claude-plugin/plugin.json")["version"] == version
    assert loaded(BUNDLE / "manifest.json")["version"] == version
    skills = " ".join(file.read_text() for file in PLUGIN.glob("skills/*/SKILL.md"))
    assert {*re.findall(r"(?i)(?:call|use|offer) `([a-z_]+)`", skills)} <= TOOLS
    assert {*re.findall(r"`(\w+)`", (ROOT / "docs/mcp.md").read_text())} >= TOOLS


def test_the_hook_covers_other_servers_and_blocks_if_it_cannot_run():
    [entry] = loaded(PLUGIN / "hooks/hooks.json")["hooks"]["PreToolUse"]
    assert re.search(entry["matcher"], "mcp__gmail__send_email")
    assert not re.search(entry["matcher"], "mcp__plugin_groundwork_groundwork__propose_mail")
    ran = subprocess.run(entry["hooks"][0]["command"], shell=True, env={"PATH": "/none"}, capture_output=True)
    assert ran.returncode == 2


def test_the_bundle_starts_the_installed_program(world):
    config = json.dumps(loaded(BUNDLE / "manifest.json")["server"]["mcp_config"])
    program = Path(sys.executable).with_name("groundwork")
    given = {"__dirname": BUNDLE, "program": program, "member": ENGINEER, "home": world.home}
    config = json.loads(re.sub(r"\$\{(?:user_config\.)?(\w+)\}", lambda name: str(given[name[1]]), config))
    node = need(config["command"], "it runs the bundle's launcher")
    server = StdioServerParameters(
        command=node, args=config["args"], env=config["env"] | {"PYTHONPATH": str(ROOT)}
    )
    with connected(server) as call:
        assert call("projects")["member"] == ENGINEER
