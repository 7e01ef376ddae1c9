//! What a link asks for, in terms that need no knowledge of the other pages.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The hash of a name by which a link finds a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkKey(#[serde(with = "postcard::fixint::le")] u64);

impl LinkKey {
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }

    pub(crate) fn shortened(self) -> u32 {
        self.0 as u32
    }

    pub fn all(names: &[String]) -> Vec<Self> {
        names.iter().map(|name| Self::new(name)).collect()
    }
}

/// The key of the page that has a label. Whatever becomes of that page, the label finds it.
pub fn label_key(name: &str) -> String {
    format!("{LABEL}{name}")
}

pub(crate) const LABEL: &str = "label:";

/// What a link looks as if it leads to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetKind {
    #[default]
    Page,
    /// A place in the page that holds the link.
    OwnPage,
    File,
}

/// What it means if a link finds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IfMissing {
    #[default]
    Broken,
    /// The builder makes the target without a source, as it does a redirect.
    Served,
    /// Then it was no reference, but text that looks like one.
    NoReference,
    Unchecked(Doubt),
}

/// Why a reference can be called neither good nor broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    Template,
    Plugin,
    Theme,
    Bundler,
    Ignored,
    Elsewhere,
    LiveSite,
    UnknownBuilder,
    GeneratedText,
    InsideFile,
    Inventory,
    Syntax,
    Macro,
    Withheld,
    TooMany,
    Report,
}

impl Doubt {
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::Template => "a template fills in the target",
            Self::Plugin => "a plugin or the builder may make the target",
            Self::Theme => "the theme decides where the target is, or supplies it",
            Self::Bundler => "the bundler decides which file is meant",
            Self::Ignored => "git ignores the missing target, so a build step may make it",
            Self::Elsewhere => "the target lies outside the pages that this wiki holds",
            Self::LiveSite => "the published site may have more than this folder does",
            Self::UnknownBuilder => "only the site's builder knows such addresses",
            Self::GeneratedText => "an include or a plugin may give the page that anchor",
            Self::InsideFile => "the place that is named lies in a file that is no page",
            Self::Inventory => "intersphinx or autodoc may supply the target",
            Self::Syntax => "it stands for the links in a page whose syntax is not read",
            Self::Macro => "a script or a macro decides what becomes of it",
            Self::Withheld => "its target cannot be read from here",
            Self::TooMany => "too many targets would have to be read from the server",
            Self::Report => "the wiki's own report of missing pages is not whole",
        }
    }
}

/// The part of a file that an include asks for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    /// The file must have at least this many lines.
    UpToLine(usize),
    /// A line of the file must have this marker, followed by this name.
    Named { marker: String, name: String },
}

impl Part {
    pub(crate) fn is_in(&self, text: &str) -> bool {
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        match self {
            Self::UpToLine(last) => text.lines().count() >= *last,
            Self::Named { marker, name } => text.split(marker.as_str()).skip(1).any(|after| {
                let rest = after.trim_start_matches(' ').strip_prefix(name.as_str());
                rest.is_some_and(|rest| !rest.starts_with(is_in_name))
            }),
        }
    }
}

/// Links and pages meet through keys: opaque strings that both sides can compute alone.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkTarget<Key = String> {
    pub kind: TargetKind,
    pub if_missing: IfMissing,
    /// The keys of the page that it asks for, best first.
    pub keys: Vec<Key>,
    /// How many of the first keys take the `#` for a part of the page's name, as in `C# notes`.
    pub keys_with_hash: usize,
    /// The files or folders that it may mean if it finds no page, by their paths from the top.
    pub files: Vec<String>,
    /// Failing those, it means a file whose path ends so, in any letter case.
    pub file_ending: Option<String>,
    /// Whether that is a whole path, with its folders as a site spells them in addresses.
    pub is_ending_an_address: bool,
    /// How many of the last keys, and of the last files, are guesses. Each stands for a rule that
    /// some builders have, and a link that is found by one must go on being found by that one.
    pub guesses: (u8, u8),
    /// The anchor that it names, decoded.
    pub fragment: Option<String>,
    /// Whether it is followed on the repository's host, which gives headings GitHub's ids.
    pub is_on_host: bool,
    pub part: Option<Box<Part>>,
    /// The target as it is written, where the link holds more than that, such as a label.
    pub written: Option<String>,
    /// How lint names the missing page, where that is not as it is written.
    pub wanted: Option<String>,
}

impl<Key> LinkTarget<Key> {
    /// The anchor that it names, given the position of the key that found its page.
    pub(crate) fn anchor(&self, key: Option<usize>) -> Option<&str> {
        self.fragment.as_deref().filter(|_| key.is_none_or(|key| key >= self.keys_with_hash))
    }
}

impl LinkTarget {
    pub fn own_page(fragment: Option<String>) -> Self {
        Self { kind: TargetKind::OwnPage, fragment, ..Self::default() }
    }

    pub(crate) fn hashed(&self) -> LinkTarget<LinkKey> {
        self.clone().into_hashed()
    }

    pub(crate) fn into_hashed(mut self) -> LinkTarget<LinkKey> {
        // An empty path is also that of the page's folder, whose index page it must not link to.
        if self.kind == TargetKind::OwnPage {
            (self.keys, self.guesses.0) = (Vec::new(), 0);
        }
        LinkTarget {
            kind: self.kind,
            if_missing: self.if_missing,
            keys: LinkKey::all(&self.keys),
            keys_with_hash: self.keys_with_hash,
            files: self.files,
            file_ending: self.file_ending,
            is_ending_an_address: self.is_ending_an_address,
            guesses: self.guesses,
            fragment: self.fragment,
            is_on_host: self.is_on_host,
            part: self.part,
            written: self.written,
            wanted: self.wanted,
        }
    }
}
