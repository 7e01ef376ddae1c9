//! Replies as text for a person.

pub mod affected;
mod annotation;
mod approval;
pub mod failure;
mod files;
pub mod findings;
pub mod jobs;
mod lists;
pub mod readable;
pub mod reading;
pub mod report;
pub mod tokens;
pub mod wikis;
pub mod writes;
