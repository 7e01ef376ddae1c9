//! Tests of the built binary. They share one target, since each target costs a link.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod bad_input;
mod bounds;
mod cli;
mod concurrency;
mod conformance;
#[cfg(target_os = "linux")]
mod faults;
mod field_reports;
mod forgejo;
mod hand_written;
mod http;
#[cfg(unix)]
mod kills;
mod local_store;
mod model;
mod protocol;
mod rcs;
mod support;
mod xwiki;
