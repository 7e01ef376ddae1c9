//! What an operation declares about itself. Annotations, read-only mode and the audit log follow.

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Toolset {
    Local,
    Pages,
    Forgejo,
    Files,
}

impl Toolset {
    /// Whether its tools work on the wiki that a call names.
    pub fn takes_wiki(self) -> bool {
        matches!(self, Self::Pages | Self::Files)
    }
}

/// What an operation can do at worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Makes a new page, and touches no other.
    Adds,
    Changes,
}

impl Effect {
    pub fn writes(self) -> bool {
        self != Self::Reads
    }
}
