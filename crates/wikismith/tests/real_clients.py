"""Run by scripts/check-clients, in an empty project with a scratch home."""

import json
import os
import subprocess
from pathlib import Path

from stand_in_model import Model

ROOT = Path.cwd()
HOME = Path.home()


def run(*words):
    done = subprocess.run(
        words, capture_output=True, text=True, timeout=90, input="", check=False
    )
    assert done.returncode == 0, done
    return done.stdout


def check_codex(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["codex", "app-server"], cwd=folder, stderr=quiet, **pipes
    ) as server:

        def request(method, **params):
            message = {"id": method, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            replies = map(json.loads, server.stdout)
            reply = next(reply for reply in replies if reply.get("id") == method)
            assert "result" in reply, reply
            return reply["result"]

        request("initialize", clientInfo={"name": "check", "version": "1"})
        print(json.dumps({"method": "initialized"}), file=server.stdin, flush=True)
        hooks = json.dumps(request("hooks/list", cwds=[str(folder)]))
        for name in ["session-start", "session-end", "prompt", "stop"]:
            assert f"wikismith hook {name}" in hooks, hooks
        skills = request("skills/list", cwds=[str(folder)])["data"][0]["skills"]
        assert "wiki" in [skill["name"] for skill in skills], skills
        thread = request("thread/start", cwd=str(folder), ephemeral=True)["thread"]
        request(
            "mcpServer/tool/call",
            threadId=thread["id"],
            server="rcs_wiki",
            tool="wiki_add",
            arguments={"title": f"From {folder.name}", "content": "Text."},
        )
    assert (ROOT / f".rcs/wiki/from-{folder.name}.md").exists()
    print(f"Codex in {folder.name}/ lists the hooks and the skill, and calls wiki_add")


def check_claude():
    assert "wikismith" in run("claude", "mcp", "get", "rcs_wiki")
    # A stand-in on PATH notes each hook's input and output, and runs the real program.
    link = ROOT.parent / "bin/wikismith"
    program, notes = link.resolve(), HOME / "hooks"
    link.unlink()
    link.write_text(f'#!/bin/sh\ntee -a {notes} | {program} "$@" | tee -a {notes}\n')
    link.chmod(0o755)
    run("claude", "--init-only")
    seen = notes.read_text()
    for words in ['"SessionStart"', "[Project wiki: 2 pages", '"SessionEnd"']:
        assert words in seen, seen
    print("Claude Code accepts the server, and fires the start and end hooks")


def check_reminder(option, *words):
    """The client passes the reminder on to its model once, and then ends the turn."""
    (ROOT / "README.md").write_text(f"# Tool\n\nSet `{option}`.\n")
    (ROOT / "tool.py").write_text(f"{option} = 3\n")
    run("git", "add", "README.md", "tool.py")
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m1")
    (ROOT / "tool.py").write_text("attempts = 3\n")
    MODEL.asked.clear()
    run(*words)
    told = [f"{option} removed in tool.py" in body for body in MODEL.asked]
    assert told.count(True) == 1 and told[-1], told
    print(f"{words[0]} tells its model of an untrue section, once")


MODEL = Model()
print(run("codex", "--version") + run("claude", "--version"), end="")
run("git", "init")
run("wikismith", "setup", "--client", "codex", "--client", "claude", "--remind")
(HOME / ".codex").mkdir(exist_ok=True)
trust = f'[projects."{ROOT}"]\ntrust_level = "trusted"\n'
(HOME / ".codex/config.toml").write_text(trust)
assert json.loads(run("codex", "mcp", "get", "rcs_wiki", "--json"))["enabled"]
run("wikismith", "doctor")
(ROOT / "sub").mkdir()
check_codex(ROOT / "sub")
check_codex(ROOT)
check_claude()
os.environ |= {"ANTHROPIC_BASE_URL": MODEL.url, "ANTHROPIC_API_KEY": "none"}
check_reminder("max_tries", "claude", "--print", "Go.")
provider = f'model_providers.stand_in={{name="m",base_url="{MODEL.url}"}}'
flags = ["--dangerously-bypass-hook-trust", "-c", provider]
check_reminder("max_goes", "codex", "exec", *flags, "-cmodel_provider=stand_in", "Go.")
run("wikismith", "setup", "--client", "gemini", "--remind")
(HOME / ".gemini").mkdir(exist_ok=True)
login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
(HOME / ".gemini/settings.json").write_text(json.dumps(login))
(HOME / ".gemini/trustedFolders.json").write_text(
    json.dumps({str(ROOT): "TRUST_FOLDER"})
)
os.environ |= {"GOOGLE_GEMINI_BASE_URL": MODEL.url, "GEMINI_API_KEY": "none"}
check_reminder("max_runs", "gemini", "--model", "gemini-2.5-flash", "--prompt", "Go.")
