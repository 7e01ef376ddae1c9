//! The code of a Markdown page, and the names in it that only the parser or a builder reads.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Tag};

use super::options::Markdown;
use super::parser::parser;
use super::source::Source;
use crate::front_matter;
use crate::protected::{Patterns, Protected};

static BUILDERS: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(&[
        (
            r"(?is)<pre[\s>].*?</pre>|<code[\s>].*?</code>|<script[\s>].*?</script>|<style[\s>].*?</style>",
            Protected::Code,
        ),
        (r"(?m)^import .* from .*|^export (?:const|function|default) .*", Protected::Code),
        (r"(?s)\{% highlight .*?\{% endhighlight %\}", Protected::Code),
        // MyST's labels.
        (r"(?m)^\([^()\n]+\)=\r?$", Protected::Markup),
        // The ids of headings and blocks, the labels of footnotes, and the kinds of callouts.
        (r"\{(?:/\*|:)? *[#.][^{}\n]*\}|\[\^[^\]\n]+\]|\[![A-Za-z-]+\]", Protected::Markup),
        (
            r"(?m)(?:^| )\^[A-Za-z0-9-]+\r?$|^\s*(?:!!!|\?\?\?\+?|:::+) ?[A-Za-z-]+",
            Protected::Markup,
        ),
    ])
});

pub(super) fn find(page: &str, markdown: Markdown) -> Vec<(Range<usize>, Protected)> {
    let source = Source::new(page, front_matter::body_start(page), markdown);
    let (text, mut spans) = (&*source.text, Vec::new());
    let mut events = parser(text).into_offset_iter();
    for (event, span) in events.by_ref() {
        let from_last =
            |mark: &str| span.start + text[span.clone()].rfind(mark).unwrap_or(0)..span.end;
        spans.extend(match event {
            Event::Code(_)
            | Event::InlineMath(_)
            | Event::DisplayMath(_)
            | Event::Start(Tag::CodeBlock(_)) => Some((span, Protected::Code)),
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                Some(match link_type {
                    LinkType::Inline => (from_last("]("), Protected::LinkTarget),
                    LinkType::Reference => (from_last("]["), Protected::LinkTarget),
                    LinkType::Autolink | LinkType::Email => (span, Protected::LinkTarget),
                    _ => (span, Protected::BareLink),
                })
            }
            _ => None,
        });
    }
    let definitions = events.reference_definitions().iter();
    spans.extend(
        definitions.map(|(_, definition)| (definition.span.clone(), Protected::LinkTarget)),
    );
    let mut spans: Vec<_> = spans.into_iter().map(|(span, why)| (source.span(span), why)).collect();
    spans.extend(BUILDERS.find(page));
    spans
}
