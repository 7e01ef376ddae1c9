//! A Markdown page as HTML. Its text is someone else's input, so all of the result is sanitised.

use std::borrow::Cow;

use pulldown_cmark::{Event, Options, Parser, Tag};
use wikismith_markup::markdown::{as_commonmark, escape};
use wikismith_markup::{LinkRole, LinkStyle, Splice, Syntax, splice};
use wikismith_wiki::{FollowedLink, LinkEnd, Page, paths};

use crate::request::Visit;

/// Before each id of the text, so that none can be taken for one of the page's own.
pub const ID_PREFIX: &str = "s-";
/// The only source that a picture may have.
const PICTURES: &str = "file?";

pub fn is_markdown(syntax: Syntax) -> bool {
    matches!(syntax, Syntax::Markdown | Syntax::MarkdownWith(_))
}

pub fn markdown(visit: &Visit<'_>, page: &Page, links: &[FollowedLink]) -> String {
    let mut splices: Vec<Splice> = links.iter().filter_map(|link| relinked(visit, link)).collect();
    splices.sort_by_key(|splice| splice.span.start);
    splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    let text = splice(&page.text, &splices);
    let body = &text[page.syntax.body_start(&text)..];
    let body = if let Syntax::MarkdownWith(markdown) = page.syntax {
        as_commonmark(body, markdown)
    } else {
        body.to_owned()
    };
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_GFM;
    let mut anchors =
        page.syntax.headings(&page.text).into_iter().map(|heading| anchor_id(&heading.anchor));
    let events = Parser::new_ext(&body, options).map(|event| match event {
        Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
            level,
            id: anchors.next().map(Into::into),
            classes: Vec::new(),
            attrs: Vec::new(),
        }),
        Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
        event => event,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    sanitised(&html)
}

/// One form for an anchor and for any way in which a link names it.
pub fn anchor_id(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn relinked(
    visit: &Visit<'_>,
    FollowedLink { link, written, end }: &FollowedLink,
) -> Option<Splice> {
    let url = match end {
        LinkEnd::Page { id, fragment } => {
            let last = fragment.as_ref().and_then(|fragment| fragment.rsplit('#').next());
            format!(
                "{}{}",
                visit.url("page").with("id", id),
                last.map(|name| format!("#{ID_PREFIX}{}", anchor_id(name))).unwrap_or_default()
            )
        }
        LinkEnd::File(path) => visit.url("file").with("path", path).to_string(),
        LinkEnd::Missing => visit.url("page").with("id", written).with("missing", 1).to_string(),
    };
    Some(match link.style {
        LinkStyle::Markdown | LinkStyle::Html | LinkStyle::Liquid => {
            Splice { span: link.target_span.clone(), text: url }
        }
        LinkStyle::Ref => Splice { span: link.span.clone(), text: url },
        LinkStyle::Wiki => {
            let is_picture = link.role == LinkRole::Embed && matches!(end, LinkEnd::File(_));
            let label = link
                .target
                .split('|')
                .map(|part| part.trim().trim_end_matches('\\'))
                .find(|part| part != written && !is_picture);
            let label =
                escape(label.unwrap_or(if is_picture { paths::name(written) } else { written }));
            Splice {
                span: link.span.clone(),
                text: format!("{}[{label}]({url})", if is_picture { "!" } else { "" }),
            }
        }
        LinkStyle::Include(_)
        | LinkStyle::Path
        | LinkStyle::Doc
        | LinkStyle::Glob
        | LinkStyle::Label
        | LinkStyle::Name => return None,
    })
}

fn sanitised(html: &str) -> String {
    let mut rules = ammonia::Builder::default();
    rules.add_generic_attributes(["id"]).id_prefix(Some(ID_PREFIX));
    rules.add_allowed_classes("div", ["footnote-definition"]);
    // Wide code and tables scroll, which a keyboard can do only where it can go.
    for tag in ["pre", "table"] {
        rules.set_tag_attribute_value(tag, "tabindex", "0");
    }
    rules.attribute_filter(|_, name, value| match (name, value.strip_prefix('#')) {
        ("src", _) if !value.starts_with(PICTURES) => None,
        ("href", Some(id)) => Some(Cow::Owned(format!("#{ID_PREFIX}{id}"))),
        _ => Some(Cow::Borrowed(value)),
    });
    rules.clean(html).to_string()
}
