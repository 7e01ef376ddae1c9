//! A link as it stands in a page.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How a link is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkStyle {
    /// `[[…]]`. Wikis disagree on which side of a `|` is the label, so it is not split here.
    Wiki,
    /// `[label](destination)`, or the definition `[label]: destination`.
    Markdown,
    /// An address that the builder passes on as it is, such as the `href` of an HTML tag.
    Html,
    /// The builder's own name for a page: the argument of Hugo's `ref`, or an id of Docusaurus.
    Ref,
    /// The path in an include or an import, with the part of the file that it asks for.
    Include(Directive),
    /// A file's path in front matter or in settings. It is not percent-encoded.
    Path,
    /// Sphinx's name for a page: its path without the extension, as in `:doc:` and in a `toctree`.
    Doc,
    /// A pattern for such names, in a `toctree`.
    Glob,
    /// The name of a label, which may stand in any page of the site, as in `:ref:`.
    Label,
    /// The name of a heading or a target in the same page, as in `` `Heading`_ ``.
    Name,
    /// A destination with tags or variables of Jekyll's templates, such as `{% link a.md %}#b`.
    Liquid,
}

impl LinkStyle {
    pub fn is_include(self) -> bool {
        matches!(self, Self::Include(_))
    }
}

/// A way to bring another file into a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Directive {
    /// mdBook's `{{#include path:part}}`.
    Book,
    /// MDX's `import`, `export … from` and `require`.
    Import,
    /// `--8<-- "path:part"`.
    Snippet,
    /// `{* path ln[1:5] *}`.
    Variants,
    /// `{! path !}`.
    Braces,
    /// `{% include "path" %}`.
    Template,
    /// Sphinx's `include` and `literalinclude`, and the `:file:` of a directive.
    Sphinx,
    /// VitePress's `<!--@include: path#region{1,5}-->` and `<<< path`.
    VitePress,
    /// Jekyll's `{% include path %}`.
    Jekyll,
    /// Jekyll's `{% include_relative path %}`.
    JekyllRelative,
}

/// What a link does on its page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkRole {
    /// A reader follows it.
    Link,
    /// It shows its target in place, as an image does, or an include outside code.
    Embed,
    /// It is a value in the front matter.
    Property,
    /// It is a definition that no link names, so no reader sees it.
    Unused,
    /// It lists its target in a site's navigation.
    Entry,
    /// It is another value of a builder's settings, such as the target of a redirect.
    Setting,
    /// It is the address that a redirect takes the place of.
    Redirected,
}

/// A link outside code. What it points to is for each kind of wiki to say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub style: LinkStyle,
    pub role: LinkRole,
    /// All that is between the double brackets, or the destination with its fragment and with
    /// Markdown's escapes removed.
    pub target: String,
    /// The source of `target`, without any `<>` or quotes around it.
    pub target_span: Range<usize>,
    /// The source of the whole link.
    pub span: Range<usize>,
}

impl Link {
    /// A link whose target has no escapes, and so is just its source.
    pub(crate) fn verbatim(style: LinkStyle, source: &str, target_span: Range<usize>) -> Self {
        let target = source[target_span.clone()].to_owned();
        Self { style, role: LinkRole::Link, target, span: target_span.clone(), target_span }
    }
}

/// Text to put in place of a span of a page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

/// Applies splices that are in page order and do not overlap.
pub fn splice(text: &str, splices: &[Splice]) -> String {
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for splice in splices {
        out.push_str(&text[done..splice.span.start]);
        out.push_str(&splice.text);
        done = splice.span.end;
    }
    out.push_str(&text[done..]);
    out
}
