# Installed by `wikismith setup`. Delete this line to keep your own changes.
policy:
  allow_implicit_invocation: false
