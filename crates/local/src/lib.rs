//! Internal to Wikismith: a wiki in a folder of Markdown files.
