//! Internal to Wikismith: the tokenizer, search index and page catalog.
