//! The arguments and the reply of a section edit, for every tool that makes one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_markup::Reach;
use wikismith_markup::edit::{Operation, Side};
use wikismith_wiki::steps::{Edit, EditedSection, Transfer};
use wikismith_wiki::{Done, Error, ExpectedVersion, Hint, Result, SectionVersion};

use crate::write::Shared;

/// The command line's help for the arguments that many writes share.
pub(crate) const PAGE_HELP: &str = "A page's id or title";
pub(crate) const VERSION_HELP: &str =
    "Refuse unless the page or section is still at this version [default: as it is now]";

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum OperationName {
    Replace,
    ReplaceText,
    Append,
    InsertBefore,
    InsertAfter,
    Rename,
    MoveBefore,
    MoveAfter,
    SetLevel,
    Delete,
    Extract,
    Set,
    Unset,
}

impl std::fmt::Display for OperationName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let value = clap::ValueEnum::to_possible_value(self);
        f.write_str(value.as_ref().map_or("", |value| value.get_name()))
    }
}

impl OperationName {
    pub fn takes_text(self) -> bool {
        !matches!(self, Self::MoveBefore | Self::MoveAfter | Self::SetLevel | Self::Delete)
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Replace => &["include_subsections", "allow_shrink"],
            Self::ReplaceText => &["old_text", "include_subsections"],
            Self::Append | Self::Delete => &["include_subsections"],
            Self::InsertBefore => &["old_text"],
            Self::InsertAfter | Self::Extract | Self::Set | Self::Unset => &[],
            Self::Rename => &["repair_links"],
            Self::MoveBefore | Self::MoveAfter => &["target_anchor", "target_page"],
            Self::SetLevel => &["level"],
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct EditOptions {
    /// Default: replace (the body), or replace_text if old_text is given. Inserted text starts with
    /// a heading; insert_before with old_text splits the section there. move_*, set_level and
    /// delete take no text. extract makes the section a new page, titled new_text, and leaves a
    /// link. In (front matter), set takes lines of key: value, and unset takes keys
    #[schemars(
        title = "Default: replace, or replace_text with old_text. insert_* text starts with a heading; insert_before with old_text splits there. extract makes a page titled new_text. set takes key: value lines, unset keys"
    )]
    #[arg(short, long, help = "[default: replace, or replace_text with --old-text]")]
    pub operation: Option<OperationName>,
    /// Literal text that occurs once in the body
    #[schemars(title = "Occurs once in the body")]
    #[arg(long, visible_alias = "old", allow_hyphen_values = true, value_name = "TEXT")]
    pub old_text: Option<String>,
    /// For move_*
    #[arg(long = "target", value_name = "SECTION", help = "The section to move beside")]
    pub target_anchor: Option<String>,
    /// For move_*: the page to move it to. Links follow
    #[schemars(title = "For move_*")]
    #[arg(long, value_name = "PAGE", help = "The page to move the section to")]
    pub target_page: Option<String>,
    /// For set_level
    #[arg(long)]
    pub level: Option<usize>,
    #[serde(default)]
    #[arg(long, help = "Work on the subsections too")]
    pub include_subsections: bool,
    /// Allow a replace that drops much of a long text
    #[serde(default)]
    #[arg(long)]
    pub allow_shrink: bool,
    /// Default true: links follow a changed anchor
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "false", hide_possible_values = true)]
    pub repair_links: Option<bool>,
}

