//! The ways in which builders and editors differ when they read Markdown.

/// One way of reading Markdown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Markdown {
    pub ids: HeadingIds,
    /// What stands for a space in an id. Only the rules of Python-Markdown and PyMdown heed it.
    pub separator: char,
    /// `{#id}` after a heading's text gives the heading that id.
    pub explicit_ids: bool,
    /// `--` and `---` become dashes, and so leave no trace in an id.
    pub smart_dashes: bool,
    /// `:name:` is a picture, and so leaves no trace in an id.
    pub emoji: bool,
    /// Each term of a definition list gets an id, as a heading does. In MyST, each label does.
    pub term_ids: bool,
    /// `[[Page]]` is a link.
    pub wiki_links: bool,
    /// A `link` in front matter is an address, as that of a home page's button is.
    pub link_keys: bool,
    /// In MyST, headings down to this level also answer to GitHub's ids.
    pub slug_levels: u8,
    pub extension: Extension,
    pub host: HostSyntax,
}

/// What a git host adds to Markdown in its wikis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostSyntax {
    None,
    /// `##Headings` with no space, `![pictures](p.png =500x)` with a size, and ids with punctuation.
    Azure,
    /// `[wiki_page:Page]`.
    GitLab,
}

/// How an id is made from a heading's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeadingIds {
    GitHub,
    MdBook,
    /// That of docutils, and so of Sphinx.
    Docutils,
    /// One hyphen for each run of blanks and punctuation, and no accents.
    VitePress,
    /// Hugo's default, which it calls `github`. Unlike GitHub, it drops combining marks.
    Hugo,
    /// Hugo's `github-ascii`.
    HugoAscii,
    /// Hugo's `blackfriday`, which puts one hyphen between words and drops all else.
    Blackfriday,
    /// Python-Markdown's own rule, which keeps only ASCII.
    PythonAscii,
    /// Python-Markdown's `slugify_unicode`.
    PythonUnicode,
    /// The `slugify` of the PyMdown extensions, which may keep the letters' case.
    PyMdown {
        lower_case: bool,
    },
}

impl HeadingIds {
    pub(super) fn is_hugo(self) -> bool {
        matches!(self, Self::Hugo | Self::HugoAscii | Self::Blackfriday)
    }

    pub(super) fn is_python(self) -> bool {
        matches!(self, Self::PythonAscii | Self::PythonUnicode | Self::PyMdown { .. })
    }
}

/// Syntax beyond CommonMark and GitHub's additions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    None,
    /// `%% comments %%` and `^block-ids`.
    Obsidian,
    /// Admonitions and tabs with indented bodies, `<div markdown>`, and `#Headings` with no space.
    PythonMarkdown,
    /// `{{#include path}}`.
    MdBook,
    /// JSX, imports and `{/* comments */}`. Indentation makes no code.
    Mdx,
    /// Hugo's `{{< shortcodes >}}`.
    Shortcodes,
    /// Sphinx's roles, directives and labels.
    Myst,
    /// `<!--@include: path-->`, `<<< path`, and the imports of a `<script>`.
    VitePress,
    /// Jekyll's `{% tags %}` and `{{ variables }}`, and kramdown's attributes.
    Liquid,
}

impl Markdown {
    /// A file as GitHub shows it.
    pub const GITHUB: Self = Self {
        ids: HeadingIds::GitHub,
        separator: '-',
        explicit_ids: false,
        smart_dashes: false,
        emoji: false,
        term_ids: false,
        wiki_links: false,
        link_keys: false,
        slug_levels: 0,
        extension: Extension::None,
        host: HostSyntax::None,
    };

    /// A page of a wiki.
    pub const WIKI: Self = Self { wiki_links: true, ..Self::GITHUB };

    /// An `.mdx` file.
    pub const MDX: Self = Self { explicit_ids: true, extension: Extension::Mdx, ..Self::GITHUB };
}
