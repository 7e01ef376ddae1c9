//! What follows from a write to a wiki on a server, whose pages are read and saved one by one.

pub(super) mod companions;
pub(super) mod left;
pub(super) mod references;
mod sources;
