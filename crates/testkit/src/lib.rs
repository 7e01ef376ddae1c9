//! Internal to Wikismith: test clients, test servers and the behaviour suite.

pub mod gitea;
