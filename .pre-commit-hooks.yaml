- id: wikismith-lint
  name: Check the links of the wiki
  description: Finds broken links, anchors and files, under the rules of the site's builder.
  entry: wikismith lint
  # The wheel is built by maturin, so installing it takes Rust.
  language: python
  pass_filenames: false
  # A change to any file can break a link to it.
  always_run: true
