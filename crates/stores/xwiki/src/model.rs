//! What XWiki's REST API sends and takes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use wikismith_markup::Syntax;
use wikismith_wiki::{RevisionId, Version};

/// XWiki's `major.minor`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Number(u32, u32);

impl Number {
    pub const FIRST: Self = Self(1, 1);

    /// What a minor save makes of this version, when no other save comes between.
    pub fn next_minor(self) -> Self {
        Self(self.0, self.1.saturating_add(1))
    }

    /// What a major save makes of this version, even if minor ones come between.
    pub fn next_major(self) -> Self {
        Self(self.0.saturating_add(1), 1)
    }

    pub fn version(self) -> Version {
        Version::new(self.to_string())
    }

    pub fn id(self) -> RevisionId {
        RevisionId::new(self.to_string())
    }
}

impl FromStr for Number {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('.');
        let number = parts.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        number.map(|(major, minor)| Self(major, minor)).ok_or("a version is two numbers, as in 4.1")
    }
}

impl TryFrom<String> for Number {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    value: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_default())
}

/// A page, or one revision of it.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Document {
    pub id: String,
    /// Rendered as HTML, so never written back.
    #[serde(default, deserialize_with = "or_default")]
    title: String,
    pub raw_title: Option<String>,
    pub syntax: String,
    pub content: String,
    pub version: Number,
    #[serde(default, deserialize_with = "or_default")]
    pub hidden: bool,
    #[serde(default, deserialize_with = "or_default")]
    pub created: i64,
    /// Empty but for a translation.
    #[serde(default, deserialize_with = "or_default")]
    pub language: String,
    #[serde(default, deserialize_with = "or_default")]
    translations: Translations,
    /// They come only where they are asked for.
    #[serde(default, deserialize_with = "or_default")]
    objects: Objects,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Translations {
    translations: Vec<Translation>,
    default: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
struct Translation {
    language: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Objects {
    object_summaries: Vec<Object>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object {
    class_name: String,
    #[serde(default, deserialize_with = "or_default")]
    properties: Vec<Property>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ViewRule {
    pub allows: bool,
    pub whom: String,
}

impl Object {
    fn value(&self, name: &str) -> &str {
        let property = self.properties.iter().find(|property| property.name == name);
        property.and_then(|property| property.value.as_deref()).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Deserialize)]
struct Property {
    name: String,
    value: Option<String>,
}

impl Document {
    /// Its languages other than the default one.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        let Translations { translations, default } = &self.translations;
        let all = translations.iter().map(|one| one.language.as_str());
        all.filter(move |name| Some(*name) != default.as_deref())
    }

    pub fn object_classes(&self) -> impl Iterator<Item = &str> {
        self.objects.object_summaries.iter().map(|object| object.class_name.as_str())
    }

    /// Its objects of this class that allow or deny viewing.
    pub fn view_rules(&self, class: &str) -> Vec<ViewRule> {
        let objects = self.objects.object_summaries.iter().filter(|one| one.class_name == class);
        let rule = |object: &Object| ViewRule {
            allows: object.value("allow") != "0",
            whom: ["users", "groups"].map(|name| object.value(name)).join("\n"),
        };
        objects.filter(|object| object.value("levels").contains("view")).map(rule).collect()
    }

    /// Where XWiki sends the page's readers. It ignores a redirect without a location.
    pub fn redirect(&self) -> Option<&str> {
        let mut objects = self.objects.object_summaries.iter();
        let object = objects.find(|object| object.class_name == "XWiki.RedirectClass")?;
        Some(object.value("location").trim()).filter(|location| !location.is_empty())
    }

    /// Takes the objects of the same page in its default language, which are those of all.
    pub fn with_objects_of(self, original: Option<Self>) -> Self {
        Self { objects: original.map(|page| page.objects).unwrap_or_default(), ..self }
    }

    /// The title as a reader sees it. The stored one is exact, unless it is empty or Velocity.
    pub fn plain_title(&self) -> String {
        match &self.raw_title {
            Some(raw) if !raw.is_empty() && !raw.contains(['$', '#']) => raw.clone(),
            _ => html_escape::decode_html_entities(&self.title).into_owned(),
        }
    }
}

/// That of a new page, and of one whose own is not known.
pub(crate) const DEFAULT_SYNTAX: &str = "xwiki/2.1";

/// `name` is such as `xwiki/2.1`.
pub(crate) fn syntax_of(name: &str) -> Syntax {
    match name {
        "xwiki/2.0" | "xwiki/2.1" => Syntax::XWiki,
        name if name.starts_with("markdown") => Syntax::Markdown,
        _ => Syntax::Other,
    }
}

/// The body of a PUT.
#[derive(Serialize)]
pub(crate) struct SaveBody<'a> {
    #[serde(flatten)]
    pub fields: Fields<'a>,
    pub comment: &'a str,
}

/// What a save sets. XWiki keeps what is left out, except for `hidden`.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Fields<'a> {
    pub content: &'a str,
    pub hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub syntax: Option<&'a str>,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct HistoryEntry {
    pub version: Number,
    /// Milliseconds since the epoch.
    #[serde(default, deserialize_with = "or_default")]
    pub modified: i64,
    #[serde(default, deserialize_with = "or_default")]
    pub modifier: String,
    #[serde(default, deserialize_with = "or_default")]
    pub comment: String,
}

/// A search hit. Its title is plain text.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Summary {
    /// With its wiki's prefix.
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub title: String,
    #[serde(default, deserialize_with = "or_default")]
    pub score: f32,
    /// Empty but for a translation.
    #[serde(default, deserialize_with = "or_default")]
    pub language: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Tag {
    pub name: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Batch<Item> {
    #[serde(
        rename = "historySummaries",
        alias = "pageSummaries",
        alias = "searchResults",
        alias = "attachments",
        alias = "tags"
    )]
    pub items: Vec<Item>,
}
