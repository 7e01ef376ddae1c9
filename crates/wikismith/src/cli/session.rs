//! Running an operation on behalf of a command, and printing its reply.

use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use wikismith_reply::Budget;
use wikismith_tools::{Address, App, Client, Operation};
use wikismith_wiki::{Error, ErrorKind, Notice, OnProgress, Result, Wiki};

use super::output::print;
use super::render::readable::{Readable, Rendered};

/// How results are printed.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    pub is_json: bool,
    pub budget: Budget,
}

impl Format {
    /// Prints a reply that is about no wiki.
    pub fn print(self, reply: &(impl Readable + Serialize)) -> Result<ExitCode> {
        self.print_about(reply, "", false, &Notice::default())
    }

    /// `name_in_json` says whether the JSON names the wiki.
    fn print_about(
        self,
        reply: &(impl Readable + Serialize),
        wiki: &str,
        name_in_json: bool,
        notice: &Notice,
    ) -> Result<ExitCode> {
        if self.is_json {
            let json =
                wikismith_reply::success(name_in_json.then_some(wiki), reply, notice, self.budget);
            print(&format!("{json}\n"))?;
        } else {
            reply.render(wiki).print()?;
            Rendered { notice: notice.text().as_deref(), ..Rendered::default() }.print()?;
        }
        Ok(if reply.is_failure() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// It draws only on a terminal, and only once a long job reports.
fn progress_bar(what: &str) -> impl Fn(usize, usize) + Send + Sync + use<> {
    let style = ProgressStyle::with_template(&format!("{what} {{wide_bar}} {{pos}}/{{len}} pages"));
    let bar =
        ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    move |done, total| {
        bar.set_length(total as u64);
        if done < total { bar.set_position(done as u64) } else { bar.finish_and_clear() }
    }
}

pub struct Session<'a> {
    app: &'a App,
    client: Client,
    format: Format,
}

impl<'a> Session<'a> {
    pub fn new(app: &'a App, format: Format) -> Self {
        app.on_progress(Arc::new(progress_bar("Indexing")));
        let on_progress: OnProgress = Arc::new(progress_bar("Working"));
        let client = Client {
            budget: format.budget,
            on_progress: Some(on_progress),
            ..app.local_client("cli")
        };
        Self { app, client, format }
    }

    pub fn is_local(&self) -> bool {
        self.app.wikis.default_name() == wikismith_rcs::NAME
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

    /// Runs an operation for the command's own use, so its reply is whole and is not printed.
    pub fn ask<O: Operation>(&self, request: O) -> Result<O::Reply> {
        let client = Client { budget: Budget::UNBOUNDED, ..self.client.clone() };
        self.app.run(&client, &Address::default(), request)
    }

    /// Reads the wiki for the command's own use.
    pub fn look<T>(&self, look: impl FnOnce(&Wiki) -> Result<T>) -> Result<T> {
        self.app.look_at("cli", self.app.wikis.default_name(), |call| look(call.wiki()?))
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
        let (wiki, is_named) =
            (self.app.wikis.default_name(), self.app.name_in_reply::<O>(&address).is_some());
        let (reply, notice) = self.app.run_with_notice(&self.client, &address, request)?;
        self.format.print_about(&shown(reply), wiki, is_named, &notice)
    }
}
