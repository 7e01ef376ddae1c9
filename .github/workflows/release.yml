name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - name: Claim the registry's name in the wheel's README
        run: |
          echo "<!-- mcp-name: io.github.$GITHUB_REPOSITORY -->" >> README.md
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --profile dist --out dist
          manylinux: 2_28
          rust-toolchain: stable
      - name: Try the wheel, and pack its binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -m pip install --no-index --find-links dist wikismith
          scripts/smoke wikismith
          mkdir archive packed
          cp "$(python -c 'import shutil; print(shutil.which("wikismith"))')" LICENSE README.md archive/
          wikismith man > archive/wikismith.1
          for shell in bash zsh fish; do wikismith completions "$shell" > "archive/wikismith.$shell"; done
          tar -czf "packed/wikismith-$TARGET.tar.gz" -C archive .
          scripts/bundle archive/wikismith"$([ "$RUNNER_OS" != Windows ] || echo .exe)" "packed/wikismith-$TARGET.mcpb"
          cp dist/*.whl packed/
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: packed

  registry:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Name the registry's entry, and check it against its schema and the tag
        run: |
          jq --arg name "io.github.$GITHUB_REPOSITORY" '.name = $name' packaging/server.json > server.json
          pipx run check-jsonschema --schemafile "$(jq --raw-output '."$schema"' server.json)" server.json
          jq --exit-status --arg tag "$GITHUB_REF_NAME" '"v" + .version == $tag' server.json
      - uses: actions/upload-artifact@v4
        with:
          name: registry
          path: server.json

  publish:
    needs: [build, registry]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: packed
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" packed/* --repo "$GITHUB_REPOSITORY" --generate-notes
          mkdir dist
          cp packed/*.whl dist/
      - uses: pypa/gh-action-pypi-publish@release/v1
