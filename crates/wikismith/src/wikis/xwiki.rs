//! The settings of the wiki `xwiki`.

use std::sync::Arc;
use std::time::Duration;

use clap::builder::FalseyValueParser;
use wikismith_wiki::{Error, Result, Store};
use wikismith_xwiki::{Config, XWikiStore};

use crate::settings::variable;

pub const NAME: &str = "xwiki";

#[derive(Debug, Clone, clap::Args)]
#[group(id = "xwiki_flags")]
pub struct Flags {
    /// Let edits add or change XWiki script macros, which run with the service account's rights
    #[arg(long, global = true, env = "WIKISMITH_ALLOW_SCRIPTS", value_parser = FalseyValueParser::new())]
    allow_scripts: bool,

    /// How long one request to XWiki may take
    #[arg(
        long,
        global = true,
        env = "WIKISMITH_XWIKI_TIMEOUT",
        value_name = "SECONDS",
        default_value_t = 15,
        value_parser = clap::value_parser!(u64).range(1..=600)
    )]
    xwiki_timeout: u64,
}

impl Flags {
    /// `None` unless `XWIKI_URL` is set.
    pub fn open(&self) -> Option<Result<Arc<dyn Store>>> {
        Some(self.open_at(variable("XWIKI_URL")?))
    }

    fn open_at(&self, url: String) -> Result<Arc<dyn Store>> {
        let required = |name: &str| {
            variable(name).ok_or_else(|| {
                let hint = "Set XWIKI_MCP_SERVICE_USER and XWIKI_MCP_SERVICE_PASSWORD to an XWiki account.";
                Error::invalid(format!("XWIKI_URL is set, but {name} is not"), hint)
            })
        };
        Ok(Arc::new(XWikiStore::new(Config {
            url,
            user: required("XWIKI_MCP_SERVICE_USER")?,
            password: required("XWIKI_MCP_SERVICE_PASSWORD")?.into(),
            wiki: variable("XWIKI_WIKI").unwrap_or_else(|| "xwiki".to_owned()),
            allow_scripts: self.allow_scripts,
            timeout: Duration::from_secs(self.xwiki_timeout),
            lock_folder: dirs::cache_dir().map(|cache| cache.join("wikismith/xwiki-locks-1")),
        })?))
    }
}
