//! Pure text: outlines, edits, links, front matter, line ranges and diffs.
//!
//! Internal to Wikismith. Nothing here does I/O, and parsing never fails.

mod compare;
mod dialect;
mod diff;
mod docutils_ids;
pub mod edit;
pub mod front_matter;
mod heading;
pub mod lines;
mod link;
pub mod markdown;
mod meaning;
mod merge;
mod outline;
mod parcel;
mod protected;
pub mod render;
pub mod rst;
pub mod section_diff;
mod section_map;
pub mod sphinx;
mod survey;
mod syntax;
pub mod wikitext;
pub mod word_diff;
pub mod xwiki;

pub use dialect::Dialect;
pub use diff::{changed_lines, changed_runs, unified_diff, without_moved_lines};
pub use docutils_ids::docutils_id;
pub use heading::Heading;
pub use link::{Directive, Link, LinkRole, LinkStyle, Splice, splice};
pub use meaning::{Definition, Marker, Meaning};
pub use merge::{OnOverlap, merge};
pub use outline::{FRONT_MATTER, FindError, Outline, OutlineEntry, Reach, SectionId, TOP};
pub use parcel::Parcel;
pub use protected::Protected;
pub use section_map::SectionMap;
pub use survey::{Anchor, Survey};
pub use syntax::Syntax;
