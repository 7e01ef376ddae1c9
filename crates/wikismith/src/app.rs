//! What all calls share, and the one path that each of them takes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::RwLock;
use serde_json::Value;
use wikismith_forgejo::{RepoName, RestWiki};
use wikismith_wiki::{Access, Error, ErrorKind, Result};

use crate::audit::{Attempt, AuditLog};
use crate::settings::Settings;
use crate::tools::{self, Budget, Tool, Toolset};
use crate::wikis::{LOCAL, Wikis};

pub struct App {
    pub settings: Settings,
    pub wikis: Wikis,
    audit: Option<AuditLog>,
    /// Shared by the calls under way, so that closing waits for them.
    calls: RwLock<()>,
}

/// Who makes a call, and on what terms.
#[derive(Debug, Clone)]
pub struct Caller {
    /// For the audit log. Never a secret.
    pub who: String,
    pub access: Access,
    pub budget: Budget,
    /// Whether `workingDirectory` must lie within the root.
    pub is_confined: bool,
}

impl App {
    pub fn new(settings: Settings) -> Result<Self> {
        let audit = settings.audit_log.as_deref().map(AuditLog::open).transpose()?;
        Ok(Self { wikis: Wikis::new(&settings)?, audit, settings, calls: RwLock::default() })
    }

    /// The user who started the process, coming in by `way`.
    pub fn local_caller(&self, way: &str) -> Caller {
        Caller {
            who: wikismith_local::user()
                .map_or_else(|| way.to_owned(), |user| format!("{way}:{user}")),
            access: self.settings.access.clone(),
            budget: Budget::of(self.settings.max_output_bytes),
            is_confined: false,
        }
    }

    /// Whether a call works on the local wiki, and so waits for no server.
    pub fn is_local(&self, tool: &Tool, arguments: &Value) -> bool {
        let wiki = arguments["wiki"].as_str().unwrap_or(self.wikis.default_name());
        tool.toolset == Toolset::Local || tool.toolset == Toolset::Pages && wiki.trim() == LOCAL
    }

    /// Runs a tool; blocks. A success and a failure are each one JSON object within the budget.
    pub fn call(
        &self,
        caller: &Caller,
        tool: &Tool,
        arguments: Value,
    ) -> std::result::Result<Value, Value> {
        let _under_way = self.calls.read();
        let default_wiki =
            if tool.toolset == Toolset::Local { LOCAL } else { self.wikis.default_name() };
        let attempt = tool.writes().then(|| Attempt::new(tool.name, default_wiki, &arguments));
        let result = catch_unwind(AssertUnwindSafe(|| tool.run(self, caller, arguments))).unwrap_or_else(|_| {
            let hint = "This is a fault in Wikismith; please report it. Read the page to see whether it was changed.";
            Err(Error::new(ErrorKind::Internal, format!("{} failed unexpectedly", tool.name), hint))
        });
        if let (Some(audit), Some(attempt)) = (&self.audit, attempt) {
            audit.record(&caller.who, attempt, &result);
        }
        result
            .map(|reply| caller.budget.fit(reply))
            .map_err(|error| tools::failure(error, caller.budget))
    }

    /// A forge's wiki as `caller` may use it by REST.
    pub fn rest_wiki(&self, caller: &Caller, repo: &RepoName) -> Result<RestWiki> {
        let store = self.wikis.forge()?.store(repo);
        Ok(RestWiki { store, access: caller.access.clone(), reply_bytes: caller.budget.bytes })
    }

    /// Waits for the calls under way, then writes what was put off.
    pub fn close(&self) {
        let _alone = self.calls.write();
        self.wikis.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::{Arguments, Call, Effect};

    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Faulty {}

    impl Arguments for Faulty {
        const NAME: &str = "faulty";
        const TOOLSET: Toolset = Toolset::Local;
        const EFFECT: Effect = Effect::Reads;

        fn run(self, _: &Call<'_>) -> Result<Value> {
            panic!("a fault")
        }
    }

    #[test]
    fn a_panic_in_a_tool_is_an_internal_error() {
        let settings = Settings::new(
            &<crate::cli::Cli as clap::Parser>::parse_from(["wikismith", "list"]).flags,
        )
        .unwrap();
        let app = App::new(settings).unwrap();
        let reply =
            app.call(&app.local_caller("test"), &Tool::of::<Faulty>(), serde_json::json!({}));
        assert_eq!(reply.unwrap_err()["kind"], "internal");
        app.close();
    }
}
