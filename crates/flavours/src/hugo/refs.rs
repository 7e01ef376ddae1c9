//! How Hugo's `ref` and `relref` find a page: by a path in any letter case, with or without its
//! extension, or by a name that only one page has. Paths have no language in them here.

use wikismith_wiki::paths;

fn has_extension(path: &str) -> bool {
    ["md", "markdown", "mdown", "html"].contains(&paths::extension(path))
}

fn stem(path: &str) -> &str {
    if has_extension(path) { paths::without_extension(path) } else { path }
}

/// What Hugo calls a page: its path without the extension, or its folder if it is the index.
pub(super) fn logical_path(path: &str) -> &str {
    let stem = stem(path);
    if matches!(paths::name(stem), "index" | "_index") { paths::folder(stem) } else { stem }
}

/// One way in which a ref may name its page.
pub(super) enum Wanted {
    Path(String),
    Name(String),
}

impl Wanted {
    pub fn page(&self) -> &str {
        let (Self::Path(path) | Self::Name(path)) = self;
        logical_path(path)
    }

    pub fn key(&self, language: &str) -> String {
        let kind = if matches!(self, Self::Path(_)) { "ref" } else { "name" };
        [kind, " ", language, ":", &self.page().to_lowercase().replace(' ', "-")].concat()
    }
}

/// The language of a ref's key. `None` for any other key.
pub(super) fn language_in(key: &str) -> Option<&str> {
    Some(key.split_once(':')?.0.split_once(' ')?.1)
}

pub(super) fn page_keys(language: &str, path: &str) -> [String; 2] {
    let name = paths::name(logical_path(path));
    [Wanted::Path(path.to_owned()), Wanted::Name(name.to_owned())].map(|one| one.key(language))
}

/// Where a relative ref starts. A leaf bundle counts as a page in the folder above it.
pub(super) fn base<'a>(from: &'a str, target: &str) -> &'a str {
    let path = target.split('#').next().unwrap_or_default();
    let is_leaf_bundle = paths::name(from).starts_with("index.");
    let climbs_by_file = has_extension(path) && path.starts_with("../");
    let folder = paths::folder(from);
    if is_leaf_bundle && !climbs_by_file { paths::folder(folder) } else { folder }
}

/// Best first.
pub(super) fn wanted(from: &str, target: &str) -> Vec<Wanted> {
    // Hugo drops any `../` that would climb above the content's top.
    let below =
        |folder| Wanted::Path(paths::join(folder, target).trim_start_matches("../").to_owned());
    let relative = (!target.starts_with('/')).then(|| below(base(from, target)));
    let from_top = (!target.starts_with('.')).then(|| below(""));
    let by_name = (!target.contains('/')).then(|| Wanted::Name(target.to_owned()));
    [relative, from_top, by_name].into_iter().flatten().collect()
}

/// Ways to name the source `to`, in the form that `old` has. The last one always works.
pub(super) fn spellings(from: &str, old: &str, to: &str) -> Vec<String> {
    let path = match (has_extension(old), paths::name(stem(old)).ends_with("index")) {
        (true, _) => to,
        (false, true) => stem(to),
        (false, false) => logical_path(to),
    };
    let absolute = format!("/{path}");
    let way = paths::relative(base(from, old), path);
    // Hugo reads a way that has no name in it by rules of its own.
    if old.starts_with('/') || ["", ".."].contains(&paths::name(&way)) {
        return vec![absolute];
    }
    let is_dotted = old.starts_with("./") && !paths::is_above_top(&way);
    vec![if is_dotted { format!("./{way}") } else { way }, absolute]
}
