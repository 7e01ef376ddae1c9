//! Internal to Wikismith: XWiki, by REST.
