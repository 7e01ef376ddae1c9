//! Which sections of documents a change to code bears on. It knows no programming language, and
//! does no I/O.
//!
//! Internal to Wikismith. The [`ChangedFile`]s become a [`Change`], and each section a [`Profile`]
//! of what it shares with that. [`measure`] turns those into [`Signals`], and [`rank`] weighs them.

mod change;
mod files;
mod hunks;
mod lines;
mod lost;
mod profile;
mod rank;
mod reasons;
mod records;
mod signals;
mod weights;
mod words;

pub use change::Change;
pub use files::{ChangedFile, is_generated, is_generated_text, is_prose};
pub use lost::LostNames;
pub use profile::Profile;
pub use rank::{Declared, Ranked, Sections, rank};
pub use reasons::{ChangeKind, Reason};
pub use records::{is_record, lists_releases};
pub use signals::{SIGNAL_NAMES, Signals, measure};
pub use weights::Weights;
pub use words::find_name;
