//! What a flavour says of itself in the manual.

/// What a flavour knows, in Markdown. A text is empty where it has nothing of that kind.
pub(crate) struct Coverage {
    pub marker: &'static str,
    pub links: &'static str,
    pub includes: &'static str,
    pub navigation: &'static str,
    pub translations: &'static str,
    /// Where `redirect` records an old address.
    pub redirects: &'static str,
    pub unchecked: &'static str,
    /// What is neither checked nor repaired.
    pub unseen: &'static str,
}
