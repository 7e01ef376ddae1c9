//! The XWiki store against the stand-in.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod captures;
mod collisions;
mod failures;
mod pages;
mod support;
