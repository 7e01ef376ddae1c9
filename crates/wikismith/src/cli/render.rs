//! Replies as text for a person.

pub mod failure;
mod lists;
pub mod readable;
mod reading;
pub mod report;
mod writes;
