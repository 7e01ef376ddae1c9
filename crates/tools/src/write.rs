//! What all tools that write have in common: how the mode is chosen, and the reply.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wikismith_audit::AuditEntry;
use wikismith_proposals::{Contents, ProposerSettings, Request};
use wikismith_wiki::{
    ChangeId, Done, Draft, Error, ErrorKind, FilePath, LinkWarning, Mention, Mode, PageId, Result,
    RevisionId, Version,
};

use crate::call::Call;
use crate::diff::{DiffPart, Shown};
use crate::operation::{Operation, Rerun};
use crate::paging::keep_start;
use crate::toolset::{Effect, Toolset};

/// How the notice of a proposal ends.
pub const PENDING: &str = "Nothing was written: a person has to approve this first, and list_changes with proposals tells \
                       what they decide. Proposals do not build on one another, so put related edits into one edit_pages.";

/// A request that changes a wiki. It names its steps and its own keys of the reply, and gets its
/// preview, proposal, approval and audit from here.
pub trait Write: Serialize + DeserializeOwned {
    const NAME: &str;
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;

    /// What the steps find out.
    type Planned;
    /// The keys of its reply beside the [`Shared`] ones.
    type Keys: Serialize;

    /// Takes into the request what it reads outside its wiki, so that a proposal keeps that too.
    fn read_sources(&mut self, _call: &Call<'_>) -> Result<()> {
        Ok(())
    }

    /// They run once for each attempt, and again at an approval.
    fn steps(&self, draft: &mut Draft<'_>) -> Result<Self::Planned>;

    fn keys(&self, planned: Self::Planned, done: &Done, shared: &mut Shared) -> Self::Keys;

    /// Cuts the lists that the caller can do without, for one who pays for each byte. The whole
    /// reply may have `room` bytes.
    fn shorten(&self, _keys: &mut Self::Keys, _room: usize) {}

    /// Makes the diff's cursor lead to the rest of those lists too.
    fn go_on(&self, _keys: &Self::Keys, _diff: &mut DiffPart) {}

    fn is_dry_run(&self) -> bool {
        false
    }

    /// How much of the diff the reply shows. A proposal always shows some.
    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::Nothing)
    }

    /// For the audit log.
    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::default()
    }
}

#[derive(Debug, Serialize)]
pub struct WriteReply<Keys> {
    #[serde(flatten)]
    pub keys: Keys,
    #[serde(flatten)]
    pub shared: Shared,
}

/// What the reply of every write says.
#[derive(Debug, Serialize)]
pub struct Shared {
    /// In the preview of an edit, a move, a delete or an undo, whether something would change.
    pub changed: bool,
    pub dry_run: Option<bool>,
    pending: Option<bool>,
    pub proposal: Option<String>,
    /// Only a write that is saved has one, since a version comes only with text that was read.
    pub version: Option<Version>,
    pub previous_revision: Option<RevisionId>,
    pub change: Option<ChangeId>,
    pub notice: Option<String>,
    pub links_repaired: Option<Vec<PageId>>,
    pub links_repaired_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    links_repaired_truncated: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    pub unrepaired: Option<Vec<Mention>>,
    pub unrepaired_count: Option<usize>,
    /// Such as the navigation. It is for the command line, which prints no diff of some writes.
    #[serde(skip)]
    pub edited_files: Vec<FilePath>,
    #[serde(flatten)]
    pub diff: Option<DiffPart>,
}

impl Shared {
    /// Whether the wiki now is as the request asks.
    pub fn is_saved(&self) -> bool {
        self.dry_run.is_none() && self.proposal.is_none()
    }
}

impl<W: Write> Operation for W {
    const NAME: &str = <W as Write>::NAME;
    const TOOLSET: Toolset = <W as Write>::TOOLSET;
    const EFFECT: Effect = <W as Write>::EFFECT;
    const RERUN: Option<Rerun> = Some(|request, draft| {
        W::deserialize(request).map_err(cannot_be_kept)?.steps(draft).map(drop)
    });
    type Reply = WriteReply<W::Keys>;

