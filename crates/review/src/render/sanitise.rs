//! What a page's own HTML may keep.

use std::borrow::Cow;
use std::sync::LazyLock;

use ammonia::{Builder, UrlRelative};
use wikismith_markup::render::{CLASSES, ID_PREFIX};

use super::highlight;

/// The views that a link in a text may lead to. A picture may come from the first alone.
const VIEWS: [&str; 2] = ["file?", "page?"];

static RULES: LazyLock<Builder<'static>> = LazyLock::new(|| {
    let mut rules = Builder::default();
    rules.add_generic_attributes(["id"]).url_relative(UrlRelative::Custom(Box::new(within_views)));
    // These would pass for parts of the review page, to a screen reader.
    rules.rm_tags(["header", "footer", "nav", "aside", "article"]);
    for tag in ["div", "p", "a", "span"] {
        rules.add_allowed_classes(tag, CLASSES);
    }
    rules.add_allowed_classes("span", highlight::classes());
    // Wide code and tables scroll, which a keyboard can do only where it can go.
    for tag in ["pre", "table"] {
        rules.set_tag_attribute_value(tag, "tabindex", "0");
    }
    rules.attribute_filter(|_, name, value| match name {
        "src" if !value.starts_with(VIEWS[0]) => None,
        // The renderer has made an element for each id of the page's own.
        "id" if !value.starts_with(ID_PREFIX) => None,
        _ => Some(Cow::Borrowed(value)),
    });
    rules
});

fn within_views(address: &str) -> Option<Cow<'_, str>> {
    let is_own = VIEWS.iter().any(|view| address.starts_with(view))
        || address.strip_prefix('#').is_some_and(|id| id.starts_with(ID_PREFIX));
    match address {
        _ if address.starts_with("//") => Some(format!("https:{address}").into()),
        _ => is_own.then_some(address.into()),
    }
}

pub fn clean(html: &str) -> String {
    RULES.clean(html).to_string()
}
