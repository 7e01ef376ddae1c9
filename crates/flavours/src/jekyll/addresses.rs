//! Where Jekyll serves a page, a post or a collection's document.

use wikismith_markup::front_matter::Metadata;
use wikismith_wiki::paths;

use super::config::{Collection, Config};

const DATE: usize = "2026-01-31".len();

/// The date at the start of a post's name or of its `date`, and what follows that.
pub(super) fn split_date(text: &str) -> Option<([&str; 3], &str)> {
    let (date, rest) = text.split_at_checked(DATE)?;
    let parts: [&str; 3] = date.split('-').collect::<Vec<_>>().try_into().ok()?;
    parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit())).then_some((parts, rest))
}

/// The words of a name, joined by hyphens. The marks in `kept` are parts of words.
fn slug(name: &str, kept: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && !kept.contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

impl Config {
    /// The collection that a file lies in, and its path there. A post's folder may lie anywhere.
    pub(super) fn collection_of<'a>(&self, path: &'a str) -> Option<(&Collection, &'a str)> {
        let rest_in = |one: &Collection| match &*one.label {
            "posts" => {
                path.strip_prefix("_posts/").or_else(|| Some(path.split_once("/_posts/")?.1))
            }
            _ => paths::inside(&one.folder, path),
        };
        self.collections.iter().find_map(|one| Some((one, rest_in(one)?)))
    }

    /// What the site's style of addresses puts at the end of a page's.
    fn suffix(&self) -> &str {
        [":output_ext", "/"]
            .into_iter()
            .find(|end| self.permalink.ends_with(end))
            .unwrap_or_default()
    }

    /// Without a `/` at its start. `date` stands in for the date that the page gives.
    pub(super) fn address(
        &self,
        path: &str,
        metadata: &Metadata,
        date: Option<[&str; 3]>,
    ) -> String {
        let collection = self.collection_of(path);
        let (label, own) = collection.map_or(("pages", path), |(one, rest)| (&one.label, rest));
        let (stem, folder) = (paths::without_extension(paths::name(own)), paths::folder(own));
        let by_default = self.defaults.iter().rfind(|one| {
            paths::inside(&one.folder, path).is_some() && ["", label].contains(&&*one.kind)
        });
        let given = metadata.text("permalink").or(by_default.map(|one| &*one.permalink));
        let pattern = given.map(str::to_owned).unwrap_or_else(|| match collection {
            Some((Collection { permalink: Some(own), .. }, _)) => own.clone(),
            Some(_) if label == "posts" => self.permalink.clone(),
            Some(_) => format!("/:collection/:path{}", self.suffix()),
            None if stem == "index" => "/:path/".to_owned(),
            None => format!("/:path/:basename{}", self.suffix()),
        });
        let (in_name, name) = split_date(stem)
            .filter(|_| collection.is_some())
            .map_or((None, stem), |(date, rest)| (Some(date), rest.trim_start_matches('-')));
        let given_date = metadata.text("date").and_then(split_date).map(|(date, _)| date);
        let [year, month, day] = date.or(given_date).or(in_name).unwrap_or_default();
        let title = metadata.text("slug").unwrap_or(name);
        let above = path.split_once("/_posts/").map(|(above, _)| above);
        let listed = metadata.text("category").into_iter().chain(
            metadata.list("categories").iter().flat_map(|one| {
                match metadata.is_list("categories") {
                    true => vec![&**one],
                    false => one.split_whitespace().collect(),
                }
            }),
        );
        let categories =
            above.into_iter().chain(listed).collect::<Vec<_>>().join("/").to_lowercase();
        // Longer names come before those that they start with.
        let values = [
            (":output_ext", ".html"),
            (":collection", label),
            (":categories", &categories),
            (":slugified_categories", &categories.replace(' ', "-")),
            (":basename", stem),
            (":path", if collection.is_some() { paths::without_extension(own) } else { folder }),
            (":name", &slug(stem, "").to_lowercase()),
            (":title", &slug(title, "._~!$&'()+,;=@")),
            (":slug", &slug(title, "").to_lowercase()),
            (":year", year),
            (":short_year", year.get(2..).unwrap_or_default()),
            (":month", month),
            (":i_month", month.trim_start_matches('0')),
            (":day", day),
            (":i_day", day.trim_start_matches('0')),
        ];
        let address =
            values.into_iter().fold(pattern, |address, (name, value)| address.replace(name, value));
        paths::join("", &address) + if address.ends_with('/') { "/" } else { "" }
    }
}
