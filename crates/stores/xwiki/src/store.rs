//! The [`Store`] over one wiki of an XWiki server.

use std::ops::ControlFlow;
use std::sync::Arc;

use wikismith_markup::Syntax;
use wikismith_wiki::{
    Backend, Capabilities, Change, ChangeId, ChangeRecord, Commit, Conventions, Error, ErrorKind,
    FileChange, FilePath, History, Lookup, Names, Outcome, Page, PageId, PageOrFile, PageRef,
    Provider, Queries, Reader, Result, Revision, RevisionId, ScoredPage, Space, Store, Writer,
    digest, split_comment,
};

use crate::client::{Client, no_revision, quoted};
use crate::config::Config;
use crate::lock::lock_page;
use crate::model::{Document, Fields, Summary, syntax_of};
use crate::names::{Reference, SpacePath, local_part};
use crate::stamp::Stamp;
use crate::{save, scripts, write};

const NEW_PAGE_SYNTAX: &str = "xwiki/2.1";
/// A query travels in the URL, and Tomcat allows 8 KB for that and the headers together.
const MOST_QUERY_BYTES: usize = 1_800;

pub struct XWikiStore {
    pub(crate) client: Client,
}

impl XWikiStore {
    /// Checks the settings. No request is made before the first call.
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self { client: Client::new(config)? })
    }

    /// This store as a whole wiki.
    pub fn backend(self: &Arc<Self>) -> Backend {
        let conventions = Conventions {
            authoring: self.clone(),
            attachments: self.clone(),
            ..Conventions::default()
        };
        Backend::new(self.clone(), self.clone()).with_conventions(conventions)
    }

    pub fn server_version(&self) -> Result<String> {
        self.client.connection.server_version()
    }

    pub(crate) fn reference(&self, name: &str) -> Result<Reference> {
        Reference::parse(name, &self.client.config.wiki)
    }

    fn space(&self, name: &str) -> Result<SpacePath> {
        SpacePath::parse(name.trim(), &self.client.config.wiki)
    }

    /// Those of `pages` that exist. XWiki answers 401 for a page that one may not view even if
    /// there is none, so that counts only where no other is found.
    fn existing(&self, pages: Vec<Reference>) -> Result<Vec<Page>> {
        let (mut found, mut denied) = (Vec::new(), None);
        for reference in pages {
            match self.client.page(&reference) {
                Ok(Some(document)) => found.push(page(&reference, document)?),
                Ok(None) => {}
                Err(error) if error.kind == ErrorKind::Forbidden => denied = Some(error),
                Err(error) => return Err(error),
            }
        }
        denied.filter(|_| found.is_empty()).map_or(Ok(found), Err)
    }
}

impl Store for XWikiStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            atomic_write: false,
            atomic_batch: false,
            files: true,
            keeps_deleted: false,
            spaces: true,
            list: Provider::Store,
            search: Provider::Store,
            backlinks: Provider::Store,
            lint: Provider::Nobody,
            moves: Provider::Nobody,
        }
    }
}

