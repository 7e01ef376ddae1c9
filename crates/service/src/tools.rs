//! The operations, by toolset, and the arguments and replies that several of them share.

pub mod approval;
pub mod content;
pub mod diff;
pub mod edit;
pub mod files;
pub mod forgejo;
pub mod local;
pub mod pages;
pub mod read;
