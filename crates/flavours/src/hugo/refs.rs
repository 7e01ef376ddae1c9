//! How Hugo's `ref` and `relref` find a page: by a path in any letter case, with or without its
//! extension, or by a name that only one page has.

use wikismith_wiki::paths;

pub(super) struct Refs {
    /// Whether `a.fr.md` is the page `a` in French.
    pub is_multilingual: bool,
}

fn has_extension(path: &str) -> bool {
    ["md", "markdown", "mdown", "html"].contains(&paths::extension(path))
}

impl Refs {
    /// A source's path without its extension and language, and the language.
    fn split<'a>(&self, path: &'a str) -> (&'a str, &'a str) {
        let stem = if has_extension(path) { paths::without_extension(path) } else { path };
        let language = paths::extension(stem);
        let is_language = self.is_multilingual
            && language.split('-').next().is_some_and(|code| {
                code.len() == 2 && code.chars().all(|c| c.is_ascii_lowercase())
            });
        if is_language { (paths::without_extension(stem), language) } else { (stem, "") }
    }

    /// What Hugo calls a page: its path without the extension, or its folder if it is the index.
    pub fn logical_path<'a>(&self, path: &'a str) -> &'a str {
        let (stem, _) = self.split(path);
        if matches!(paths::name(stem), "index" | "_index") { paths::folder(stem) } else { stem }
    }

    fn key(&self, kind: &str, language: &str, path: &str) -> String {
        format!("{kind} {language}:{}", self.logical_path(path).to_lowercase().replace(' ', "-"))
    }

    pub fn page_keys(&self, path: &str) -> [String; 2] {
        let (language, name) = (self.split(path).1, paths::name(self.logical_path(path)));
        [self.key("ref", language, path), self.key("name", language, name)]
    }

    /// Where a relative ref starts. A leaf bundle counts as a page in the folder above it.
    pub fn base<'a>(&self, from: &'a str, target: &str) -> &'a str {
        let path = target.split('#').next().unwrap_or_default();
        let is_leaf_bundle = paths::name(self.split(from).0) == "index";
        let climbs_by_file = has_extension(path) && path.starts_with("../");
        let folder = paths::folder(from);
        if is_leaf_bundle && !climbs_by_file { paths::folder(folder) } else { folder }
    }

    pub fn link_keys(&self, from: &str, target: &str) -> Vec<String> {
        let mut wanted = Vec::new();
        // Hugo drops any `../` that would climb above the content's top.
        let below = |folder| paths::join(folder, target).trim_start_matches("../").to_owned();
        if !target.starts_with('/') {
            wanted.push(("ref", below(self.base(from, target))));
        }
        if !target.starts_with('.') {
            wanted.push(("ref", below("")));
        }
        if !target.contains('/') {
            wanted.push(("name", target.to_owned()));
        }
        let mut languages = vec![self.split(from).1, ""];
        languages.dedup();
        let in_language =
            |language| wanted.iter().map(move |(kind, path)| self.key(kind, language, path));
        languages.into_iter().flat_map(in_language).collect()
    }

    /// Ways to name the source `to`, in the form that `old` has. The last one always works.
    pub fn spellings(&self, from: &str, old: &str, to: &str) -> Vec<String> {
        let names_index = paths::name(self.split(old).0).ends_with("index");
        let path = match (has_extension(old), names_index) {
            (true, _) => to,
            (false, true) => self.split(to).0,
            (false, false) => self.logical_path(to),
        };
        let absolute = format!("/{path}");
        if old.starts_with('/') {
            return vec![absolute];
        }
        let way = paths::relative(self.base(from, old), path);
        let is_dotted = way.is_empty() || old.starts_with("./") && !paths::is_above_top(&way);
        vec![if is_dotted { format!("./{way}") } else { way }, absolute]
    }
}
