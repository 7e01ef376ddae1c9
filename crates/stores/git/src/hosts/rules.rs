//! What the wikis of GitHub, GitLab and Azure DevOps share: a page's id is its file's path without
//! the extension, and a dash in it stands for a space.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use wikismith_markup::lines::line_ending;
use wikismith_markup::markdown::{HostSyntax, Markdown};
use wikismith_markup::{Syntax, front_matter};
use wikismith_wiki::{
    Attachments, Authoring, Error, Layout, PageId, PageRef, Placement, Result, Space, Surroundings,
    WriteContext, paths,
};

use crate::names::{ListingEdit, Naming, PageMove, ReadListing};
use crate::url::GitUrl;

const MARKDOWN: [&str; 5] = ["md", "markdown", "mdown", "mkd", "mkdn"];
/// Hosts show these as pages too. We edit them as one section.
pub(super) const OTHER_MARKUPS: [&str; 11] = [
    "textile",
    "rdoc",
    "org",
    "creole",
    "mediawiki",
    "wiki",
    "rst",
    "asciidoc",
    "adoc",
    "pod",
    "txt",
];

/// Where the hosts differ.
pub(super) struct Rules {
    pub markdown: HostSyntax,
    /// Without folders, a file's own name is the page's id wherever it lies.
    pub has_folders: bool,
    pub ignores_case: bool,
    pub other_markups: &'static [&'static str],
    /// The characters that no title may hold.
    pub forbidden: &'static str,
    /// The characters of a title that are written otherwise in a file's name, beside the space.
    pub spellings: &'static [(char, &'static str)],
    pub takes_title_from_front_matter: bool,
    pub has_wiki_links: bool,
    /// Whether a picture's path comes before the bar, as in `[[p.png|alt=x]]`.
    pub has_picture_options: bool,
    /// Whether a link with neither a dot in front nor an extension starts at the wiki's top.
    pub bare_links_start_at_top: bool,
    pub attachment_folder: &'static str,
    /// How the links start that lead to files which the host keeps outside the repository.
    pub outside_files: Option<&'static str>,
    /// The paths under which the server shows the wiki, each as what stands around the project's.
    pub routes: &'static [[&'static str; 2]],
    /// The name of the file in which each folder lists its pages.
    pub folder_listing: Option<&'static str>,
    pub update_listings: fn(&[PageMove<'_>], &dyn ReadListing) -> Result<Vec<ListingEdit>>,
}

pub(super) struct HostWiki {
    pub rules: &'static Rules,
    /// The project's path on its server, such as `group/project`.
    pub project: String,
    /// The wiki's own addresses, with the server and without. Each has a final slash.
    pub addresses: Vec<String>,
    /// The old ids of moved pages and folders, with their new ones.
    pub redirects: BTreeMap<String, String>,
    /// Of those two. Each page that is read asks for it.
    pub fingerprint: OnceLock<u64>,
}

impl HostWiki {
    pub fn new(rules: &'static Rules, url: &GitUrl) -> Self {
        let (server, project) = (url.server_address(), url.project());
        let routes = rules.routes.iter().map(|[before, after]| format!("{before}{project}{after}"));
        let addresses = routes.flat_map(|path| [format!("{server}{path}"), path]).collect();
        let (redirects, fingerprint) = Default::default();
        Self { rules, project: project.to_owned(), addresses, redirects, fingerprint }
    }

    fn extensions(&self) -> impl Iterator<Item = &'static str> {
        MARKDOWN.iter().chain(self.rules.other_markups).copied()
    }

    pub fn is_page_file(&self, path: &str) -> bool {
        let is_hidden = path.split('/').any(|name| name.starts_with('.'));
        let is_attached = paths::inside(self.rules.attachment_folder, path).is_some();
        !is_hidden && !is_attached && self.extensions().any(|known| known == paths::extension(path))
    }

    pub fn file_name(&self, title: &str) -> String {
        let spelled = |c: char| match self.rules.spellings.iter().find(|(own, _)| *own == c) {
            Some((_, spelling)) => (*spelling).to_owned(),
            None if c == ' ' => "-".to_owned(),
            None => c.to_string(),
        };
        title.trim().chars().map(spelled).collect()
    }

    pub fn title_of(&self, id: &str) -> String {
        let stem = if self.is_page_file(id) { paths::without_extension(id) } else { id };
        let read = |title: String, (own, spelling): &(char, &str)| {
            title.replace(spelling, own.encode_utf8(&mut [0; 4]))
        };
        self.rules.spellings.iter().fold(paths::name(stem).replace('-', " "), read)
    }

    fn check_name(&self, name: &str) -> Result<()> {
        let is_odd = |c: char| c.is_control() || self.rules.forbidden.contains(c);
        let fault = match name.chars().find(|c| is_odd(*c)) {
            Some(c) => format!("cannot hold {c:?}"),
            None if name.is_empty() || name.starts_with('.') || name.ends_with('.') => {
                "cannot be empty, or start or end with a dot".to_owned()
            }
            None => return Ok(()),
        };
        let hint = "Choose another name. A folder, where the wiki has them, is given as `space`.";
        Err(Error::invalid(format!("A name in this wiki {fault}: {name:?}"), hint))
    }
}

