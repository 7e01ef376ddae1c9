//! The tools. Each is defined once, as a type: its doc comment is the description, its fields are
//! the schema, and what it declares here drives annotations, read-only mode and the audit log.

mod arguments;
mod budget;
mod call;
mod edit;
mod forgejo;
mod local;
mod pages;
mod paging;
mod read;
mod reference;
mod schema;

use std::sync::{LazyLock, OnceLock};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wikismith_wiki::{Error, Result};

pub use budget::{Budget, failure};
pub use call::Call;
pub use edit::OperationName;
pub use reference::reference;
use schema::Definition;

use crate::app::{App, Caller};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Toolset {
    Local,
    Pages,
    Forgejo,
}

/// What a tool can do at worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Makes a new page, and touches no other.
    Adds,
    Changes,
}

/// A tool's arguments, and what it does with them.
pub trait Arguments: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TOOLSET: Toolset;
    const EFFECT: Effect;

    /// Returns a JSON object. Whatever in it grows with the data needs a way on, so it goes
    /// through `paging` or `read`; the rest is cut to the budget as a last resort.
    fn run(self, call: &Call<'_>) -> Result<Value>;
}

pub struct Tool {
    pub name: &'static str,
    pub toolset: Toolset,
    pub effect: Effect,
    define: fn(Toolset) -> Definition,
    definition: OnceLock<Definition>,
    run: fn(&Call<'_>, Value) -> Result<Value>,
}

/// In the order in which they are listed.
pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    [local::tools(), pages::tools(), forgejo::tools()].into_iter().flatten().collect()
});

pub fn find(name: &str) -> Option<&'static Tool> {
    ALL.iter().find(|tool| tool.name == name)
}

impl Tool {
    pub fn of<A: Arguments>() -> Self {
        Self {
            name: A::NAME,
            toolset: A::TOOLSET,
            effect: A::EFFECT,
            define: Definition::of::<A>,
            definition: OnceLock::new(),
            run: |call, arguments| {
                let arguments = serde_json::from_value::<A>(arguments);
                arguments
                    .map_err(|cause| Error::invalid(cause.to_string(), "See the tool's schema."))?
                    .run(call)
            },
        }
    }

    pub fn writes(&self) -> bool {
        self.effect != Effect::Reads
    }

    pub fn definition(&self) -> &Definition {
        self.definition.get_or_init(|| (self.define)(self.toolset))
    }

    /// Only [`App::call`] calls this.
    pub(crate) fn run(&self, app: &App, caller: &Caller, arguments: Value) -> Result<Value> {
        if self.writes() {
            caller.access.check_writable()?;
        }
        let arguments = arguments::check(self.name, self.definition(), arguments)?;
        let call = Call::new(app, caller, self, &arguments);
        let result = (self.run)(&call, Value::Object(arguments));
        if self.toolset != Toolset::Pages {
            return result;
        }
        let named = |reply| budget::merge(serde_json::json!({"wiki": call.wiki_name()}), reply);
        result.map(named).map_err(|error| error.with("wiki", call.wiki_name()))
    }
}
