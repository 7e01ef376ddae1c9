//! What a wiki says about itself. It is asked once.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use wikismith_markup::Syntax;
use wikismith_markup::wikitext::Wikitext;
use wikismith_wiki::{Comment, Error, ErrorKind, PageId, Result, Space, paths};

pub(crate) const MAIN_NAMESPACE: i32 = 0;
/// Without a colon in front, a link into one of these shows a file or puts its page on a list.
const EMBEDDING_NAMESPACES: [i32; 2] = [6, 14];
/// Its pages are the wiki's own menus, messages and scripts.
pub(crate) const INTERFACE_NAMESPACE: i32 = 8;
pub(crate) const WIKITEXT: &str = "wikitext";
/// What MediaWiki's forms call the namespace that has no name.
const MAIN_NAME: &str = "(Main)";

#[derive(Deserialize)]
#[serde(from = "SiteInfo")]
pub(crate) struct Site {
    pub general: General,
    /// The account's name, as history shows it.
    pub user: String,
    pub may_delete: bool,
    pub syntax: Syntax,
    /// Those that an upload may have.
    pub file_extensions: Vec<String>,
    /// In the order of their numbers.
    namespaces: Vec<Namespace>,
    /// The words that start a redirect, such as `#REDIRECT`, in lower case.
    redirect_words: Vec<String>,
    /// In lower case, the prefixes of the titles that name no stored page of this wiki.
    other_prefixes: HashSet<String>,
}

/// What the title in a link names.
pub(crate) enum Title {
    /// By its title as the wiki spells it.
    Page(String),
    /// A page of another wiki, one that the wiki makes itself, or something that is no link.
    Other,
}

#[derive(Deserialize)]
pub(crate) struct General {
    /// Such as `MediaWiki 1.43.9`.
    pub generator: String,
    pub mainpage: String,
    #[serde(default)]
    pub uploadsenabled: bool,
}

pub(crate) struct Namespace {
    pub number: i32,
    pub name: String,
    /// All that it answers to, in lower case.
    aliases: Vec<String>,
    has_subpages: bool,
    /// Whether each title starts with a capital letter.
    is_capitalised: bool,
}

impl Site {
    /// The namespace that a title starts with, unless that is the main one.
    pub fn prefix_of(&self, title: &str) -> Option<&Namespace> {
        self.named(title.split_once(':')?.0).filter(|found| found.number != MAIN_NAMESPACE)
    }

    pub fn space_of(&self, id: &PageId) -> Result<Space> {
        Ok(Space::new(self.prefix_of(id.as_str()).map_or(MAIN_NAME, |found| &found.name))?)
    }

    pub fn is_in(&self, space: &Space, id: &PageId) -> bool {
        let own = self.prefix_of(id.as_str()).map_or(MAIN_NAMESPACE, |found| found.number);
        self.namespaces_in(space).is_ok_and(|all| all.iter().any(|found| found.number == own))
    }

    /// The top stands for all that can hold pages.
    pub fn namespaces_in(&self, space: &Space) -> Result<Vec<&Namespace>> {
        if space.is_top() {
            return Ok(self.namespaces.iter().collect());
        }
        let found = self.named(space.as_str().trim_end_matches(':')).ok_or_else(|| {
            let others = self.namespaces.iter().skip(1).map(|namespace| &*namespace.name);
            let names: Vec<&str> = [MAIN_NAME].into_iter().chain(others).collect();
            let message = format!("This wiki has no namespace {:?}", space.as_str());
            Error::new(ErrorKind::NotFound, message, format!("Use one of: {}.", names.join(", ")))
        })?;
        Ok(vec![found])
    }

    pub fn comment(&self, account: &str, text: &str) -> Comment {
        Comment::parse(text, account.to_owned(), account == self.user)
    }

