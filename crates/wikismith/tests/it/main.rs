//! Tests of the built binary. They share one target, since each target costs a link.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod approval;
mod architecture;
mod bad_input;
mod bounds;
mod capabilities;
#[cfg(target_os = "linux")]
mod case_folding;
mod cli;
mod code;
mod concurrency;
mod conformance;
#[cfg(target_os = "linux")]
mod disk_failures;
mod docs;
mod doctor;
mod editing;
mod every_write;
mod files;
mod flavours;
mod folder_store;
mod forgejo;
mod git;
mod hand_written;
mod history;
mod hooks;
mod http;
mod jobs;
#[cfg(unix)]
mod kills;
#[cfg(unix)]
mod large_folder;
mod links;
mod local_store;
mod mediawiki;
mod named_wikis;
#[cfg(unix)]
mod ownership;
mod people;
mod protocol;
mod random_calls;
mod rcs;
mod released_formats;
mod review;
mod round_trips;
mod search;
mod setup;
#[cfg(unix)]
mod shared_folder;
mod support;
mod undo_and_move;
mod xwiki;
