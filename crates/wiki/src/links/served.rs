//! Links in a wiki on a server, of which we hold no catalog. The pages that matter to one call are
//! read one by one, and the kind of wiki says what their links mean.

pub(crate) mod check;
pub(crate) mod fetched;
pub(crate) mod repair;
pub(crate) mod rules;
