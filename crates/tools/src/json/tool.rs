//! The operations that are offered as tools, behind one type that takes and returns JSON.

use std::sync::{LazyLock, OnceLock};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wikismith_reply::{failure, success};
use wikismith_wiki::{Error, Result};

use super::arguments;
use super::schema::{Definition, Length};
use crate::app::App;
use crate::call::{Address, Client};
use crate::operation::{Operation, Picture, Rerun};
use crate::toolset::{Effect, Toolset};
use crate::{files, forgejo, local, pages};

/// In the order in which they are listed.
pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    vec![
        Tool::of::<local::WikiIngest>(),
        Tool::of::<local::WikiQuery>(),
        Tool::of::<local::WikiLint>(),
        Tool::of::<local::WikiAdd>(),
        Tool::of::<local::WikiList>(),
        Tool::of::<local::WikiRead>(),
        Tool::of::<local::WikiDelete>(),
        Tool::of::<pages::SearchPages>(),
        Tool::of::<pages::ListPages>(),
        Tool::of::<pages::GetPage>(),
        Tool::of::<pages::PreviewEdit>(),
        Tool::of::<pages::ApplyEdit>(),
        Tool::of::<pages::CreatePage>(),
        Tool::of::<pages::PageHistory>(),
        Tool::of::<pages::RestorePage>(),
        Tool::of::<pages::MovePage>(),
        Tool::of::<pages::DeletePage>(),
        Tool::of::<pages::LintPages>(),
        Tool::of::<pages::GrepPages>(),
        Tool::of::<pages::EditPages>(),
        Tool::of::<pages::ReplaceInPages>(),
        Tool::of::<pages::ListChanges>(),
        Tool::of::<pages::GetDiff>(),
        Tool::of::<pages::UndoChanges>(),
        Tool::of::<pages::ListAffected>(),
        Tool::of::<forgejo::ListWikiPages>(),
        Tool::of::<forgejo::GetWikiPage>(),
        Tool::of::<forgejo::GetWikiRevisions>(),
        Tool::of::<forgejo::CreateWikiPage>(),
        Tool::of::<forgejo::UpdateWikiPage>(),
        Tool::of::<forgejo::DeleteWikiPage>(),
        Tool::of::<files::ListAttachments>(),
        Tool::of::<files::GetAttachment>(),
        Tool::of::<files::AddAttachment>(),
        Tool::of::<files::ImportPage>(),
    ]
});

pub fn find(name: &str) -> Option<&'static Tool> {
    ALL.iter().find(|tool| tool.name == name)
}

/// The reply as JSON, and any picture that goes with it.
type Success = (String, Option<Picture>);
type Arguments = Map<String, Value>;

pub struct Tool {
    pub name: &'static str,
    pub toolset: Toolset,
    pub effect: Effect,
    pub(crate) rerun: Option<Rerun>,
    define: fn(Toolset, Length) -> Definition,
    definition: OnceLock<Definition>,
    run: fn(&App, &Client, &Address, Result<Arguments>) -> Result<Success>,
}

impl Tool {
    fn of<O: Operation + DeserializeOwned + JsonSchema>() -> Self {
        Self {
            name: O::NAME,
            toolset: O::TOOLSET,
            effect: O::EFFECT,
            rerun: O::RERUN,
            define: Definition::of::<O>,
            definition: OnceLock::new(),
            run: run::<O>,
        }
    }

    /// As it is listed.
    pub fn definition(&self) -> &Definition {
        self.definition.get_or_init(|| (self.define)(self.toolset, Length::Brief))
    }

    pub(super) fn full_definition(&self) -> Definition {
        (self.define)(self.toolset, Length::Full)
    }

    /// Whether a call has to wait for a server.
    pub fn is_remote(&self, app: &App, arguments: &Arguments) -> bool {
        app.is_remote(self.toolset, &address_in(arguments))
    }

    /// Runs the tool, which blocks. A success and a failure are each one object within the budget.
    pub fn call(
        &self,
        app: &App,
        client: &Client,
        arguments: Arguments,
    ) -> std::result::Result<Success, Value> {
        let given = address_in(&arguments);
        let checked = arguments::check(self.name, &self.definition().schema, arguments);
        let address = checked.as_ref().map_or(given, address_in);
        (self.run)(app, client, &address, checked).map_err(|error| failure(&error, client.budget))
    }
}

fn address_in(arguments: &Arguments) -> Address {
    let text = |name: &str| {
        let text = arguments.get(name)?.as_str()?.trim();
        (!text.is_empty()).then(|| text.to_owned())
    };
    Address { wiki: text("wiki"), working_directory: text("workingDirectory"), via_proposal: None }
}

fn run<O: Operation + DeserializeOwned>(
    app: &App,
    client: &Client,
    address: &Address,
    arguments: Result<Arguments>,
) -> Result<Success> {
    let request = arguments.and_then(|arguments| {
        let request = serde_json::from_value::<O>(arguments.into());
        request.map_err(|cause| Error::invalid(cause.to_string(), "See the tool's schema."))
    });
    let (reply, notice) = match request {
        Ok(request) => app.run_with_notice(client, address, request)?,
        Err(error) => return Err(app.refuse::<O>(client, address, error)),
    };
    let picture = O::picture(&reply);
    Ok((success(app.name_in_reply::<O>(address), &reply, &notice, client.budget), picture))
}
