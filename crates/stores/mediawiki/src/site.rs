//! What a wiki says about itself. It is asked once.

use std::collections::HashMap;

use serde::Deserialize;
use wikismith_markup::Syntax;
use wikismith_markup::wikitext::Wikitext;
use wikismith_wiki::{Error, ErrorKind, PageId, Result, Space};

pub(crate) const MAIN_NAMESPACE: i32 = 0;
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
    pub syntax: Syntax,
    /// Those that an upload may have.
    pub file_extensions: Vec<String>,
    /// In the order of their numbers.
    namespaces: Vec<Namespace>,
    /// The words that start a redirect, such as `#REDIRECT`, in lower case.
    redirect_words: Vec<String>,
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

    /// The title that a page with this text sends its readers to.
    pub fn redirect_target<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (word, rest) = text.trim_start().split_once("[[")?;
        let word = word.trim_end().trim_end_matches(':').trim_end().to_lowercase();
        self.redirect_words.contains(&word).then(|| rest.split(['|', ']']).next())?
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
}

#[derive(Deserialize)]
struct FileExtension {
    ext: String,
}

#[derive(Deserialize)]
struct UserInfo {
    name: String,
}

#[derive(Deserialize)]
struct NamespaceInfo {
    id: i32,
    name: String,
    canonical: Option<String>,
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
        let namespace = |NamespaceInfo { id, name, canonical }| {
            let aliases = info.namespacealiases.iter().filter(|alias| alias.id == id);
            let mut aliases: Vec<&str> = aliases.map(|alias| &*alias.alias).collect();
            aliases.extend([&*name].into_iter().chain(canonical.as_deref()));
            if id == MAIN_NAMESPACE {
                aliases.extend([MAIN_NAME, "Main"]);
            }
            let aliases = aliases.into_iter().map(str::to_lowercase).collect();
            Namespace { number: id, name, aliases }
        };
        let stored = info.namespaces.into_values().filter(|found| found.id >= MAIN_NAMESPACE);
        let mut namespaces: Vec<Namespace> = stored.map(namespace).collect();
        namespaces.sort_by_key(|namespace| namespace.number);

        // A syntax is a plain value that every page copies, so these live as long as the process.
        let tags = info.extensiontags.iter().map(|tag| tag.trim_matches(['<', '>']).to_lowercase());
        let extension_tags = tags.map(|tag| &*tag.leak()).collect::<Vec<_>>().leak();
        let redirect = info.magicwords.iter().filter(|word| word.name == "redirect");
        Self {
            general: info.general,
            user: info.userinfo.name,
            syntax: Syntax::Wikitext(Wikitext { extension_tags }),
            file_extensions: info.fileextensions.into_iter().map(|file| file.ext).collect(),
            namespaces,
            redirect_words: redirect
                .flat_map(|word| &word.aliases)
                .map(|w| w.to_lowercase())
                .collect(),
        }
    }
}
