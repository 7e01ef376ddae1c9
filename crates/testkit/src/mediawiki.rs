//! A real MediaWiki on loopback, on SQLite and PHP's own server. One server runs for the whole
//! test process, and each test gets an empty wiki of its own on it.

mod server;
mod wiki;

pub use wiki::{ADMIN, EDITOR, MediaWiki, PASSWORD};
