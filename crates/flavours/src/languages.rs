//! Where a site keeps its translations: in a folder for each language, or as `pump.de.md`.

use wikismith_wiki::paths;

#[derive(Debug, Clone, Default)]
pub(crate) struct Language {
    /// In lower case.
    pub code: String,
    /// The builder's path of its pages. Several languages may share one.
    pub folder: String,
}

/// The default language is the first. A site that names none has one, whose code is empty.
#[derive(Debug, Clone)]
pub(crate) struct Languages(Vec<Language>);

/// A file as one of several translations.
pub(crate) struct Located<'a> {
    pub language: &'a Language,
    /// From its language's folder, without the language in its name.
    pub path: String,
    /// The folder that it was found in.
    folder: &'a str,
    has_suffix: bool,
}

impl Located<'_> {
    /// The file that `path` has, if it names its language in the way that this one does.
    pub fn like(&self, path: &str) -> String {
        let path = paths::join(self.folder, path);
        if self.has_suffix { with_suffix(&path, &self.language.code) } else { path }
    }
}

fn with_suffix(path: &str, code: &str) -> String {
    format!("{}.{code}.{}", paths::without_extension(path), paths::extension(path))
}

impl Languages {
    pub fn new(mut all: Vec<Language>, default: &str) -> Self {
        all.sort_by_key(|language| !language.code.eq_ignore_ascii_case(default));
        Self(if all.is_empty() { vec![Language::default()] } else { all })
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub fn default_one(&self) -> &Language {
        &self.0[0]
    }

    pub fn is_default(&self, language: &Language) -> bool {
        language.code == self.default_one().code
    }

    pub fn named(&self, code: &str) -> Option<&Language> {
        self.0.iter().find(|language| !code.is_empty() && language.code.eq_ignore_ascii_case(code))
    }

    /// A name without the language before its extension, and that language.
    pub fn split_suffix(&self, path: &str) -> (String, Option<&Language>) {
        let stem = paths::without_extension(path);
        match self.named(paths::extension(stem)) {
            None => (path.to_owned(), None),
            language => ([paths::without_extension(stem), &path[stem.len()..]].concat(), language),
        }
    }

    /// `None` for a file that lies in no language's folder.
    pub fn locate(&self, path: &str) -> Option<Located<'_>> {
        let holds = |language: &'_ Language| {
            paths::inside(&language.folder, path).filter(|rest| !paths::is_above_top(rest))
        };
        let holders = self.0.iter().filter_map(|language| Some((language, holds(language)?)));
        let (by_folder, rest) = holders.min_by_key(|(_, rest)| rest.len())?;
        let (path, by_suffix) = self.split_suffix(rest);
        let language = by_suffix.unwrap_or(by_folder);
        Some(Located { language, path, folder: &by_folder.folder, has_suffix: by_suffix.is_some() })
    }

    /// The files that a language may have for the page at `path`, best first.
    pub fn files_of(&self, language: &Language, path: &str) -> Vec<String> {
        let plain = paths::join(&language.folder, path);
        let shares_folder =
            !self.is_default(language) && language.folder == self.default_one().folder;
        let suffixed = (!language.code.is_empty()).then(|| with_suffix(&plain, &language.code));
        suffixed.into_iter().chain((!shares_folder).then_some(plain)).collect()
    }

    /// For a page in the default language that moves, the files that its translations may have,
    /// each with its new path.
    pub fn moves_with(&self, path: &str, new_path: &str) -> Vec<(String, String)> {
        let is_original = |located: &Located<'_>| self.is_default(located.language);
        let [old, new] = [path, new_path].map(|path| self.locate(path).filter(is_original));
        let (Some(old), Some(new)) = (old, new) else { return Vec::new() };
        let moves = self.0[1..].iter().flat_map(|language| {
            self.files_of(language, &old.path).into_iter().zip(self.files_of(language, &new.path))
        });
        moves.collect()
    }
}
