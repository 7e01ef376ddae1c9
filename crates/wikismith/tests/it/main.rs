//! Tests of the built binary. They share one target, since each target costs a link.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod local_store;
mod support;