    /// The title that a page with this text sends its readers to.
    pub fn redirect_target<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (word, rest) = text.trim_start().split_once("[[")?;
        let word = word.trim_end().trim_end_matches(':').trim_end().to_lowercase();
        self.redirect_words.contains(&word).then(|| rest.split(['|', ']']).next())?
    }

    /// `written` stands in a link in the page `from`, and has no anchor.
    pub fn title_in_link(&self, written: &str, from: &PageId) -> Title {
        let words =
            written.split(|c: char| c == '_' || c.is_whitespace()).filter(|word| !word.is_empty());
        let spaced = words.collect::<Vec<_>>().join(" ");
        let title = spaced.trim_start_matches([':', ' ']);
        let own = self.prefix_of(from.as_str()).or(self.namespaces.first());
        if title.is_empty() {
            return Title::Page(from.to_string());
        } else if (spaced.starts_with('/') || spaced.starts_with("../"))
            && own.is_some_and(|own| own.has_subpages)
        {
            return Title::Page(paths::join(from.as_str(), spaced.trim_matches('/')));
        }
        let (prefix, rest) = title.split_once(':').unwrap_or(("", title));
        let (namespace, name) = match self.prefix_of(title) {
            Some(found)
                if EMBEDDING_NAMESPACES.contains(&found.number) && !spaced.starts_with(':') =>
            {
                return Title::Other;
            }
            Some(found) => (Some(found), rest.trim_start()),
            None if self.other_prefixes.contains(&prefix.trim_end().to_lowercase()) => {
                return Title::Other;
            }
            None => (self.namespaces.first(), title),
        };
        let Some(namespace) = namespace.filter(|_| !title.contains("://")) else {
            return Title::Other;
        };
        let (first, others) = name.split_at(name.chars().next().map_or(0, char::len_utf8));
        // A letter such as `ß` has no capital of one character, and stays.
        let capital = Some(first.to_uppercase())
            .filter(|capital| namespace.is_capitalised && capital.chars().count() == 1);
        let colon = if namespace.name.is_empty() { "" } else { ":" };
        Title::Page([&namespace.name, colon, capital.as_deref().unwrap_or(first), others].concat())
    }

    fn named(&self, name: &str) -> Option<&Namespace> {
        let name = name.replace('_', " ").trim().to_lowercase();
        self.namespaces.iter().find(|namespace| namespace.aliases.contains(&name))
    }
}

#[derive(Deserialize)]
struct SiteInfo {
    general: General,
    userinfo: UserInfo,
    namespaces: HashMap<String, NamespaceInfo>,
    namespacealiases: Vec<NamespaceAlias>,
    extensiontags: Vec<String>,
    magicwords: Vec<MagicWord>,
    fileextensions: Vec<FileExtension>,
    interwikimap: Vec<Interwiki>,
}

#[derive(Deserialize)]
struct Interwiki {
    prefix: String,
}

#[derive(Deserialize)]
struct FileExtension {
    ext: String,
}

#[derive(Deserialize)]
struct UserInfo {
    name: String,
    rights: Vec<String>,
}

#[derive(Deserialize)]
struct NamespaceInfo {
    id: i32,
    name: String,
    canonical: Option<String>,
    case: String,
    #[serde(default)]
    subpages: bool,
}

#[derive(Deserialize)]
struct NamespaceAlias {
    id: i32,
    alias: String,
}

#[derive(Deserialize)]
struct MagicWord {
    name: String,
    aliases: Vec<String>,
}

impl From<SiteInfo> for Site {
    fn from(info: SiteInfo) -> Self {
        let namespace = |NamespaceInfo { id, name, canonical, case, subpages }| {
            let aliases = info.namespacealiases.iter().filter(|alias| alias.id == id);
            let mut aliases: Vec<&str> = aliases.map(|alias| &*alias.alias).collect();
            aliases.extend([&*name].into_iter().chain(canonical.as_deref()));
            if id == MAIN_NAMESPACE {
                aliases.extend([MAIN_NAME, "Main"]);
            }
            let aliases = aliases.into_iter().map(str::to_lowercase).collect();
            Namespace {
                number: id,
                name,
                aliases,
                has_subpages: subpages,
                is_capitalised: case == "first-letter",
            }
        };
        let all = info.namespaces.into_values().map(namespace);
        let (mut namespaces, special): (Vec<_>, Vec<_>) =
            all.partition(|found| found.number >= MAIN_NAMESPACE);
        let other_wikis = info.interwikimap.into_iter().map(|wiki| wiki.prefix);
        let other_prefixes =
            special.into_iter().flat_map(|found| found.aliases).chain(other_wikis).collect();
        namespaces.sort_by_key(|namespace| namespace.number);

        // A syntax is a plain value that every page copies, so these live as long as the process.
        let tags = info.extensiontags.iter().map(|tag| tag.trim_matches(['<', '>']).to_lowercase());
        let extension_tags = tags.map(|tag| &*tag.leak()).collect::<Vec<_>>().leak();
        let redirect = info.magicwords.iter().filter(|word| word.name == "redirect");
        Self {
            general: info.general,
            may_delete: info.userinfo.rights.iter().any(|right| right == "delete"),
            user: info.userinfo.name,
            syntax: Syntax::Wikitext(Wikitext { extension_tags }),
            file_extensions: info.fileextensions.into_iter().map(|file| file.ext).collect(),
            namespaces,
            other_prefixes,
            redirect_words: redirect
                .flat_map(|word| &word.aliases)
                .map(|w| w.to_lowercase())
                .collect(),
        }
    }
}
