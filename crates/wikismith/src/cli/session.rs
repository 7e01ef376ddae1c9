//! Running an operation on behalf of a command, and printing its reply.

use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use wikismith_service::wikis::local;
use wikismith_service::{Address, App, Budget, Client, Operation, json};
use wikismith_wiki::{Error, ErrorKind, Result};

use super::output::print;
use super::render::readable::{Readable, show};

/// How results are printed.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    pub is_json: bool,
    pub budget: Budget,
}

impl Format {
    /// `name_in_json` says whether the JSON names the wiki.
    pub fn print(
        self,
        reply: &(impl Readable + Serialize),
        wiki: &str,
        name_in_json: bool,
    ) -> Result<ExitCode> {
        if self.is_json {
            print(&format!(
                "{}\n",
                json::success(name_in_json.then_some(wiki), reply, self.budget)
            ))?;
        } else {
            show(reply, wiki)?;
        }
        Ok(if reply.is_failure() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

pub struct Session<'a> {
    app: &'a App,
    client: Client,
    format: Format,
}

impl<'a> Session<'a> {
    pub fn new(app: &'a App, format: Format) -> Self {
        // It draws only on a terminal, and only once the index reports a long build.
        let style = ProgressStyle::with_template("Indexing {wide_bar} {pos}/{len} pages")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style);
        app.on_progress(Box::new(move |done, total| {
            bar.set_length(total as u64);
            if done < total { bar.set_position(done as u64) } else { bar.finish_and_clear() }
        }));
        Self { app, client: Client { budget: format.budget, ..app.local_client("cli") }, format }
    }

    pub fn is_local(&self) -> bool {
        self.app.wikis.default_name() == local::NAME
    }

    pub fn require_local(&self, what: &str) -> Result<()> {
        if self.is_local() {
            return Ok(());
        }
        let message = format!("Only the local wiki has {what}");
        Err(Error::new(ErrorKind::Unsupported, message, "Pass `--wiki local`, or do without."))
    }

    pub fn run<O: Operation<Reply: Readable>>(&self, request: O) -> Result<ExitCode> {
        self.run_as(request, |reply| reply)
    }

    pub fn prints_json(&self) -> bool {
        self.format.is_json
    }

    /// Prints what `shown` makes of the reply.
    pub fn run_as<O: Operation, R: Readable + Serialize>(
        &self,
        request: O,
        shown: impl FnOnce(O::Reply) -> R,
    ) -> Result<ExitCode> {
        let address = Address::default();
        let reply = self.app.run(&self.client, &address, request)?;
        let is_named = self.app.name_in_reply::<O>(&address).is_some();
        self.format.print(&shown(reply), self.app.wikis.default_name(), is_named)
    }
}
