//! The links, images and includes of a page, and how one is written anew.

use std::ops::Range;

use super::parameters::{Parameter, named, parameters};
use super::plain::{LinkParts, unescaped, with_tildes};
use super::spans::Call;
use super::tokens::{Kind, MOST_NESTING, Tokens};
use crate::{Link, LinkRole, LinkStyle, Splice};

const IMAGE: &str = "image:";
/// The standard macros whose body is wiki text. That of `context` is read as in another page.
pub const WIKI_TEXT_MACROS: [&str; 14] = [
    "async",
    "box",
    "cache",
    "container",
    "error",
    "figure",
    "figurecaption",
    "footnote",
    "gallery",
    "info",
    "office",
    "putfootnotes",
    "success",
    "warning",
];
/// The standard macros whose body is never read as wiki text.
const LITERAL: [&str; 5] = ["chart", "code", "comment", "formula", "raw"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReferenceKind {
    Link,
    Image,
    /// `include` or `display`. Its target is a page reference, as in `A/B`, or else a document's.
    Include {
        is_page: bool,
    },
}

#[derive(Debug, Clone)]
pub struct Reference {
    /// Its target has any type prefix but `image:`, and no `~` escapes.
    pub link: Link,
    pub kind: ReferenceKind,
    /// A link's `anchor` or an include's `section`.
    pub anchor: Option<String>,
    /// Whether XWiki surely reads it as a reference. In a script or an unknown macro it may not.
    pub is_certain: bool,
    form: Form,
    anchor_place: AnchorPlace,
    /// How many labels around it take a level of escapes away.
    escapes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Brackets,
    /// `image:…` or `attach:…` in the running text.
    Bare,
    Parameter,
}

#[derive(Debug, Clone)]
struct AnchorPlace {
    /// The anchor's parameter with the separator before it, or the empty span where that would go.
    span: Range<usize>,
    separator: &'static str,
}

impl Reference {
    /// What gives it another target and another anchor. What is the same keeps its bytes.
    pub fn respelled(&self, target: &str, anchor: Option<&str>) -> Vec<Splice> {
        let in_brackets = |text: &str| with_tildes(text, |c| "~[]>|".contains(c));
        let quoted = |text: &str| format!("\"{}\"", with_tildes(text, |c| "~\"]}".contains(c)));
        let splice = |span: &Range<usize>, text: String| Splice {
            span: span.clone(),
            text: (0..self.escapes).fold(text, |text, _| in_brackets(&text)),
        };
        let (Link { span, target_span, .. }, mut splices) = (&self.link, Vec::new());
        let image = if self.kind == ReferenceKind::Image { IMAGE } else { "" };
        splices.extend((target != self.link.target).then(|| match self.form {
            Form::Brackets => splice(target_span, in_brackets(target)),
            Form::Parameter => splice(target_span, quoted(target)),
            Form::Bare if target.contains([' ', '\t', '~']) => {
                splice(span, format!("[[{image}{}]]", in_brackets(target)))
            }
            Form::Bare => splice(target_span, target.to_owned()),
        }));
        if anchor != self.anchor.as_deref() && self.form != Form::Bare {
            let AnchorPlace { span, separator } = &self.anchor_place;
            let name = if self.form == Form::Parameter { "section" } else { "anchor" };
            let new = anchor.map(|anchor| format!("{separator}{name}={}", quoted(anchor)));
            splices.push(splice(span, new.unwrap_or_default()));
        }
        splices.sort_by_key(|splice| splice.span.start);
        splices
    }

    /// Moves its spans from a label or a body to the text around that.
    fn map_spans(&mut self, place_of: impl Fn(usize) -> usize) {
        for span in [&mut self.link.span, &mut self.link.target_span, &mut self.anchor_place.span] {
            *span = place_of(span.start)..place_of(span.end);
        }
    }
}

/// What a page refers to, and the places in it that links can name, apart from its own headings.
#[derive(Default)]
pub(super) struct Found {
    pub references: Vec<Reference>,
    pub ids: Vec<String>,
    /// Whether a macro may add text, and anchors with it.
    pub has_generated_text: bool,
}

/// The references in page order.
pub fn references(text: &str) -> Vec<Reference> {
    scan(text, 0).references
}

pub(super) fn scan(text: &str, depth: usize) -> Found {
    let mut found = Found::default();
    for token in Tokens::new(text).take_while(|_| depth <= MOST_NESTING) {
        let (span, source) = (token.span.clone(), &text[token.span]);
        match token.kind {
            Kind::Link => found.add_link(text, span, depth),
            Kind::Silent | Kind::Reference => {
                found.references.extend(bare(source, span));
            }
            Kind::Parameters => {
                let all = parameters(text, span.start + 2..span.end - 2);
                found.ids.extend(named(&all, "id").map(|id| id.value.clone()));
            }
            Kind::Macro(call) => found.add_macro(text, &call, span, depth),
            _ => {}
        }
    }
    found
}

fn bare(source: &str, span: Range<usize>) -> Option<Reference> {
    let (kind, target) = match source.strip_prefix(IMAGE) {
        Some(target) => (ReferenceKind::Image, target),
        None => (ReferenceKind::Link, Some(source).filter(|all| all.starts_with("attach:"))?),
    };
    let link = Link {
        style: LinkStyle::Ref,
        role: role_of(kind),
        target: unescaped(target).collect(),
        target_span: span.end - target.len()..span.end,
        span: span.clone(),
    };
    let anchor_place = AnchorPlace { span: span.end..span.end, separator: "" };
    let (anchor, form) = (None, Form::Bare);
    // A word such as "image:" at the end of a sentence names nothing.
    (!source.ends_with(':')).then_some(Reference {
        link,
        kind,
        anchor,
        is_certain: true,
        form,
        anchor_place,
        escapes: 0,
    })
}

fn role_of(kind: ReferenceKind) -> LinkRole {
    if kind == ReferenceKind::Link { LinkRole::Link } else { LinkRole::Embed }
}

impl Found {
    fn add_link(&mut self, text: &str, span: Range<usize>, depth: usize) {
        let parts = LinkParts::of(&text[span.clone()]);
        let (end, in_page) = (span.end - 2, |at: usize| span.start + at);
        let kind = if parts.is_image() { ReferenceKind::Image } else { ReferenceKind::Link };
        self.add_label(text, &parts, span.start, depth);

        // XWiki takes any blanks around a target for a part of the name.
        let written = &text[in_page(parts.target_span.start)..in_page(parts.target_span.end)];
        let written = written.strip_prefix(IMAGE).unwrap_or(written);
        let target_end = in_page(parts.target_span.end);
        let target = parts.target.strip_prefix(IMAGE).unwrap_or(&parts.target).to_owned();

        let bars = Some(target_end).filter(|bars| *bars < end);
        let all = bars.map_or(Vec::new(), |bars| parameters(text, bars + 2..end));
        self.ids.extend(named(&all, "id").map(|id| id.value.clone()));
        let anchor = named(&all, "anchor").filter(|_| kind == ReferenceKind::Link);
        let anchor_place = match (bars, anchor) {
            (None, _) => AnchorPlace { span: end..end, separator: "||" },
            (Some(bars), Some(_)) if all.len() == 1 => {
                AnchorPlace { span: bars..end, separator: "||" }
            }
            (Some(_), anchor) => place_among_others(text, anchor, end),
        };
        let link = Link {
            style: if parts.label.is_empty() { LinkStyle::Wiki } else { LinkStyle::Ref },
            role: role_of(kind),
            target,
            target_span: target_end - written.len()..target_end,
            span,
        };
        let anchor = anchor.map(|anchor| anchor.value.clone()).filter(|name| !name.is_empty());
        let (is_certain, form) = (true, Form::Brackets);
        self.references.push(Reference {
            link,
            kind,
            anchor,
            is_certain,
            form,
            anchor_place,
            escapes: 0,
        });
    }

    /// A label may show an image, and an image's caption may hold any reference.
    fn add_label(&mut self, text: &str, parts: &LinkParts, start: usize, depth: usize) {
        if !parts.label.contains([':', '[']) {
            return;
        }
        for mut inner in scan(&parts.label, depth + 1).references {
            inner.map_spans(|at| start + parts.label_offsets[at]);
            // Between brackets of its own, it keeps its escapes.
            inner.escapes += usize::from(!text[inner.link.span.clone()].starts_with("[["));
            if parts.is_image() || inner.kind != ReferenceKind::Link {
                self.references.push(inner);
            }
        }
    }

    fn add_macro(&mut self, text: &str, call: &Call, span: Range<usize>, depth: usize) {
        let (name, all) =
            (text[call.name.clone()].to_lowercase(), parameters(text, call.parameters.clone()));
        let is_wiki_html = named(&all, "wiki").is_some_and(|wiki| wiki.value == "true");
        if !["include", "display"].contains(&&*name) {
            self.references.extend(all.iter().filter_map(|one| possible_reference(one, &span)));
        }
        match &*name {
            "id" => self.ids.extend(named(&all, "name").map(|id| id.value.clone())),
            "toc" => {}
            "include" | "display" => {
                self.has_generated_text = true;
                self.references.extend(include(text, &all, span));
            }
            "html" if !is_wiki_html => self.has_generated_text = true,
            name if LITERAL.contains(&name) => self.has_generated_text |= name == "raw",
            name => {
                let is_wiki_text = name == "html" || WIKI_TEXT_MACROS.contains(&name);
                let body = &text[call.body.clone()];
                let inner = scan(body, depth + 1);
                // The ids of such headings depend on those of the page's own.
                let has_headings = || !super::scanner::headings(body).is_empty();
                self.has_generated_text |= !is_wiki_text
                    || inner.has_generated_text
                    || ["html", "footnote"].contains(&name)
                    || has_headings();
                self.ids.extend(inner.ids);
                for mut reference in inner.references {
                    reference.map_spans(|at| call.body.start + at);
                    reference.is_certain &= is_wiki_text;
                    self.references.push(reference);
                }
            }
        }
    }
}

fn include(text: &str, all: &[Parameter<'_>], span: Range<usize>) -> Option<Reference> {
    let target = ["page", "reference", "document"].into_iter().find_map(|name| named(all, name))?;
    let is_page = target.name.eq_ignore_ascii_case("page")
        || named(all, "type").is_some_and(|kind| kind.value.eq_ignore_ascii_case("page"));
    let section = named(all, "section");
    Some(Reference {
        link: Link {
            style: LinkStyle::Ref,
            role: LinkRole::Embed,
            target: target.value.clone(),
            target_span: target.value_span.clone(),
            span,
        },
        kind: ReferenceKind::Include { is_page },
        anchor: section.map(|section| section.value.clone()).filter(|name| !name.is_empty()),
        is_certain: true,
        form: Form::Parameter,
        anchor_place: place_among_others(text, section, all.last()?.span.end),
        escapes: 0,
    })
}

/// Other macros take a page or an image by parameters of these names, each in a way of its own.
fn possible_reference(parameter: &Parameter<'_>, call: &Range<usize>) -> Option<Reference> {
    let (kind, target) = match (&*parameter.name.to_lowercase(), &*parameter.value) {
        (_, "") => return None,
        ("reference" | "document", target) => (ReferenceKind::Include { is_page: false }, target),
        ("page", target) => (ReferenceKind::Include { is_page: true }, target),
        ("root", target) => {
            (ReferenceKind::Include { is_page: false }, target.strip_prefix("document:")?)
        }
        ("image", target) => (ReferenceKind::Image, target),
        _ => return None,
    };
    let link = Link {
        style: LinkStyle::Ref,
        role: LinkRole::Embed,
        target: target.to_owned(),
        target_span: parameter.value_span.clone(),
        span: parameter.span.clone(),
    };
    let anchor_place = AnchorPlace { span: call.end..call.end, separator: "" };
    let (anchor, form) = (None, Form::Parameter);
    Some(Reference { link, kind, anchor, is_certain: false, form, anchor_place, escapes: 0 })
}

/// `end` is that of the last parameter.
fn place_among_others(text: &str, anchor: Option<&Parameter<'_>>, end: usize) -> AnchorPlace {
    let Some(Parameter { span, .. }) = anchor else {
        return AnchorPlace { span: end..end, separator: " " };
    };
    let separator = if text[..span.start].ends_with(' ') { " " } else { "" };
    AnchorPlace { span: span.start - separator.len()..span.end, separator }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::splice;

    fn moved(text: &str, anchor: Option<&str>) -> String {
        let all = references(text);
        let each = all.iter().filter(|one| one.link.target.contains("Old")).flat_map(|one| {
            let anchor = anchor.filter(|_| one.kind != ReferenceKind::Image);
            one.respelled(&one.link.target.replace("Old", "N]w one"), anchor)
        });
        splice(text, &each.collect::<Vec<_>>())
    }

    #[test]
    fn only_the_target_and_the_anchor_change() {
        for (old, anchor, new) in [
            ("[[**a**>>doc:Old]]", None, "[[**a**>>doc:N~]w one]]"),
            ("[[Old]]", Some("HA"), "[[N~]w one||anchor=\"HA\"]]"),
            ("[[Old||anchor=HB]]", None, "[[N~]w one]]"),
            ("[[Old||a='b' anchor='HB' c=d]]", None, "[[N~]w one||a='b' c=d]]"),
            ("[[Old||a=b]]", Some("HA"), "[[N~]w one||a=b anchor=\"HA\"]]"),
            ("x image:Old@a.png y", None, "x [[image:N~]w one@a.png]] y"),
            ("[[[[image:Old@a.png]]>>B]]", None, "[[[[image:N~]w one@a.png]]>>B]]"),
            ("[[~[~[image:Old@a.png~]~]>>B]]", None, "[[~[~[image:N~~~]w one@a.png~]~]>>B]]"),
            ("{{info}}[[Old]]{{/info}}", None, "{{info}}[[N~]w one]]{{/info}}"),
            (
                "{{include reference=Old/}}",
                Some("HA"),
                "{{include reference=\"N~]w one\" section=\"HA\"/}}",
            ),
        ] {
            assert_eq!(moved(old, anchor), new);
        }
    }

    #[test]
    fn code_has_no_references_and_a_script_has_doubtful_ones() {
        assert!(references("{{{[[A]]}}} {{code}}[[A]]{{/code}} ~[[A]] an image: x").is_empty());
        let found = references("{{velocity}}[[A]]{{/velocity}} {{box}}[[B]]{{/box}}");
        assert_eq!(found.iter().map(|one| one.is_certain).collect::<Vec<_>>(), [false, true]);
    }
}
