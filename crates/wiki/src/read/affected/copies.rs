//! The pages that repeat another: in another language, or for an older version.

use foldhash::{HashMap, HashSet};

use crate::LinkRules;
use crate::language_codes::{is_english, is_language};
use crate::links::paths;

/// The names of a folder that holds the docs of the newest version.
const NEWEST: [&str; 7] = ["latest", "current", "next", "main", "master", "dev", "stable"];
const OLD_VERSIONS: [&str; 3] = ["versioned_docs", "archive", "archived"];

pub(super) struct Copies<'a> {
    rules: &'a dyn LinkRules,
    paths: HashSet<&'a str>,
    /// The newest of the versions that lie side by side, by the folder that holds them.
    newest: HashMap<&'a str, Vec<u64>>,
    /// The folders of languages, which show by an original of one of their pages.
    translated: HashSet<(&'a str, &'a str)>,
}

impl<'a> Copies<'a> {
    pub fn among(rules: &'a dyn LinkRules, paths: impl Iterator<Item = &'a str>) -> Self {
        let (paths, mut newest): (HashSet<&str>, HashMap<&str, Vec<u64>>) =
            (paths.collect(), HashMap::default());
        for (before, name, _) in paths.iter().flat_map(|path| folders(path)) {
            if let Some(version) =
                version(name).or_else(|| NEWEST.contains(&name).then(|| vec![u64::MAX]))
            {
                let known = newest.entry(before).or_default();
                *known = version.max(std::mem::take(known));
            }
        }
        let mut copies = Self { rules, paths, newest, translated: HashSet::default() };
        for (before, name, after) in copies
            .paths
            .iter()
            .flat_map(|path| folders(path))
            .filter(|(_, name, _)| is_foreign(name))
        {
            if ["", "en/", "en-US/"]
                .iter()
                .any(|original| copies.is_original(&format!("{before}{original}{after}")))
            {
                copies.translated.insert((before, name));
            }
        }
        copies
    }

    pub fn has(&self, path: &str) -> bool {
        let (stem, extension) = (paths::without_extension(path), paths::extension(path));
        let by_suffix = || {
            is_foreign(paths::extension(stem))
                && self.is_original(&format!("{}.{extension}", paths::without_extension(stem)))
        };
        let by_folder =
            |(before, name, _): (&str, &str, &str)| self.translated.contains(&(before, name));
        self.is_declared(path)
            || by_suffix()
            || folders(path).any(|folder| by_folder(folder) || self.is_old_version(folder))
    }

    /// Whether the site's settings make it a translation.
    fn is_declared(&self, path: &str) -> bool {
        self.rules.translation(path).is_some_and(|(_, is_default)| !is_default)
    }

    fn is_original(&self, path: &str) -> bool {
        self.paths.contains(path) && !self.is_declared(path)
    }

    fn is_old_version(&self, (before, name, after): (&str, &str, &str)) -> bool {
        let is_outdone = |own: Vec<u64>| {
            self.newest.get(before).is_some_and(|newest| *newest > own)
                || self.paths.contains(&*format!("{before}{after}"))
        };
        OLD_VERSIONS.contains(&name) || version(name).is_some_and(is_outdone)
    }
}

/// With a region, as in `ckb-IR`, even a code that we do not know is a language's.
fn is_foreign(name: &str) -> bool {
    let has_region = name.split_once(['-', '_']).is_some_and(|(code, region)| {
        (2..=3).contains(&code.len())
            && region.len() == 2
            && region.bytes().all(|letter| letter.is_ascii_uppercase())
    });
    (has_region || is_language(name)) && !is_english(name)
}

/// Each folder of a path, between what stands before it and what follows its `/`.
fn folders(path: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    path.match_indices('/').map(|(end, _)| {
        let name = paths::name(&path[..end]);
        (&path[..end - name.len()], name, &path[end + 1..])
    })
}

/// The numbers of such as `v2`, `1.4`, `3.x` and `version-1.2`. A bare `2` may be a chapter.
fn version(name: &str) -> Option<Vec<u64>> {
    let marked = name.strip_prefix("version-").or_else(|| name.strip_prefix('v'));
    let numbers = marked.or(name.contains('.').then_some(name))?;
    numbers.trim_end_matches(".x").split('.').map(|number| number.parse().ok()).collect()
}
