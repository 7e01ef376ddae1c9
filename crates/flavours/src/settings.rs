//! Single settings of a builder's configuration.
//!
//! No parser reads all of these files: `mkdocs.yml` holds Python objects, and Docusaurus is set up
//! by a program. But YAML, TOML, JSON and JavaScript all put a setting on a line that starts with
//! its name, and the few that we need are plain words and paths.

const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a>(pub &'a str);

impl<'a> Settings<'a> {
    fn lines(self) -> impl Iterator<Item = &'a str> + Clone {
        let lines = self.0.trim_start_matches('\u{feff}').lines();
        lines.filter(|line| {
            !["#", "//"].iter().any(|comment| line.trim_start().starts_with(comment))
        })
    }

    /// The value of the first setting with this name, at any depth and in any letter case.
    pub fn get(self, name: &str) -> Option<&'a str> {
        self.lines()
            .find_map(|line| value_of(line, name))
            .map(plain)
            .filter(|value| !value.is_empty())
    }

    pub fn is(self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    /// Whether there is a setting, a table or an item of a list with this name.
    pub fn has(self, name: &str) -> bool {
        self.lines().any(|line| {
            let item = line.trim().trim_start_matches(['-', '[', ' ']);
            let word = item.split([']', ' ']).next().unwrap_or_default().trim_matches(QUOTES);
            let is_table = line.starts_with('[') && word.split('.').any(|part| part == name);
            word == name || is_table || value_of(item, name).is_some()
        })
    }

    /// Whether this text is anywhere outside the comments.
    pub fn mentions(self, text: &str) -> bool {
        self.lines().any(|line| line.contains(text))
    }

    /// The lines that belong to a setting: the rest of its own, and those indented below it.
    pub fn block(self, name: &str) -> Vec<&'a str> {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let names_it = |line: &str| value_of(line.trim_start_matches([' ', '-']), name).is_some();
        let mut lines = self.lines().skip_while(|line| !names_it(line));
        let Some(first) = lines.next() else { return Vec::new() };
        let is_item = |line: &str| line.starts_with('-') && !first.trim_start().starts_with('-');
        let belongs =
            |line: &&str| line.trim().is_empty() || indent(line) > indent(first) || is_item(line);
        let own = value_of(first.trim_start_matches([' ', '-']), name);
        own.into_iter().chain(lines.take_while(belongs)).collect()
    }

    /// The items of a list, whether in brackets or on lines of their own.
    pub fn list(self, name: &str) -> Vec<&'a str> {
        let items = self
            .block(name)
            .into_iter()
            .flat_map(|line| line.trim().trim_start_matches('[').split(", "));
        let items = items.map(|item| plain(item.trim_start_matches("- ")));
        items.filter(|item| !["", "|", ">"].contains(item)).collect()
    }
}

/// What follows `name:` or `name =`, if the line starts so.
fn value_of<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = line.split_once([':', '='])?;
    key.trim().trim_matches(QUOTES).eq_ignore_ascii_case(name).then_some(value)
}

/// A value without its quotes, and without the comment or comma after it.
fn plain(value: &str) -> &str {
    let value = value.trim();
    match value.chars().next().filter(|first| QUOTES.contains(first)) {
        Some(quote) => value[1..].split(quote).next().unwrap_or_default(),
        None => value.split(" #").next().unwrap_or_default().trim_end_matches([',', ']', ' ']),
    }
}

/// The path of a site's address, such as `docs` in `https://example.com/docs/`.
pub(crate) fn site_path(address: &str) -> String {
    let path = address
        .split_once("//")
        .map_or(address, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    path.trim_matches('/').to_owned()
}