impl Names for XWikiStore {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        self.reference(name)?.id()
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        let wiki = &self.client.config.wiki;
        let mut meanings =
            SpacePath::parse(name, wiki).map_or(Vec::new(), |names| names.meanings());
        // Tomcat refuses these in a path, which must not keep a title from being looked up.
        let may_be_refused = name.contains(['/', '\\']);
        // With its wiki in front, an id means just what it spells, as long as that exists.
        if local_part(name, wiki).is_some() && meanings.len() > 1 {
            let exact = self.existing(vec![meanings.remove(0)])?;
            if let Some(page) = exact.into_iter().next() {
                return Ok(Lookup::Page(page));
            }
        }
        match self.existing(meanings) {
            Ok(mut pages) if pages.len() == 1 => return Ok(Lookup::Page(pages.remove(0))),
            Ok(pages) if !pages.is_empty() => {
                return Ok(Lookup::Ids(pages.into_iter().map(|page| page.id).collect()));
            }
            Err(error) if !(may_be_refused && error.kind == ErrorKind::InvalidArgument) => {
                return Err(error);
            }
            _ if name.trim().is_empty() || name.len() > MOST_QUERY_BYTES => {
                return Ok(Lookup::Ids(Vec::new()));
            }
            _ => {}
        }
        let hits = self.client.search(&format!("title:{}", quoted(name)), &self.space("")?, 100)?;
        let titled = hits.into_iter().filter(|(_, hit)| hit.title == name);
        titled.map(|(page, _)| page.id()).collect::<Result<_>>().map(Lookup::Ids)
    }

    /// A page that stands for a space lies in the space above, as XWiki's own tree shows it.
    fn space_of(&self, id: &PageId) -> Result<Space> {
        Ok(Space::new(&self.reference(id.as_str())?.parent().to_string())?)
    }

    fn is_in(&self, space: &Space, id: &PageId) -> bool {
        let both = self.space(space.as_str()).ok().zip(self.reference(id.as_str()).ok());
        both.is_some_and(|(space, page)| space.holds(&page))
    }

    /// An attachment lies where its page does.
    fn holds_file(&self, space: &Space, path: &FilePath) -> bool {
        PageId::new(wikismith_wiki::paths::folder(path.as_str()))
            .is_ok_and(|page| self.is_in(space, &page))
    }

    fn exact_name(&self, id: &PageId) -> String {
        let is_exact = self.space(id.as_str()).is_ok_and(|names| names.meanings().len() == 1);
        if is_exact { id.to_string() } else { format!("{}:{id}", self.client.config.wiki) }
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        scripts::check_title(title, self.client.config.allow_scripts)?;
        let (space, title) = (self.space(space.as_str())?, title.trim());
        let mut id = None;
        for child in space.children_for(title) {
            let meanings = child.meanings();
            id = meanings.last().map(Reference::id).transpose()?;
            let is_its_name = meanings.iter().any(|page| page.default_title() == title);
            let taken = self.existing(meanings)?;
            let is_same =
                |page: &&Page| is_its_name || page.title.to_lowercase() == title.to_lowercase();
            if let Some(page) = taken.iter().find(is_same) {
                return Ok(page.id.clone());
            }
            if taken.is_empty() {
                break;
            }
        }
        id.ok_or_else(|| Error::invalid("The title gives no page name", "Use another title."))
    }
}

impl Reader for XWikiStore {
    fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.client.read_file(path)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        let reference = self.reference(id.as_str())?;
        self.client.page(&reference)?.map(|document| page(&reference, document)).transpose()
    }
}

impl Queries for XWikiStore {
    /// The index has had links since XWiki 14.8, and an older one may refuse the field.
    fn backlinks(&self, id: &PageId) -> Result<Vec<PageId>> {
        const MOST: usize = 5_000;
        let (page, wiki) = (self.reference(id.as_str())?, &self.client.config.wiki);
        let spellings =
            [format!("document:{wiki}:{page}"), format!("page:{wiki}:{}", page.as_page_path())];
        let terms = spellings
            .map(|spelling| format!("links_extended:{}", quoted(&format!("entity:{spelling}"))));
        let expression = format!("({})", terms.join(" OR "));
        let hits = match self.client.search(&expression, &self.space("")?, MOST) {
            Err(refusal) if refusal.kind == ErrorKind::InvalidArgument => Vec::new(),
            hits => hits?,
        };
        hits.iter().filter(|(source, _)| *source != page).map(|(source, _)| source.id()).collect()
    }

    fn list(&self, space: &Space) -> Result<Vec<PageRef>> {
        let pages = self.client.list(&self.space(space.as_str())?)?;
        pages.iter().map(|(page, summary)| page_ref(page, summary)).collect()
    }

    fn search(&self, query: &str, space: &Space, limit: usize) -> Result<Vec<ScoredPage>> {
        // Between quotes stands a phrase, and outside them single words. Any of them may match.
        let terms = query.split('"').enumerate().flat_map(|(index, part)| {
            if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
        });
        let terms: Vec<String> = terms.filter(|term| !term.trim().is_empty()).map(quoted).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let expression = format!("({})", terms.join(" OR "));
        if expression.len() > MOST_QUERY_BYTES {
            let message = "The query is too long for XWiki's search";
            return Err(Error::new(ErrorKind::TooLarge, message, "Search for fewer words."));
        }
        let hits = self.client.search(&expression, &self.space(space.as_str())?, limit)?;
        let found = |(page, hit): &(Reference, Summary)| {
            Ok(ScoredPage { page: page_ref(page, hit)?, score: hit.score })
        };
        hits.iter().map(found).collect()
    }
}