pub(crate) enum Step<'a> {
    /// A change within the page.
    Edit(Edit<'a>),
    /// The section goes to another page.
    Transfer(Transfer<'a>),
}

impl EditOptions {
    /// The names of the options that are set.
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("operation", self.operation.is_some()),
            ("old_text", self.old_text.is_some()),
            ("target_anchor", self.target_anchor.is_some()),
            ("target_page", self.target_page.is_some()),
            ("level", self.level.is_some()),
            ("include_subsections", self.include_subsections),
            ("allow_shrink", self.allow_shrink),
            ("repair_links", self.repair_links == Some(true)),
        ];
        options.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    fn is_transfer(&self) -> bool {
        self.operation == Some(OperationName::Extract) || self.target_page.is_some()
    }

    /// For a tool that changes one page alone.
    pub(crate) fn edit<'a>(
        &'a self,
        section: &'a str,
        text: (&'static str, Option<&'a str>),
        expected_version: Option<&'a ExpectedVersion>,
    ) -> Result<Edit<'a>> {
        match self.step(section, text, expected_version)? {
            Step::Edit(edit) => Ok(edit),
            Step::Transfer(_) => Err(Error::invalid(
                "This tool changes one page alone",
                Hint::Naming("Move text between pages with {apply_edit}."),
            )),
        }
    }

    /// `text_name` is what the tool calls its new text.
    pub(crate) fn step<'a>(
        &'a self,
        section: &'a str,
        (text_name, text): (&'static str, Option<&'a str>),
        expected_version: Option<&'a ExpectedVersion>,
    ) -> Result<Step<'a>> {
        use OperationName as Name;
        let name = self.operation.unwrap_or(if self.old_text.is_some() {
            Name::ReplaceText
        } else {
            Name::Replace
        });
        let refuse = |problem: &str, argument: &str| {
            let text_argument = name.takes_text().then_some(text_name);
            let takes = text_argument.into_iter().chain(name.options().iter().copied()).collect();
            let message = format!("The operation \"{name}\" {problem} `{argument}`");
            Error::invalid(message, Hint::Takes(takes))
        };
        // Subsections always go along with a transfer, so it is no fault to ask for that.
        let splits = name == Name::InsertBefore && self.old_text.is_some();
        let is_taken = |option: &&str| {
            ["operation", "repair_links"].contains(option)
                || name.options().contains(option)
                || (splits || self.is_transfer()) && *option == "include_subsections"
        };
        let ignored = self.given().find(|option| !is_taken(option));
        if let Some(ignored) = ignored.or(text.filter(|_| !name.takes_text()).map(|_| text_name)) {
            return Err(refuse("would ignore", ignored));
        }
        let text = || text.ok_or_else(|| refuse("needs", text_name));
        let target =
            || self.target_anchor.as_deref().ok_or_else(|| refuse("needs", "target_anchor"));
        let transfer = |to| Ok(Step::Transfer(to));
        if let Some(page) = &self.target_page {
            let side = if name == Name::MoveBefore { Side::Before } else { Side::After };
            return transfer(Transfer::Beside {
                page,
                side,
                section: self.target_anchor.as_deref(),
            });
        }
        let operation = match name {
            Name::Extract => return transfer(Transfer::NewPage { title: text()? }),
            Name::Replace => Operation::Replace { text: text()? },
            Name::ReplaceText => Operation::ReplaceText {
                old: self.old_text.as_deref().ok_or_else(|| refuse("needs", "old_text"))?,
                new: text()?,
            },
            Name::Append => Operation::Append { text: text()? },
            Name::InsertBefore => match &self.old_text {
                Some(before) => Operation::Split { before, text: text()? },
                None => Operation::Insert { side: Side::Before, text: text()? },
            },
            Name::Set => Operation::Set { entries: text()? },
            Name::Unset => Operation::Unset { keys: text()? },
            Name::InsertAfter => Operation::Insert { side: Side::After, text: text()? },
            Name::Rename => Operation::Rename { text: text()? },
            Name::MoveBefore => Operation::Move { side: Side::Before, target: target()? },
            Name::MoveAfter => Operation::Move { side: Side::After, target: target()? },
            Name::SetLevel => {
                Operation::SetLevel { level: self.level.ok_or_else(|| refuse("needs", "level"))? }
            }
            Name::Delete => Operation::Delete,
        };
        Ok(Step::Edit(Edit {
            section,
            operation,
            reach: Reach::of(self.include_subsections),
            allow_shrink: self.allow_shrink,
            repair_links: self.repair_links,
            expected_version,
        }))
    }
}

/// The section that a saved edit has left, for the next edit to expect.
#[derive(Debug, Serialize)]
pub struct SectionNow {
    pub section_anchor: String,
    pub section_version: SectionVersion,
}

impl SectionNow {
    pub(crate) fn of(section: Option<EditedSection>, done: &Done, shared: &Shared) -> Option<Self> {
        let (section_anchor, section_version) =
            section.filter(|_| shared.is_saved())?.after(done)?;
        Some(Self { section_anchor, section_version })
    }
}
