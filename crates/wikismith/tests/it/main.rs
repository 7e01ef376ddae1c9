//! Tests of the built binary. They share one target, since each target costs a link.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod approval;
mod bad_input;
mod bounds;
mod capabilities;
#[cfg(target_os = "linux")]
mod case_folding;
mod cli;
mod concurrency;
mod conformance;
mod docs;
#[cfg(target_os = "linux")]
mod faults;
mod field_reports;
mod files;
mod flavours;
mod folder_store;
mod forgejo;
mod frozen;
mod git;
mod hand_written;
mod history;
mod hooks;
mod http;
mod jobs;
#[cfg(unix)]
mod kills;
mod links;
mod local_store;
mod mediawiki;
mod model;
mod named_wikis;
#[cfg(unix)]
mod ownership;
mod promises;
mod protocol;
mod rcs;
mod review;
mod round_trips;
mod search;
mod setup;
mod shape;
mod support;
mod trial;
mod undo_and_move;
mod xwiki;
