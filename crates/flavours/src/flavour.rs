//! The names of the flavours.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// The program whose rules a folder of Markdown follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Flavour {
    /// Files as GitHub shows them.
    GitHub,
    Obsidian,
    MkDocs,
    MdBook,
    Docusaurus,
    Hugo,
    Sphinx,
    VitePress,
    Starlight,
    Jekyll,
    Zensical,
    /// A site whose builder we do not know.
    Generic,
}

impl Flavour {
    pub const ALL: [Self; 12] = [
        Self::GitHub,
        Self::Obsidian,
        Self::MkDocs,
        Self::MdBook,
        Self::Docusaurus,
        Self::Hugo,
        Self::Sphinx,
        Self::VitePress,
        Self::Starlight,
        Self::Jekyll,
        Self::Zensical,
        Self::Generic,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::Obsidian => "obsidian",
            Self::MkDocs => "mkdocs",
            Self::MdBook => "mdbook",
            Self::Docusaurus => "docusaurus",
            Self::Hugo => "hugo",
            Self::Sphinx => "sphinx",
            Self::VitePress => "vitepress",
            Self::Starlight => "starlight",
            Self::Jekyll => "jekyll",
            Self::Zensical => "zensical",
            Self::Generic => "generic",
        }
    }
}

impl fmt::Display for Flavour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("There is no flavour {0:?}. The flavours are {names}", names = Flavour::ALL.map(Flavour::name).join(", "))]
pub struct UnknownFlavour(pub String);

impl FromStr for Flavour {
    type Err = UnknownFlavour;

    fn from_str(name: &str) -> Result<Self, UnknownFlavour> {
        let is_named = |flavour: &Self| flavour.name().eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| UnknownFlavour(name.to_owned()))
    }
}
