//! What all calls share, and the one path that each of them takes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::RwLock;
use wikismith_wiki::{Cancel, Detail, Error, ErrorKind, Observer, Progress, Result, SavedName};

use crate::audit::{Attempt, AuditLog, Outcome, Status, Target};
use crate::budget::Budget;
use crate::call::{Address, Call, Client};
use crate::json::measure::size;
use crate::operation::Operation;
use crate::settings::{Settings, user};
use crate::tools::approval::Pending;
use crate::tools::pages::GetPage;
use crate::toolset::Toolset;
use crate::wikis::{Wikis, local};

pub struct App {
    pub settings: Settings,
    pub wikis: Wikis,
    audit: Option<AuditLog>,
    /// Shared by the calls under way, so that closing waits for them.
    calls: RwLock<()>,
}

#[derive(Debug, serde::Serialize)]
#[serde(untagged)]
pub enum Answer<R> {
    Done(R),
    Pending(Pending),
}

fn outcome_of<O: Operation>(answer: &Answer<O::Reply>) -> Outcome {
    match answer {
        Answer::Done(reply) => O::outcome(reply),
        Answer::Pending(pending) => Outcome {
            status: Status::Pending,
            proposal: Some(pending.proposal.clone()),
            ..Outcome::default()
        },
    }
}

impl App {
    pub fn new(settings: Settings) -> Result<Self> {
        settings.config.left_out.iter().for_each(|sentence| tracing::warn!("{sentence}"));
        let audit = settings.audit_log.as_deref().map(AuditLog::open).transpose()?;
        Ok(Self { wikis: Wikis::new(&settings)?, audit, settings, calls: RwLock::default() })
    }

    /// The user who started the process, coming in by `way`, such as `cli`.
    pub fn local_client(&self, way: &str) -> Client {
        Client {
            who: user().map_or_else(|| way.to_owned(), |user| format!("{way}:{user}")),
            author: self.settings.author_through(way),
            access: self.settings.access.clone(),
            needs_approval: self.settings.require_approval,
            budget: Budget::of(self.settings.max_output_bytes),
            is_confined: false,
            cancel: Cancel::default(),
            on_progress: None,
        }
    }

