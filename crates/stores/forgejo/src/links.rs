//! Links as the forge's own renderer follows them, so that lint calls broken what readers find so.

use wikismith_markup::{Link, LinkStyle, Splice, Syntax};
use wikismith_wiki::{LinkRules, PageId, PageRef, is_attachment};

use crate::names;

pub(crate) struct ForgeLinks {
    /// The wiki's own address, with a final slash.
    pub address: String,
}

/// A link's target in pieces. Put together they are the target again.
struct Parts<'a> {
    /// The label with its `|`, or the start of the address.
    before: &'a str,
    page: &'a str,
    /// With its `#` or `?`.
    after: &'a str,
}

impl ForgeLinks {
    /// `None` if the link leads out of the wiki, or stays on its page.
    fn parts<'a>(&self, link: &'a Link) -> Option<Parts<'a>> {
        let target = link.target.as_str();
        let (start, ends): (_, &[char]) = match link.style {
            LinkStyle::Wiki => (target.rfind('|').map_or(0, |bar| bar + 1), &['#']),
            LinkStyle::Markdown => {
                let prefix = [&self.address, "./", "/"]
                    .into_iter()
                    .find(|prefix| target.starts_with(prefix));
                (prefix.map_or(0, str::len), &['#', '?'])
            }
        };
        let (before, rest) = target.split_at(start);
        let (page, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        let lower = page.trim().to_lowercase();
        let is_elsewhere = match link.style {
            LinkStyle::Wiki => page.contains("://") || lower.starts_with("mailto:"),
            LinkStyle::Markdown => {
                page.split('/').next().is_some_and(|first| {
                    first.contains(':') || first == ".." || names::RESERVED.contains(&first)
                }) || (before == "/" && page.contains('/'))
            }
        };
        (!is_elsewhere && !is_attachment(page) && !lower.is_empty()).then_some(Parts {
            before,
            page,
            after,
        })
    }
}

impl LinkRules for ForgeLinks {
    fn page_keys(&self, page: &PageRef) -> Vec<String> {
        vec![page.id.to_string()]
    }

