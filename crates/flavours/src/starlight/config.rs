//! What `astro.config.mjs` says, with the modules that it imports.

use wikismith_wiki::{Result, paths};

use super::sidebar::{Sidebar, of_astro};
use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::project::{Marker, Project};
use crate::settings::{Document, Node, modules};
use crate::watched::Files;

/// Parts of the names of the plugins that add pages.
const PAGE_MAKERS: [&str; 7] =
    ["blog", "openapi", "typedoc", "versions", "changelogs", "obsidian", "tags"];

#[derive(Debug)]
pub(super) struct Config {
    pub url: SiteUrl,
    /// If not, a page is served as a file, and a relative link starts at the folder above it.
    has_folder_addresses: bool,
    pub public: String,
    pub languages: Languages,
    pub redirected: Vec<String>,
    pub makes_pages: bool,
    pub sidebar: Sidebar,
}

fn main_file(files: &Files, home: &str) -> Result<Option<Document>> {
    let mut names = ["mjs", "ts", "js", "mts"]
        .into_iter()
        .map(|ending| paths::join(home, &format!("astro.config.{ending}")));
    // A site without Starlight is none of ours, whether or not its settings parse.
    let path = names.find(|path| files.read(path).is_some_and(|text| text.contains("starlight")));
    Ok(path.map(|path| files.settings(&path)).transpose()?.flatten())
}

pub(crate) fn markers(files: &Files, home: &str) -> Result<Vec<Marker>> {
    let marker = |main: Document| {
        let sources = of_astro(&main).and_then(|all| all.get("srcDir")?.text()).unwrap_or("src");
        Marker::new(home, &format!("{sources}/content/docs"))
    };
    Ok(Vec::from_iter(main_file(files, home)?.map(marker)))
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let documents = modules::with_imports(
            &project.files,
            main_file(&project.files, &project.marker.home)?,
            &[],
        )?;
        let astro = documents.first().and_then(of_astro);
        let text = |path: &[&str]| astro.and_then(|all| all.at(path)?.text());
        let anywhere = |key| {
            documents
                .iter()
                .flat_map(|file| file.root.descendants())
                .find_map(|object| object.get(key))
        };

        let named = anywhere("locales").into_iter().flat_map(Node::keys).map(str::to_owned);
        let mut codes: Vec<String> = named.filter(|code| code != "<<").collect();
        // Where code makes the list, the folders show it.
        if codes.is_empty() && anywhere("locales").is_some() {
            codes = project
                .list("")
                .into_iter()
                .filter(|name| wikismith_wiki::language_codes::is_language(name))
                .collect();
            codes.extend((!codes.iter().any(|code| code == "en")).then(|| "root".to_owned()));
        }
        let default = anywhere("defaultLocale")
            .and_then(Node::text)
            .unwrap_or(if codes.iter().any(|code| code == "root") { "root" } else { "en" });
        let language = |code: &String| match &**code {
            "root" => Language::default(),
            _ => Language { code: code.to_lowercase(), folder: code.clone() },
        };
        let languages = Languages::new(
            codes.iter().map(language).collect(),
            if default == "root" { "" } else { default },
        );
        let site = astro.and_then(|all| all.get("site")?.texts().pop());
        let redirects = astro.and_then(|all| all.get("redirects"));
        let base = paths::join("", text(&["base"]).unwrap_or_default());
        let imports = documents.iter().flat_map(|file| file.root.texts());
        Ok(Self {
            has_folder_addresses: text(&["trailingSlash"]) != Some("never")
                && text(&["build", "format"]) != Some("file"),
            public: project.below_home(text(&["publicDir"]).unwrap_or("public")),
            redirected: redirects
                .into_iter()
                .flat_map(Node::keys)
                .map(|old| paths::join("", old))
                .collect(),
            makes_pages: imports
                .filter(|name| name.contains("starlight-"))
                .any(|name| PAGE_MAKERS.iter().any(|part| name.contains(part))),
            sidebar: Sidebar::new(project, &documents, (languages.clone(), base.clone())),
            url: SiteUrl { host: SiteUrl::parse(site.unwrap_or_default()).host, path: base },
            languages,
        })
    }

    /// The folder at which a relative link on the page with this address starts.
    pub fn folder_of<'a>(&self, address: &'a str) -> &'a str {
        let address = address.trim_end_matches('/');
        if self.has_folder_addresses { address } else { paths::folder(address) }
    }
}
