"""Run by scripts/check-clients, in an empty project with a scratch home."""

import json
import subprocess
from pathlib import Path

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
        for name in ["session-start", "session-end", "prompt"]:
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


print(run("codex", "--version") + run("claude", "--version"), end="")
run("git", "init")
run("wikismith", "setup", "--client", "codex", "--client", "claude")
(HOME / ".codex").mkdir(exist_ok=True)
trust = f'[projects."{ROOT}"]\ntrust_level = "trusted"\n'
(HOME / ".codex/config.toml").write_text(trust)
assert json.loads(run("codex", "mcp", "get", "rcs_wiki", "--json"))["enabled"]
run("wikismith", "doctor")
(ROOT / "sub").mkdir()
check_codex(ROOT / "sub")
check_codex(ROOT)
check_claude()
