//! The lines of a project that still have the old path or address of what a write has moved.
//!
//! This is the net under every kind of reference that the graph does not know. It takes only whole
//! paths and addresses, so that what it names is worth reading.

use std::collections::{HashMap, HashSet};

use aho_corasick::AhoCorasick;
use serde::Serialize;
use wikismith_markup::lines::one_line;

use super::paths;
use crate::{Error, ErrorKind, PageId, Result, Wiki};

/// These end a path in prose, markup and code.
const AROUND_PATHS: &str = "\"'`<>()[]{},;|=*\\";
const LONGEST_PREFIX: usize = 300;

#[derive(Debug, Clone, Serialize)]
pub struct Mention {
    /// From the project's root.
    pub file: String,
    pub line: usize,
    pub text: Option<String>,
}

#[derive(Debug, Default)]
pub struct Mentions {
    /// The first of those that the caller may see.
    pub lines: Vec<Mention>,
    pub count: usize,
}

impl Mentions {
    pub(crate) const MOST_NAMED: usize = 50;
    pub(crate) const TEXT_CHARS: usize = 160;

    /// Counts a line of a page, and names it if there is room and the caller may see it.
    pub(crate) fn add(&mut self, wiki: &Wiki, page: &PageId, line: usize, text: Option<&str>) {
        if self.lines.iter().any(|known| known.file == page.as_str() && known.line == line) {
            return;
        }
        self.count += 1;
        if wiki.permissions().sees(page) && self.lines.len() < Self::MOST_NAMED {
            let text = text.map(|text| one_line(text, Self::TEXT_CHARS));
            self.lines.push(Mention { file: page.to_string(), line, text });
        }
    }
}

/// Whether `name` stands in `line`, and not only as the start of a longer word.
pub(crate) fn has_name(line: &str, name: &str) -> bool {
    line.match_indices(name)
        .any(|(at, _)| !line[at + name.len()..].starts_with(char::is_alphanumeric))
}

/// A page, file or folder that is gone from its place, or a page that has lost anchors.
#[derive(Debug)]
pub(crate) struct Gone {
    /// From the project's root, and from the wiki's top. `None` if that still finds it.
    pub paths: Option<(String, String)>,
    /// Those that no longer find it, without a `/` at either end.
    pub addresses: Vec<String>,
    /// If there are any, only these are gone.
    pub anchors: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// From the wiki's top, with the extension.
    File,
    /// The last part of that with its `/`, which counts only at the end of a relative path.
    Name,
    /// Without an extension. It has a `/`, and so is more than a word.
    Stem,
    /// A folder with `/*` after it, which starts a glob.
    Glob,
    Address,
}

pub(crate) struct Finder<'a> {
    words: Vec<String>,
    /// For each word, what it may stand for.
    meanings: Vec<Vec<(Form, &'a Gone)>>,
    automaton: AhoCorasick,
    host: Option<&'a str>,
    /// Whether a path from the project's root finds a file once the write is done.
    is_file: &'a (dyn Fn(&str) -> bool + Sync),
}

impl<'a> Finder<'a> {
    pub fn new(
        gone: &'a [Gone],
        host: Option<&'a str>,
        is_file: &'a (dyn Fn(&str) -> bool + Sync),
    ) -> Result<Self> {
        let mut by_word: HashMap<String, Vec<(Form, &Gone)>> = HashMap::new();
        for one in gone {
            let mut forms = Vec::new();
            if let Some((whole, own)) = &one.paths {
                let stems = [whole, own].map(|path| paths::without_extension(path));
                let own = own.trim_start_matches("../");
                forms.extend(own.contains('.').then(|| (Form::File, own.to_owned())));
                forms.extend(
                    own.contains('.').then(|| (Form::Name, format!("/{}", paths::name(own)))),
                );
                forms.extend((!own.contains('.')).then(|| (Form::Glob, format!("{own}/*"))));
                let stems = stems.into_iter().filter(|stem| stem.contains('/'));
                forms.extend(stems.map(|stem| (Form::Stem, stem.to_owned())));
            }
            let address = one.addresses.iter().filter(|address| !address.is_empty());
            forms.extend(address.map(|address| (Form::Address, format!("/{address}"))));
            for (form, word) in forms {
                for word in HashSet::from([word.replace(' ', "%20"), word]) {
                    by_word.entry(word).or_default().push((form, one));
                }
            }
        }
        let (words, meanings): (Vec<_>, Vec<_>) = by_word.into_iter().unzip();
        let automaton = AhoCorasick::new(&words).map_err(|cause| {
            let message = format!("The old paths are too many to search for: {cause}");
            Error::new(ErrorKind::TooLarge, message, "Move fewer pages at a time.")
        })?;
        Ok(Self { words, meanings, automaton, host, is_file })
    }

