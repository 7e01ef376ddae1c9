//! The arguments and the reply of a section edit, for every tool that makes one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wikismith_markup::Reach;
use wikismith_markup::edit::{Operation, Side};
use wikismith_wiki::{Applied, Edit, Error, Result};

use super::budget::merge;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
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
            Self::InsertBefore | Self::InsertAfter | Self::Rename => &[],
            Self::MoveBefore | Self::MoveAfter => &["target_anchor"],
            Self::SetLevel => &["level"],
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct EditOptions {
    /// Default: replace (the body), or replace_text if old_text is given. Inserted text starts
    /// with a heading. move_*, set_level and delete take no text
    operation: Option<OperationName>,
    /// Literal text that occurs once in the body
    old_text: Option<String>,
    /// For move_*
    target_anchor: Option<String>,
    /// For set_level
    level: Option<usize>,
    #[serde(default)]
    include_subsections: bool,
    /// Allow a replace that drops much of a long text
    #[serde(default)]
    allow_shrink: bool,
}

impl EditOptions {
    /// The names of the options that are set.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("operation", self.operation.is_some()),
            ("old_text", self.old_text.is_some()),
            ("target_anchor", self.target_anchor.is_some()),
            ("level", self.level.is_some()),
            ("include_subsections", self.include_subsections),
            ("allow_shrink", self.allow_shrink),
        ];
        options.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    /// `text_name` is what the tool calls its new text.
    pub fn edit<'a>(
        &'a self,
        section: &'a str,
        (text_name, text): (&str, Option<&'a str>),
        expected_version: Option<&'a str>,
    ) -> Result<Edit<'a>> {
        use OperationName as Name;
        let name = self.operation.unwrap_or(if self.old_text.is_some() {
            Name::ReplaceText
        } else {
            Name::Replace
        });
        let refuse = |problem: &str, argument: &str| {
            let takes: Vec<&str> = name
                .takes_text()
                .then_some(text_name)
                .into_iter()
                .chain(name.options().iter().copied())
                .collect();
            Error::invalid(
                format!("The operation {} {problem} `{argument}`", json!(name)),
                format!("It takes: {}.", takes.join(", ")),
            )
        };
        let ignored =
            self.given().find(|option| *option != "operation" && !name.options().contains(option));
        if let Some(ignored) = ignored.or(text.filter(|_| !name.takes_text()).map(|_| text_name)) {
            return Err(refuse("would ignore", ignored));
        }
        let text = || text.ok_or_else(|| refuse("needs", text_name));
        let target =
            || self.target_anchor.as_deref().ok_or_else(|| refuse("needs", "target_anchor"));
        let operation = match name {
            Name::Replace => Operation::Replace { text: text()? },
            Name::ReplaceText => Operation::ReplaceText {
                old: self.old_text.as_deref().ok_or_else(|| refuse("needs", "old_text"))?,
                new: text()?,
            },
            Name::Append => Operation::Append { text: text()? },
            Name::InsertBefore => Operation::Insert { side: Side::Before, text: text()? },
            Name::InsertAfter => Operation::Insert { side: Side::After, text: text()? },
            Name::Rename => Operation::Rename { text: text()? },
            Name::MoveBefore => Operation::Move { side: Side::Before, target: target()? },
            Name::MoveAfter => Operation::Move { side: Side::After, target: target()? },
            Name::SetLevel => {
                Operation::SetLevel { level: self.level.ok_or_else(|| refuse("needs", "level"))? }
            }
            Name::Delete => Operation::Delete,
        };
        Ok(Edit {
            section,
            operation,
            reach: Reach::of(self.include_subsections),
            allow_shrink: self.allow_shrink,
            expected_version,
        })
    }
}

/// A dry run has no version: one only comes with text that was read.
pub fn edit_reply(head: Value, applied: Applied, is_saved: bool) -> Value {
    let Applied { written, section } = applied;
    let (anchor, version) = section.unzip();
    let saved = json!({
        "version": written.page.version,
        "section_anchor": anchor,
        "section_version": version,
        "previous_revision": written.previous_revision,
    });
    let head = merge(
        merge(head, json!({"changed": written.changed})),
        if is_saved { saved } else { json!({"dry_run": true}) },
    );
    merge(head, json!({"notice": written.notice, "diff": written.diff}))
}
