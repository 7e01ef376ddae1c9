//! What `.vitepress/config.ts` says, with the modules that it imports.

use wikismith_wiki::{Result, paths};

use super::routes::Routes;
use super::sidebars::Sidebars;
use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::patterns::Patterns;
use crate::project::{Marker, Project};
use crate::settings::{Document, Node, modules};
use crate::watched::Files;

#[derive(Debug)]
pub(super) struct Config {
    pub url: SiteUrl,
    pub routes: Routes,
    pub excluded: Patterns,
    pub languages: Languages,
    pub sidebars: Sidebars,
}

fn documents(files: &Files, home: &str) -> Result<Vec<Document>> {
    let names = ["config", "config/index"]
        .map(|name| modules::TYPES.map(|ending| format!("{name}.{ending}")));
    modules::with_imports(
        files,
        files.first_settings(&paths::join(home, ".vitepress"), names.as_flattened())?,
        &[],
    )
}

/// A setting of the site, in whichever module it stands. Vite and the theme have keys of the same names.
fn setting<'a>(documents: &'a [Document], key: &str) -> Option<&'a Node> {
    const OF_SITE: [&str; 8] = [
        "title",
        "themeConfig",
        "srcDir",
        "locales",
        "cleanUrls",
        "rewrites",
        "srcExclude",
        "lang",
    ];
    let objects = documents.iter().flat_map(|file| file.root.descendants());
    objects
        .filter(|object| {
            OF_SITE.iter().any(|key| object.get(key).is_some()) && object.get("items").is_none()
        })
        .find_map(|object| object.get(key))
}

pub(crate) fn markers(files: &Files, home: &str) -> Result<Vec<Marker>> {
    if !files.exists(&paths::join(home, ".vitepress")) {
        return Ok(Vec::new());
    }
    let pages = setting(&documents(files, home)?, "srcDir").map(|path| path.texts().join("/"));
    Ok(vec![Marker::new(home, &pages.unwrap_or_default())])
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let mut documents = documents(&project.files, &project.marker.home)?;
        let of_site = |key| setting(&documents, key);
        let routes = Routes::new(of_site("rewrites"));
        let url = SiteUrl {
            host: SiteUrl::parse(
                of_site("sitemap").and_then(|map| map.get("hostname")?.text()).unwrap_or_default(),
            )
            .host,
            path: paths::join("", of_site("base").and_then(Node::text).unwrap_or_default()),
        };
        let excluded = of_site("srcExclude").map(Node::texts).unwrap_or_default();
        let excluded = Patterns::new(
            excluded.into_iter().map(|glob| format!("/{}", glob.trim_start_matches("./"))),
            "srcExclude",
        )?;
        let codes =
            of_site("locales").into_iter().flat_map(Node::keys).map(|code| code.trim_matches('/'));
        let folders = codes.filter(|code| !["root", ""].contains(code) && project.exists(code));
        let mut languages: Vec<Language> = folders
            .map(|code| Language { code: code.to_lowercase(), folder: code.to_owned() })
            .collect();
        // The default language may have a folder too, which the addresses leave out.
        let has_folder = routes.of("en/a.md") == "a";
        if has_folder || !languages.iter().any(|one| one.code == "en") || project.exists("guide") {
            languages.insert(
                0,
                Language {
                    code: String::new(),
                    folder: if has_folder { "en" } else { "" }.to_owned(),
                },
            );
        }
        let default = if languages[0].code.is_empty() { "" } else { "en" };
        // Each language may have more settings in its own folder.
        let folders = languages.iter().map(|one| &*one.folder).chain([""]);
        for folder in folders.filter_map(|folder| project.in_project(folder)) {
            let own = project.files.first_settings(&folder, &["config.ts", "config.js"])?;
            documents
                .extend(own.filter(|file| documents.iter().all(|known| known.path != file.path)));
        }
        let languages = Languages::new(languages, default);
        let sidebars = Sidebars::new(project, &documents, (routes.clone(), languages.clone()));
        Ok(Self { url, routes, excluded, languages, sidebars })
    }
}
