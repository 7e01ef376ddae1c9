//! Links as the forge's own renderer follows them, so that lint calls broken what readers find so.

use std::sync::Arc;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::{
    Destination, LinkRules, LinkTarget, Node, PageId, Result, Spelling, TargetKind, paths,
};

use crate::connection::Connection;
use crate::names;

pub(crate) struct ForgeLinks {
    /// The wiki's own address, with a final slash.
    pub address: String,
    /// `None` where the wiki is reached by git alone.
    pub server: Option<Arc<Connection>>,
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
    /// `None` if the link leads out of the wiki.
    fn parts<'a>(&self, link: &'a Link) -> Option<Parts<'a>> {
        let target = link.target.as_str();
        let (start, ends): (_, &[char]) = match link.style {
            LinkStyle::Wiki => (target.rfind('|').map_or(0, |bar| bar + 1), &['#']),
            _ => {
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
            _ => {
                page.split('/').next().is_some_and(|first| {
                    first.contains(':') || first == ".." || names::RESERVED.contains(&first)
                }) || (before == "/" && page.contains('/'))
            }
        };
        (!is_elsewhere).then_some(Parts { before, page, after })
    }
}

impl LinkRules for ForgeLinks {
    fn page_keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        vec![page.id.to_string()]
    }

    fn parse_link(&self, _from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        // The server shows front matter as a table of plain text.
        let Parts { before, page, after } =
            self.parts(link).filter(|_| link.role != LinkRole::Property)?;
        let is_wiki = link.style == LinkStyle::Wiki;
        let fragment = after.split_once('#').map(|(_, fragment)| paths::decode(fragment.trim()));
        let fragment = fragment.filter(|fragment| !["", "top"].contains(&&**fragment));
        let written = (is_wiki && !before.is_empty()).then(|| [page, after].concat());
        let parsed = LinkTarget { fragment, written, ..LinkTarget::default() };
        let file = if is_wiki { page.trim().to_owned() } else { names::unescape(page) };
        if page.trim().is_empty() {
            return (is_wiki || before.is_empty())
                .then_some(LinkTarget { kind: TargetKind::OwnPage, ..parsed });
        } else if paths::is_attachment(page) || link.role == LinkRole::Embed && !is_wiki {
            return Some(LinkTarget { kind: TargetKind::File, files: vec![file], ..parsed });
        }
        let mut keys: Vec<String> = if is_wiki {
            // To the server a `#` is part of the title, as in `[[C# notes]]`.
            [&format!("{page}{after}"), page].into_iter().filter_map(wiki_key).collect()
        } else if let Some(stem) = page.strip_suffix(names::EXTENSION) {
            let spellings =
                [Some(names::escaped_path(&file)), names::respell(stem), names::listed_as(&file)];
            spellings.into_iter().flatten().collect()
        } else {
            vec![names::respell(page).unwrap_or_else(|| names::sub_url(page))]
        };
        keys.dedup();
        let keys_with_hash = usize::from(is_wiki && keys.len() > 1);
        let files = Vec::from_iter((!is_wiki || file.contains('.')).then_some(file));
        Some(LinkTarget {
            wanted: Some(keys.last()?.clone()),
            keys,
            keys_with_hash,
            files,
            ..parsed
        })
    }

    fn spellings(
        &self,
        _from: Node<'_>,
        link: &Link,
        key: &str,
        to: Destination<'_>,
    ) -> Vec<Spelling> {
        let Some(Parts { before, page, after }) = self.parts(link) else { return Vec::new() };
        let to = match to {
            Destination::Page(page) => page,
            Destination::File(path) => {
                return vec![Spelling::Target(format!("{before}{}{after}", paths::encode(path)))];
            }
        };
        if link.style != LinkStyle::Wiki {
            return vec![Spelling::Target(format!("{before}{}{}", to.id, in_destination(after)))];
        }
        let is_in_title = !after.is_empty()
            && wiki_key(&[page, after].concat()).is_some_and(|whole| whole == key);
        let fragment = if is_in_title { "" } else { after };
        let is_spellable = wiki_key(to.title).is_some_and(|key| key == to.id.as_str())
            && !to.title.contains(|c: char| c.is_control() || "[]|#`*<>\\&".contains(c));
        if is_spellable {
            return vec![Spelling::Target(format!("{before}{}{fragment}", to.title))];
        }
        // Double brackets cannot name this page: a dash in them stands for a space.
        let label = match before.trim_end_matches(['|', '\\']) {
            "" => Syntax::Markdown.escape(to.title),
            label => label.to_owned(),
        };
        vec![Spelling::WholeLink(format!("[{label}]({}{})", to.id, in_destination(fragment)))]
    }

    fn title(&self, id: &PageId, _front_matter: Option<&str>, _heading: Option<&str>) -> String {
        names::title(id.as_str())
    }

    /// Servers differ in whether punctuation in a heading leaves a dash, so both forms count.
    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        let dashed = anchor.heading.as_deref().map(|heading| self.anchor_key(heading));
        [anchor.id.clone()].into_iter().chain(dashed).collect()
    }

    /// Gitea drops the punctuation, and Forgejo makes a dash of it.
    fn usual_anchor_form(&self) -> Result<usize> {
        let is_codeberg = || Ok(self.address.contains("://codeberg.org/"));
        self.server.as_ref().map_or_else(is_codeberg, |server| server.is_forgejo()).map(usize::from)
    }

    fn anchor_key(&self, fragment: &str) -> String {
        let own = fragment.strip_prefix("user-content-").unwrap_or(fragment).to_lowercase();
        let words = own.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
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
    use wikismith_markup::{Splice, markdown, splice};

    use super::*;

    fn rules() -> ForgeLinks {
        ForgeLinks { address: "https://example.com/o/r/wiki/".to_owned(), server: None }
    }

    fn node<'a>(id: &'a PageId, title: &'a str) -> Node<'a> {
        Node { id, title, path: "", address: "", builder_id: "" }
    }

    fn keys(source: &str) -> Vec<String> {
        let (links, home) = (markdown::survey(source).links, PageId::new("Home").unwrap());
        links
            .iter()
            .filter_map(|link| rules().parse_link(node(&home, ""), link))
            .flat_map(|parsed| parsed.keys)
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
            let id = PageId::new(names::sub_url(title)).unwrap();
            let (to, link) = (node(&id, title), markdown::survey(source).links.remove(0));
            let repair = match rules().spellings(to, &link, "Old", Destination::Page(to)).remove(0)
            {
                Spelling::Target(text) => Splice { span: link.target_span, text },
                Spelling::WholeLink(text) => Splice { span: link.span, text },
            };
            assert_eq!(splice(source, &[repair]), repaired);
            assert!(keys(repaired).contains(&id.to_string()));
        }
    }
}
