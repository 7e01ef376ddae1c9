site_name: Ferry
nav:
  - index.md
  - install.md
  - options.md
  - Operations:
      - deploy.md
      - on-call.md
plugins:
  - redirects
