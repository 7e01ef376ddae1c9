//! Works out from a page's history what the page should hold. Nothing here sends a request or
//! waits: `write.rs` fetches what [`plan`] asks for, and does what it says.
//!
//! XWiki has no conditional write, so a save can displace others. Each of ours names in its comment
//! the version that it was made from. Replaying the saves in order, each as the change from its own
//! base, gives one text and one verdict per save, the same for every process that looks. So writers
//! repair one another's collisions, and no change is made twice.
//!
//! That holds only if all start their replay at the same save. So the history alone decides where
//! that is: never when a process looks, or how far back it reads.

mod ledger;
mod merge;
mod plan;
mod replay;
#[cfg(test)]
mod simulation;

pub(crate) use ledger::{Ledger, OwnSave};
pub(crate) use merge::State;
pub(crate) use plan::{Repair, Settled, Verdict, plan};
pub(crate) use replay::{Missing, Texts};