    /// A line with a mention has one of these.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn may_be_in(&self, text: &str) -> bool {
        self.automaton.is_match(text)
    }

    /// The offset of the first mention in a line of `file`, which is a path from the project's root.
    pub fn find(&self, file: &str, line: &str) -> Option<usize> {
        let is_in_path = |c: char| !c.is_whitespace() && !AROUND_PATHS.contains(c);
        let is_mention = |found: &aho_corasick::Match| {
            let (start, end) = (found.start(), found.end());
            let near = &line[line.floor_char_boundary(start.saturating_sub(LONGEST_PREFIX))..start];
            let before = &near[near.trim_end_matches(is_in_path).len()..];
            let rest = &line[end..line.floor_char_boundary(end + LONGEST_PREFIX)];
            let after = rest.split(|c| !is_in_path(c)).next().unwrap_or_default();
            if line[..start].ends_with('<') && line[end..].starts_with('>') {
                // It is a closing tag.
                return false;
            }
            let token = Token::new(before, &line[start..end], after);
            self.meanings[found.pattern()].iter().any(|(form, gone)| {
                let has_anchor = gone.anchors.is_empty() || gone.anchors.contains(&token.fragment);
                has_anchor && self.names(file, &token, *form, gone)
            })
        };
        self.automaton.find_overlapping_iter(line).find(is_mention).map(|found| found.start())
    }

    fn names(&self, file: &str, token: &Token<'_>, form: Form, gone: &Gone) -> bool {
        let Token { before, word, ending, .. } = *token;
        let host = before.split_once("//").map(|(_, rest)| rest);
        if form == Form::Address {
            let is_here = match (host, self.host) {
                (None, _) => before.is_empty(),
                (Some(host), Some(own)) => host.eq_ignore_ascii_case(own),
                // Any site has an `/install`, but few have the same two parts.
                (Some(host), None) => !host.contains('/') && word[1..].contains('/'),
            };
            return is_here && ["", "/", ".html", "/index.html"].contains(&ending);
        }
        let Some((whole, _)) = &gone.paths else { return false };
        let written = paths::decode(&[before, word.trim_end_matches("/*")].concat());
        let (whole, is_ended) = match form {
            Form::File | Form::Name => (&**whole, ending.is_empty()),
            Form::Glob => (&**whole, true),
            Form::Stem | Form::Address => {
                (paths::without_extension(whole), ["", "/", ".html"].contains(&ending))
            }
        };
        let from_here = paths::join(paths::folder(file), &written);
        if form == Form::Name {
            return is_ended && before.starts_with('.') && from_here == whole;
        }
        let from_root = paths::join("", &written);
        let has_whole_path = whole.contains('/') && from_root.ends_with(&format!("/{whole}"));
        let is_usual_name = ["index", "README"].contains(&paths::without_extension(word));
        let is_from_top = ["", "./"].contains(&before) && !is_usual_name;
        let means_another =
            || [&from_here, &from_root].iter().any(|path| *path != whole && (self.is_file)(path));
        is_ended
            && (from_here == whole
                || (from_root == whole || has_whole_path || is_from_top) && !means_another())
    }
}

/// A word that was found, with the rest of the path or address that it stands in.
struct Token<'t> {
    before: &'t str,
    word: &'t str,
    ending: &'t str,
    /// Decoded, and in lower case.
    fragment: String,
}

impl<'t> Token<'t> {
    fn new(before: &'t str, word: &'t str, after: &'t str) -> Self {
        // What ends in a colon is a label, as in `file:docs/a.md`. What follows one is a line.
        let label = before.rfind(':').filter(|_| !before.contains("//"));
        let after = after.trim_end_matches("--").trim_end_matches(['.', ':', '!', '?']);
        let fragment = after.split_once('#').map_or("", |(_, fragment)| fragment);
        Self {
            before: &before[label.map_or(0, |at| at + 1)..],
            word,
            ending: after.split(['#', '?', ':']).next().unwrap_or_default(),
            fragment: paths::decode(fragment).to_lowercase(),
        }
    }
}
