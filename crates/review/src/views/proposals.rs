//! The writes that wait for approval, as a queue, and deciding them.

mod decide;
mod lists;
mod one;
mod row;

pub use self::decide::{approve, reject};
pub use self::lists::{count, list, selection};
pub use self::one::one;
