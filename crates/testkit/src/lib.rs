//! Internal to Wikismith: test clients, test servers and the behaviour suite.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

pub mod bare;
pub mod behaviour;
pub mod generated;
pub mod gitea;
pub mod http;
pub mod issuer;
pub mod mcp;
pub mod mediawiki;
pub mod memory;
pub mod review;
pub mod skip;
pub mod tunnel;
pub mod xwiki;
