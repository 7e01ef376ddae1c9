"""The real builders. Each runs without the site's plugins and theme, which the trees lack."""

import json
import re
import shutil

MKDOCS_CONFIG = """INHERIT: {root}/mkdocs.yml
docs_dir: {folder}
site_url: https://example.com/
plugins: []
hooks: []
theme: {{name: mkdocs, custom_dir: {theme}}}
validation: {{anchors: warn, omitted_files: warn, unrecognized_links: warn}}
"""
# A body's own shortcodes have run by now, so braces that are left in it are text.
HUGO_BODY = '{{ replace .Inner "{{" "{ {" | .Page.RenderString }}'


def all_text(tree):
    return "".join(page.read_text() for page in tree.folder.rglob("*.md"))


def mkdocs(tree, site):
    config, theme = tree.scratch / "mkdocs.yml", tree.scratch / "theme"
    theme.mkdir(exist_ok=True)
    for name in [
        "main.html",
        *re.findall(r"^template: (\S+)$", all_text(tree), re.MULTILINE),
    ]:
        (theme / name).write_text("{{ page.content }}")
    config.write_text(
        MKDOCS_CONFIG.format(root=tree.root, folder=tree.folder, theme=theme)
    )
    return tree.run(
        "mkdocs", "build", "--config-file", config, "--site-dir", site
    ).stderr


def mdbook(tree, site):
    book = tree.scratch / "book"
    book.mkdir(exist_ok=True)
    (book / "book.toml").write_text(
        f'[book]\nsrc = "{tree.folder}"\n[build]\ncreate-missing = false\n'
    )
    return tree.run("mdbook", "build", book, "--dest-dir", site).stderr


def hugo(tree, site):
    layouts = tree.scratch / "themes/plain/layouts"
    (layouts / "_shortcodes").mkdir(parents=True, exist_ok=True)
    (layouts / "all.html").write_text("{{ .Content }}")
    names = set(re.findall(r"\{\{[<%]\s*(/?\w[\w/-]*)", all_text(tree)))
    for name in {name.lstrip("/") for name in names} - {"ref", "relref"}:
        body = HUGO_BODY if f"/{name}" in names else ""
        template = layouts / f"_shortcodes/{name}.html"
        template.parent.mkdir(parents=True, exist_ok=True)
        template.write_text(body)
    settings = tree.scratch / "hugo.yaml"
    # Hugo refuses pages that are written in HTML, so they are left out.
    ignored = "ignoreFiles: ['[.]html$']\n" if any(tree.folder.rglob("*.html")) else ""
    settings.write_text(
        f"theme: plain\nthemesDir: {tree.scratch / 'themes'}\n"
        f"refLinksErrorLevel: WARNING\nenableGitInfo: false\n{ignored}"
    )
    own = next(file for name in ("hugo.*", "config.*") for file in tree.root.glob(name))
    for module in re.findall(r"- path: (\S+)", own.read_text()):
        (tree.scratch / "themes" / module).mkdir(parents=True, exist_ok=True)
    flags = ["--config", f"{own},{settings}"]
    done = tree.run("hugo", "--noBuildLock", "--destination", site, *flags)
    return done.stdout + done.stderr


BUILDERS = {"mkdocs": mkdocs, "mdbook": mdbook, "hugo": hugo}


def complaints(tree):
    """How many warnings the builder gives, and how many links in its HTML lead nowhere."""
    site = tree.scratch / "site"
    shutil.rmtree(site, ignore_errors=True)
    log = BUILDERS[tree.truth["flavour"]](tree, site)
    warnings = len(re.findall(r"^\s*(?:WARN|ERROR)", log, re.MULTILINE))
    flags = [
        "--offline",
        "--include-fragments",
        "--index-files",
        "index.html",
        "--format",
        "json",
    ]
    report = tree.run(
        "lychee", *flags, "--root-dir", site, f"{site}/**/*.html", check=False
    )
    return warnings, json.loads(report.stdout)["errors"]