impl Layout for HostWiki {
    fn page_of(&self, path: &str) -> Option<PageId> {
        let stem = paths::without_extension(path);
        let id = if self.rules.has_folders { stem } else { paths::name(stem) };
        // An id that ends like a page's file stands for that file.
        PageId::new(id).ok().filter(|_| self.is_page_file(path) && !self.is_page_file(id))
    }

    fn files_of(&self, id: &PageId) -> Vec<String> {
        if self.is_page_file(id.as_str()) {
            return vec![id.to_string()];
        }
        let files = self.extensions().map(|extension| format!("{id}.{extension}"));
        files.filter(|file| self.is_page_file(file)).collect()
    }

    fn syntax(&self, path: &str) -> Syntax {
        match self.rules.markdown {
            _ if !MARKDOWN.contains(&paths::extension(path)) => Syntax::Other,
            HostSyntax::None => Syntax::Markdown,
            host => Syntax::MarkdownWith(Markdown { host, ..Markdown::WIKI }),
        }
    }

    fn title(&self, id: &PageId, _path: &str, text: &str) -> String {
        let metadata = Syntax::Markdown.metadata(text);
        let given = metadata.text("title").filter(|_| self.rules.takes_title_from_front_matter);
        given.map_or_else(|| self.title_of(id.as_str()), str::to_owned)
    }
}

impl Naming for HostWiki {
    fn has_spaces(&self) -> bool {
        self.rules.has_folders
    }

    fn ignores_case(&self) -> bool {
        self.rules.ignores_case
    }

    fn has_titles_in_text(&self) -> bool {
        self.rules.takes_title_from_front_matter
    }

    fn path_id(&self, path: &str) -> Option<PageId> {
        PageId::new(path).ok().filter(|_| self.is_page_file(path))
    }

    fn parse_id(&self, name: &str) -> Result<PageId> {
        let name = name.trim().trim_start_matches('/').replace(' ', "-");
        if self.rules.has_folders || self.is_page_file(&name) {
            name.split('/').try_for_each(|part| self.check_name(part))?;
        } else {
            self.check_name(&name)?;
        }
        Ok(PageId::new(name)?)
    }

    fn loose_ids(&self, name: &str) -> Vec<PageId> {
        let name = name.trim_start_matches('/');
        let spellings = [name.replace(' ', "-"), self.file_name(name), paths::decode(name)];
        spellings.into_iter().filter_map(|id| PageId::new(id).ok()).collect()
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.check_name(title.trim())?;
        let id = self.parse_id(&space.join(&self.file_name(title)))?;
        // A title such as `Notes.md` must not be taken for the file of the page `Notes`.
        Ok(if self.is_page_file(id.as_str()) { PageId::new(format!("{id}.md"))? } else { id })
    }

    fn lists_its_folder(&self, path: &str) -> bool {
        self.rules.folder_listing == Some(paths::name(path))
    }

    fn update_listings(
        &self,
        moves: &[PageMove<'_>],
        files: &dyn ReadListing,
    ) -> Result<Vec<ListingEdit>> {
        (self.rules.update_listings)(moves, files)
    }
}

impl Surroundings for HostWiki {
    fn has_subpages(&self) -> bool {
        self.rules.has_folders
    }
}

impl Authoring for HostWiki {
    /// Where a dash in a name shows as a space, only the front matter can give a title one.
    fn new_page(&self, page: &PageRef, content: &str, _write: &dyn WriteContext) -> Result<String> {
        let has_title = Syntax::Markdown.metadata(content).has("title");
        if !self.rules.takes_title_from_front_matter
            || has_title
            || self.title_of(page.id.as_str()) == page.title
        {
            return Ok(content.to_owned());
        }
        let (eol, has_block) = (line_ending(content), front_matter::has_block(content));
        let text =
            if has_block { content.to_owned() } else { format!("---{eol}---{eol}{eol}{content}") };
        front_matter::set(&text, "title", front_matter::Value::Text(&page.title))
            .map_err(|cause| Error::invalid(cause.to_string(), "Correct the front matter."))
    }
}

impl Attachments for HostWiki {
    /// Only a link that starts with a slash can leave its page's folder in Azure DevOps.
    fn place(&self, _page: &PageId, _page_path: &str, name: &str) -> Result<Placement> {
        let folder = self.rules.attachment_folder;
        let start = if self.rules.bare_links_start_at_top { "" } else { "/" };
        Placement::in_folder(folder, name, &format!("{start}{folder}/{name}"))
    }
}