    fn run(mut self, call: &Call<'_>) -> Result<Self::Reply> {
        let mode = match (self.is_dry_run(), call.client.needs_approval) {
            (true, _) => Mode::Preview,
            (false, true) => Mode::Propose,
            (false, false) => Mode::Save,
        };
        self.read_sources(call)?;
        let shown = self.diff()?;
        let (planned, mut done) = call.write(mode, |draft| self.steps(draft))?;
        if <W as Write>::TOOLSET == Toolset::Local {
            // That toolset names each page by its file.
            call.audit.borrow_mut().page =
                done.page.as_ref().map(|id| wikismith_rcs::file_name(id.as_str()));
        }
        let proposal = propose(call, &self, &mut done)?;
        let is_saved = mode != Mode::Preview && proposal.is_none();
        let shown = if proposal.is_some() { Shown::Brief } else { shown };
        let mut shared = Shared {
            changed: !done.changes.is_empty() && proposal.is_none(),
            dry_run: (mode == Mode::Preview).then_some(true),
            pending: proposal.as_ref().map(|_| true),
            proposal,
            version: done.version().filter(|_| is_saved).cloned(),
            previous_revision: done.previous_revision().cloned(),
            change: done.change.clone(),
            notice: done.notice.text(),
            links_repaired: Some(done.links_repaired.clone()).filter(|pages| !pages.is_empty()),
            links_repaired_count: Some(done.links_repaired.len()).filter(|count| *count > 0),
            links_repaired_truncated: None,
            link_warnings: std::mem::take(&mut done.link_warnings),
            unrepaired_count: done.unrepaired.as_ref().map(|found| found.count),
            unrepaired: done.unrepaired.take().map(|found| found.lines),
            edited_files: done.changes.edited_files(),
            diff: None,
        };
        let mut reply = WriteReply { keys: self.keys(planned, &done, &mut shared), shared };
        if call.client.budget.is_paged {
            self.shorten(&mut reply.keys, call.room());
            // A preview has no change whose diff would name the rest.
            if matches!(shown, Shown::Brief | Shown::Edits | Shown::Plan(None)) {
                let repaired = reply.shared.links_repaired.as_mut();
                reply.shared.links_repaired_truncated = repaired.and_then(keep_start);
            }
        }
        reply.shared.diff = call.diff_of_write(&done.changes, shown, &reply)?;
        reply.shared.diff.iter_mut().for_each(|diff| self.go_on(&reply.keys, diff));
        Ok(reply)
    }

    fn audit_entry(&self) -> AuditEntry {
        Write::audit_entry(self)
    }
}

/// Keeps the write for approval, if that is what became of it. Returns the proposal's id.
fn propose<W: Write>(call: &Call<'_>, request: &W, done: &mut Done) -> Result<Option<String>> {
    let Some(proposed) = done.proposed.take() else { return Ok(None) };
    let wiki = call.wiki()?;
    let location = match wiki.folder() {
        Some(folder) => folder.display().to_string(),
        None => call.wikis.location(wiki.name().as_str(), call.settings)?,
    };
    // Only a folder has such an entry.
    let folder = call.wikis.folders.entry(wiki.name(), &|| call.project()).ok();
    let access = call.access(call.client);
    let settings = ProposerSettings {
        location,
        had_files: wiki.folder().is_some_and(|folder| has_files(&folder)),
        only_pages: access.only_pages.patterns().to_vec(),
        token_pages: access.token_pages.patterns().to_vec(),
        tops: access.tops().to_vec(),
        flavour: folder.as_ref().and_then(|folder| Some(folder.flavour?.to_string())),
        ignore: folder.map(|folder| folder.ignore).unwrap_or_default(),
    };
    let request = Request {
        tool: <W as Write>::NAME.to_owned(),
        arguments: serde_json::to_value(request).map_err(cannot_be_kept)?,
    };
    let contents = Contents { proposed, request: Some(request) };
    let (author, wiki) = (&call.client.author, wiki.name().to_string());
    let id = call.proposals()?.add(author, wiki, settings, done.note.message(), &contents)?;
    call.audit.borrow_mut().proposal = Some(id.clone());
    done.notice.add(PENDING);
    Ok(Some(id))
}

pub(crate) fn has_files(folder: &std::path::Path) -> bool {
    folder.read_dir().is_ok_and(|mut files| files.next().is_some())
}

fn cannot_be_kept(cause: serde_json::Error) -> Error {
    let message = format!("The request of the proposal cannot be kept or read: {cause}");
    Error::new(ErrorKind::Internal, message, "Ask for a new proposal.")
}

impl Call<'_> {
    /// Writes to the call's wiki, and notes the outcome for the audit log.
    pub(crate) fn write<T>(
        &self,
        mode: Mode,
        steps: impl FnMut(&mut Draft<'_>) -> Result<T>,
    ) -> Result<(T, Done)> {
        let (planned, done) = wikismith_wiki::write(self.wiki()?, mode, steps)?;
        self.audit.borrow_mut().note(&done, mode);
        if let Some(seen) = self.client.seen.as_ref().filter(|_| mode == Mode::Save) {
            seen.note_write(self.wiki_name, &done);
        }
        Ok((planned, done))
    }
}
