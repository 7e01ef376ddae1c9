//! What all calls share, and the one path that each of them takes.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use parking_lot::RwLock;
use wikismith_audit::{AuditEntry, AuditLog};
use wikismith_auth::{Identity, Role};
use wikismith_registry::Wikis;
use wikismith_reply::{Budget, size};
use wikismith_settings::{Settings, user};
use wikismith_wiki::{
    Author, Cancel, Detail, Error, ErrorKind, Notice, OnProgress, Result, Written,
};

use crate::call::{Address, Call, Client};
use crate::operation::Operation;
use crate::toolset::Toolset;

pub struct App {
    pub settings: Settings,
    pub wikis: Wikis,
    audit: Option<AuditLog>,
    /// Shared by the calls under way, so that closing waits for them.
    calls: RwLock<()>,
}

fn log(notice: Notice) {
    notice.into_iter().for_each(|sentence| tracing::warn!("{sentence}"));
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
            sees_commits: true,
            seen: None,
            cancel: Cancel::default(),
            on_progress: None,
        }
    }

    /// A caller of a shared server, coming in by the program `client`. It has no right that the
    /// process lacks.
    pub fn remote_client(&self, identity: &Identity, client: &str) -> Client {
        let own = self.local_client(client);
        let mut access = own.access.with_token_pages(identity.scope.clone());
        access.read_only |= identity.role == Role::Read;
        let needs_approval = match identity.role {
            Role::Propose => true,
            Role::Review => false,
            Role::Read | Role::Write => own.needs_approval,
        };
        Client {
            who: identity.who.clone(),
            author: self.remote_author(identity, client),
            access,
            needs_approval,
            is_confined: true,
            ..own
        }
    }

    /// Whose name stands on what this caller writes through the program `client`.
    pub fn remote_author(&self, identity: &Identity, client: &str) -> Author {
        match (&identity.person, identity.role) {
            (Some(person), _) => {
                Author::via(person.name(), client).with_person(Some(person.clone()))
            }
            (None, Role::Review) => self.settings.author_through(client),
            (None, _) => self
                .settings
                .author
                .clone()
                .unwrap_or_else(|| Author::via(Author::SHARED_TOKEN, client)),
        }
    }

    /// Runs an operation, which blocks. A notice about the wiki as it was found is only logged.
    pub fn run<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        request: O,
    ) -> Result<O::Reply> {
        let (reply, notice) = self.run_with_notice(client, address, request)?;
        log(notice);
        Ok(reply)
    }

    /// The same, for a caller that shows the notice with the reply.
    pub fn run_with_notice<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        request: O,
    ) -> Result<(O::Reply, Notice)> {
        let notice = RefCell::default();
        let _under_way = self.calls.read_recursive();
        let (audit, name) = (RefCell::new(request.audit_entry()), self.name_in_reply::<O>(address));
        let name_bytes = name.map_or(0, |name| size(&name) + r#""wiki":,"#.len());
        let call = Call {
            tool: O::NAME,
            wiki_name: self.wiki_name(O::TOOLSET, address),
            bytes: client.budget.bytes.saturating_sub(name_bytes),
            ..self.call(client, address, Instant::now(), &audit, &notice)
        };
        let run = || {
            if O::EFFECT.writes() {
                client.access.check_writable()?;
            }
            request.run(&call).map_err(|error| {
                name.into_iter()
                    .fold(error, |error, name| error.with(Detail::Wiki(name.to_owned())))
            })
        };
        let result = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            let hint = "This is a fault in Wikismith; please report it. Read the page to see whether it was changed.";
            let error = Error::new(ErrorKind::Internal, format!("{} failed unexpectedly", O::NAME), hint);
            Err(Error { written: if O::EFFECT.writes() { Written::Perhaps } else { Written::Nothing }, ..error })
        });
        self.audit::<O>(client, address, audit.take(), result.as_ref().err());
        let notice: Notice = notice.take();
        match result {
            Ok(reply) => Ok((reply, notice)),
            Err(error) => {
                Err(notice.text().into_iter().map(Detail::Notice).fold(error, Error::with))
            }
        }
    }

    /// Reads a wiki for a view, a hook or a check, which has no reply of its own. All looks of one
    /// view share the time at which it `started`.
    pub fn look<T>(
        &self,
        client: &Client,
        address: &Address,
        started: Instant,
        look: impl FnOnce(&Call<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut reader = client.clone();
        reader.access.read_only = true;
        let _under_way = self.calls.read_recursive();
        let notice = RefCell::default();
        let seen = look(&self.call(&reader, address, started, &RefCell::default(), &notice));
        log(notice.take());
        seen
    }

    /// The same, as the user who started the process and comes in by `way`.
    pub fn look_at<T>(
        &self,
        way: &str,
        wiki: &str,
        look: impl FnOnce(&Call<'_>) -> Result<T>,
    ) -> Result<T> {
        let address = Address { wiki: Some(wiki.to_owned()), ..Address::default() };
        self.look(&self.local_client(way), &address, Instant::now(), look)
    }

    fn call<'a>(
        &'a self,
        client: &'a Client,
        address: &'a Address,
        started: Instant,
        audit: &'a RefCell<AuditEntry>,
        notice: &'a RefCell<Notice>,
    ) -> Call<'a> {
        Call {
            settings: &self.settings,
            wikis: &self.wikis,
            client,
            tool: "",
            wiki_name: self.wiki_name(Toolset::Pages, address),
            working_directory: address.working_directory.as_deref(),
            via_proposal: address.via_proposal.as_deref(),
            bytes: client.budget.bytes,
            notice,
            started,
            wiki: OnceCell::new(),
            audit,
        }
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
        self.audit::<O>(client, address, AuditEntry::default(), Some(&error));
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
    pub fn on_progress(&self, progress: OnProgress) {
        let default = self.wikis.open_without_fetching(self.wikis.default_name(), &self.settings);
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
            Toolset::Local => wikismith_rcs::NAME,
            _ => address.wiki.as_deref().unwrap_or(self.wikis.default_name()),
        }
    }

    fn audit<O: Operation>(
        &self,
        client: &Client,
        address: &Address,
        mut entry: AuditEntry,
        error: Option<&Error>,
    ) {
        if let Some(log) = self.audit.as_ref().filter(|_| O::EFFECT.writes()) {
            entry.wiki.get_or_insert_with(|| self.wiki_name(O::TOOLSET, address).to_owned());
            log.record(&client.who, O::NAME, entry, error);
        }
    }
}

#[cfg(test)]
mod tests {
    use wikismith_settings::Flags;

    use super::*;
    use crate::Effect;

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
