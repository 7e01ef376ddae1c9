//! A strict stand-in for XWiki's REST API and two of its web forms, with the traps of the real one.
//!
//! ```text
//! let xwiki = XWiki::start();
//! xwiki.wiki().save("Team.WebHome", "= A =\ntext\n");
//! xwiki.trap(Call::Edit, Trap::before(|wiki| wiki.save("Team.WebHome", "a save that slips in")));
//! // Start the binary with `xwiki.env()`.
//! ```

mod json;
mod queries;
mod request;
mod rest;
mod server;
mod solr;
mod trap;
mod web;
mod wiki;

pub use server::XWiki;
pub use trap::{Call, Trap};
pub use wiki::{Document, PASSWORD, USER, Wiki};