    fn link_keys(&self, _from: &PageId, link: &Link) -> Vec<String> {
        let Some(Parts { page, after, .. }) = self.parts(link) else { return Vec::new() };
        match link.style {
            // To the server a `#` is part of the title, as in `[[C# notes]]`.
            LinkStyle::Wiki => {
                let mut keys: Vec<_> =
                    [&format!("{page}{after}"), page].into_iter().filter_map(wiki_key).collect();
                keys.dedup();
                keys
            }
            LinkStyle::Markdown if page.ends_with(names::EXTENSION) => {
                let path = names::unescape(page);
                let as_page = names::respell(page.trim_end_matches(names::EXTENSION));
                [Some(names::escaped_path(&path)), as_page, names::listed_as(&path)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            LinkStyle::Markdown => {
                vec![names::respell(page).unwrap_or_else(|| names::sub_url(page))]
            }
        }
    }

    fn files(&self, _from: &PageId, link: &Link) -> Vec<String> {
        let path = self.parts(link).and_then(|Parts { page, .. }| match link.style {
            LinkStyle::Wiki => page.contains('.').then(|| page.trim().to_owned()),
            LinkStyle::Markdown => Some(names::unescape(page)),
        });
        path.into_iter().collect()
    }

    fn retarget(&self, _from: &PageId, link: &Link, key: &str, to: &PageRef) -> Splice {
        let Parts { before, page, after } =
            self.parts(link).unwrap_or(Parts { before: "", page: "", after: "" });
        let in_target = |text| Splice { span: link.target_span.clone(), text };
        if link.style == LinkStyle::Markdown {
            return in_target(format!("{before}{}{}", to.id, in_destination(after)));
        }
        let fragment = if wiki_key(page).is_some_and(|alone| alone == key) { after } else { "" };
        let is_spellable = wiki_key(&to.title).is_some_and(|key| key == to.id.as_str())
            && !to.title.contains(|c: char| c.is_control() || "[]|#`*<>\\&".contains(c));
        if is_spellable {
            return in_target(format!("{before}{}{fragment}", to.title));
        }
        // Double brackets cannot name this page: a dash in them stands for a space.
        let label = match before.trim_end_matches(['|', '\\']) {
            "" => Syntax::Markdown.escape(&to.title),
            label => label.to_owned(),
        };
        Splice {
            span: link.span.clone(),
            text: format!("[{label}]({}{})", to.id, in_destination(fragment)),
        }
    }

    fn title(&self, id: &PageId, _front_matter: Option<&str>, _heading: Option<&str>) -> String {
        names::title(id.as_str())
    }

    fn wanted(&self, from: &PageId, link: &Link) -> String {
        self.link_keys(from, link).pop().unwrap_or_else(|| link.target.clone())
    }
}

/// The page that the server opens for `[[text]]`.
fn wiki_key(text: &str) -> Option<String> {
    let dashed = text.trim().replace(' ', "-");
    names::respell(&if dashed.contains('/') { dashed } else { dashed.replace('%', "%25") })
}

fn in_destination(fragment: &str) -> String {
    let escape =
        |c: char| if " ()<>\\".contains(c) { format!("%{:02X}", c as u8) } else { c.to_string() };
    fragment.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use wikismith_markup::{markdown, splice};

    use super::*;

    fn rules() -> ForgeLinks {
        ForgeLinks { address: "https://example.com/o/r/wiki/".to_owned() }
    }

    fn keys(source: &str) -> Vec<String> {
        let links = markdown::survey(source).links;
        links
            .iter()
            .flat_map(|link| rules().link_keys(&PageId::new("Home").unwrap(), link))
            .collect()
    }

    #[test]
    fn links_lead_where_the_server_takes_them() {
        for (source, id) in [
            ("[[Other Page]]", "Other-Page"),
            ("[[text|Other Page]]", "Other-Page"),
            ("[[Other Page#part]]", "Other-Page"),
            ("[[G/S]]", "G%2FS"),
            ("[[中]]", "%E4%B8%AD"),
            ("[[C# notes]]", "C%23-notes"),
            ("[t](a+-+b.-)", "a+-+b.-"),
            ("[t](Other%20Page)", "Other-Page"),
            ("[t](Other-Page.md)", "Other-Page"),
            ("[t](./Other-Page#part)", "Other-Page"),
            ("[t](/Other-Page)", "Other-Page"),
            ("[t](https://example.com/o/r/wiki/v1.2)", "v1.2"),
        ] {
            assert!(keys(source).contains(&id.to_owned()), "{source} gave {:?}", keys(source));
        }
        assert_eq!(keys("[[with-dash]] [t](with-dash)"), ["with-dash", "with-dash"]);
        let outside = "[t](#top) [t](https://example.org/x) [t](../issues/1) [t](/o/r) [t](a.PNG) [[a.png]] [t](mailto:a@example.com)";
        assert_eq!(keys(outside), [""; 0]);
    }

    #[test]
    fn a_repaired_link_keeps_its_label_and_fragment() {
        for (source, title, repaired) in [
            ("[[Old]]", "New Name", "[[New Name]]"),
            ("[[see|Old#part]]", "New", "[[see|New#part]]"),
            ("[[Old]]", "On-call [EU]", r"[On-call \[EU\]](On-call+%5BEU%5D.-)"),
            ("[[see|Old#a b]]", "C++", "[see](C%2B%2B#a%20b)"),
            ("[see](./Old#part \"tip\")", "a/b", "[see](./a%2Fb#part \"tip\")"),
        ] {
            let to = PageRef { id: names::new_sub_url(title).unwrap(), title: title.to_owned() };
            let repair = rules().retarget(&to.id, &markdown::survey(source).links[0], "Old", &to);
            assert_eq!(splice(source, &[repair]), repaired);
            assert!(keys(repaired).contains(&to.id.to_string()));
        }
    }
}