    /// Runs an operation, which blocks. A write that needs approval is refused, and is not kept.
    pub fn run<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        request: O,
    ) -> Result<O::Reply> {
        match self.answer(client, address, request, false)? {
            Answer::Done(reply) => Ok(reply),
            Answer::Pending(_) => Err(Error::needs_approval()),
        }
    }

    /// The same, but such a write is kept as a proposal.
    pub fn submit<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        request: O,
    ) -> Result<Answer<O::Reply>> {
        self.answer(client, address, request, true)
    }

    /// Reads a wiki for a view of the review page, which has no reply of its own.
    pub fn look<T>(
        &self,
        client: &Client,
        address: &Address,
        look: impl FnOnce(&Call<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut reader = client.clone();
        reader.access.read_only = true;
        let _under_way = self.calls.read_recursive();
        look(&self.call::<GetPage>(&reader, address))
    }

    fn answer<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        request: O,
        may_propose: bool,
    ) -> Result<Answer<O::Reply>> {
        let _under_way = self.calls.read_recursive();
        let (target, call) = (request.target(), self.call::<O>(client, address));
        let run = || {
            if O::EFFECT.writes() {
                client.access.check_writable()?;
            }
            let named = |error| self.with_wiki_name::<O>(address, error);
            let reply = request.run(&call);
            match call.observer.take_held().filter(|_| may_propose) {
                Some(held) => call.propose(&held).map(Answer::Pending),
                None => reply.map(Answer::Done),
            }
            .map_err(named)
        };
        let result = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            let hint = "This is a fault in Wikismith; please report it. Read the page to see \
                        whether it was changed.";
            Err(Error::new(ErrorKind::Internal, format!("{} failed unexpectedly", O::NAME), hint))
        });
        self.audit::<O>(
            client,
            address,
            target,
            call.observer.take_saved(),
            result.as_ref().map(outcome_of::<O>),
        );
        result
    }

    /// The answer to a request that could not even be read. It still counts as an attempt.
    pub(crate) fn refuse<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        error: Error,
    ) -> Error {
        let read_only = client.access.check_writable().err().filter(|_| O::EFFECT.writes());
        let error = read_only.unwrap_or(error);
        self.audit::<O>(client, address, Target::default(), Vec::new(), Err(&error));
        error
    }

    /// The replies of the `pages` and `files` toolsets say which wiki they are about.
    pub fn name_in_reply<'a, O: Operation>(&'a self, address: &'a Address) -> Option<&'a str> {
        O::TOOLSET.takes_wiki().then(|| self.wiki_name(O::TOOLSET, address))
    }

    /// Whether a call has to wait for a server.
    pub fn is_remote(&self, toolset: Toolset, address: &Address) -> bool {
        toolset == Toolset::Forgejo || self.wikis.is_remote(self.wiki_name(toolset, address))
    }

    /// Asks to be told of a long build of the default wiki's index.
    pub fn on_progress(&self, progress: Progress) {
        let default = self.wikis.open_at_hand(self.wikis.default_name(), &self.settings);
        // A wiki that cannot be opened says so to the call that follows.
        if let Ok(Some(backend)) = default {
            backend.on_progress(progress);
        }
    }

    /// Waits for the calls under way, then writes what was put off.
    pub fn close(&self) {
        let _alone = self.calls.write();
        self.wikis.close();
    }

    fn wiki_name<'a>(&'a self, toolset: Toolset, address: &'a Address) -> &'a str {
        match toolset {
            Toolset::Local => local::NAME,
            _ => address.wiki.as_deref().unwrap_or(self.wikis.default_name()),
        }
    }

    fn call<'a, O: Operation>(&'a self, client: &'a Client, address: &'a Address) -> Call<'a> {
        let name_bytes =
            self.name_in_reply::<O>(address).map_or(0, |name| size(&name) + r#""wiki":,"#.len());
        Call {
            settings: &self.settings,
            wikis: &self.wikis,
            client,
            tool: O::NAME,
            wiki_name: self.wiki_name(O::TOOLSET, address),
            working_directory: address.working_directory.as_deref(),
            room: client.budget.bytes.saturating_sub(name_bytes),
            observer: Observer::new(client.on_progress.clone(), client.needs_approval),
        }
    }

    fn with_wiki_name<O: Operation>(&self, address: &Address, error: Error) -> Error {
        match self.name_in_reply::<O>(address) {
            Some(name) => error.with(Detail::Wiki(name.to_owned())),
            None => error,
        }
    }

    fn audit<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        target: Target,
        saved: Vec<SavedName>,
        result: std::result::Result<Outcome, &Error>,
    ) {
        if let Some(log) = self.audit.as_ref().filter(|_| O::EFFECT.writes()) {
            let wiki = self.wiki_name(O::TOOLSET, address);
            log.record(Attempt { who: &client.who, tool: O::NAME, wiki, target, saved }, result);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Effect;
    use crate::settings::Flags;

    struct Faulty;

    impl Operation for Faulty {
        const NAME: &str = "faulty";
        const TOOLSET: Toolset = Toolset::Local;
        const EFFECT: Effect = Effect::Reads;
        type Reply = ();

        fn run(self, _: &Call<'_>) -> Result<()> {
            panic!("a fault")
        }
    }

    #[derive(clap::Parser)]
    struct CommandLine {
        #[command(flatten)]
        flags: Flags,
    }

    #[test]
    fn a_panic_in_a_tool_is_an_internal_error() {
        let flags = <CommandLine as clap::Parser>::parse_from(["wikismith"]).flags;
        let app = App::new(Settings::new(&flags).unwrap()).unwrap();
        let reply = app.run(&app.local_client("test"), &Address::default(), Faulty);
        assert_eq!(reply.unwrap_err().kind, ErrorKind::Internal);
        app.close();
    }
}