impl History for XWikiStore {
    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        self.client.changes(visit)
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        self.client.change(id)
    }

    /// Of a file, only the newest version is read.
    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        match name {
            PageOrFile::Page(id) => {
                let page = self.reference(id.as_str())?;
                let version = self.client.resolve(&page, revision)?;
                Ok(self.client.revision(&page, version)?.content.into_bytes())
            }
            PageOrFile::File(path) => match self.read_file(path)? {
                Some(bytes) if digest(&bytes) == revision.as_str() => Ok(bytes),
                _ => {
                    let message = format!("{path} has since been replaced");
                    Err(Error::new(ErrorKind::NotFound, message, "See its page in XWiki."))
                }
            },
        }
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        const DEPTH: usize = 1_000;
        let reference = self.reference(id.as_str())?;
        let unknown = || no_revision(&reference, revision);
        let version = revision.as_str().parse().map_err(|_| unknown())?;
        match self.client.revision(&reference, version) {
            Ok(document) => page(&reference, document),
            // XWiki answers 500 for a version that it does not have.
            Err(error) if error.kind == ErrorKind::Unavailable => {
                let history = self.client.history(&reference, 0, DEPTH)?;
                let may_exist =
                    history.len() == DEPTH || history.iter().any(|entry| entry.version == version);
                Err(if may_exist { error } else { unknown() })
            }
            Err(error) => Err(error),
        }
    }

    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let entries = self.client.history(&self.reference(id.as_str())?, skip, limit.min(1_000))?;
        let revisions = entries.iter().map(|entry| Revision {
            revision: entry.version.id(),
            author: self.client.user_name(&entry.modifier),
            date: jiff::Timestamp::from_millisecond(entry.modified).unwrap_or_default(),
            message: split_comment(Stamp::split(&entry.comment).0).0,
            bytes: None,
            sections_changed: None,
            moved_from: None,
        });
        Ok(revisions.collect())
    }
}

impl Writer for XWikiStore {
    fn check_text(&self, old: Option<&Page>, new: &str) -> Result<Option<String>> {
        let (text, syntax) = old.map_or(("", Syntax::XWiki), |page| (&page.text, page.syntax));
        scripts::check_text(text, new, syntax, self.client.config.allow_scripts)
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let change = match (commit.changes.pages(), commit.changes.files()) {
            ([Change::Rename { .. }], _) => return Err(Error::unsupported("move a page")),
            ([change], []) => change,
            ([], [FileChange::Write { path, old, new, .. }]) => {
                return self.client.write_file(path, old.as_deref(), new.as_deref());
            }
            _ => return Err(Error::unsupported("move a file")),
        };
        let (client, reference) = (&self.client, self.reference(change.id().as_str())?);
        let _lock = match &client.config.lock_folder {
            Some(folder) => lock_page(folder, &reference, commit.deadline)?,
            None => None,
        };
        let base = client.page(&reference)?;
        if !is_as_read(base.as_ref(), change.old()) {
            return Ok(Outcome::Stale);
        }
        commit.deadline.check_not_cancelled()?;
        let Some(content) = change.new_text() else { return save::delete(client, &reference) };
        let hidden = base.as_ref().is_some_and(|base| base.hidden);
        let (title, syntax) = match change {
            Change::Create { page, .. } => (Some(page.title.as_str()), Some(NEW_PAGE_SYNTAX)),
            _ => (None, None),
        };
        write::write(client, &reference, base, Fields { content, hidden, title, syntax }, commit)
    }
}

/// The text is compared too, since numbers start again when a page is deleted and made anew.
fn is_as_read(now: Option<&Document>, read: Option<&Page>) -> bool {
    match (now, read) {
        (Some(now), Some(read)) => {
            now.version.to_string() == read.version.as_str() && now.content == read.text
        }
        (now, read) => now.is_none() && read.is_none(),
    }
}

fn title(page: &Reference, title: &str) -> String {
    if title.is_empty() { page.default_title() } else { title }.to_owned()
}

fn page_ref(page: &Reference, summary: &Summary) -> Result<PageRef> {
    Ok(PageRef { id: page.id()?, title: title(page, &summary.title) })
}

fn page(reference: &Reference, document: Document) -> Result<Page> {
    Ok(Page {
        id: reference.id()?,
        title: title(reference, &document.plain_title()),
        syntax: syntax_of(&document.syntax),
        syntax_name: document.syntax,
        text: document.content,
        version: document.version.version(),
        file: None,
    })
}
