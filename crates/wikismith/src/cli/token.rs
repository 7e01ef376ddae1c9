//! `wikismith token`.

use std::process::ExitCode;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use wikismith_auth::{NamedToken, Role, TokenFile};
use wikismith_markup::front_matter::parse_date;
use wikismith_settings::Settings;
use wikismith_wiki::{Error, Result};

use super::render::tokens::{Added, Revoked, TokenList};
use super::session::Format;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print a new token for a person, once. --only-pages narrows what it may see
    Add {
        /// The person, as history and the audit log are to name them
        name: String,
        #[arg(long, default_value = "write")]
        role: Role,
        /// A length of time such as 90d, or a date [default: never]
        #[arg(long, value_name = "WHEN")]
        expires: Option<String>,
    },
    /// List each token's name, role, expiry and pages
    List,
    /// Withdraw a person's tokens, from the next request on
    Revoke {
        name: String,
        /// Only the one with this role
        #[arg(long)]
        role: Option<Role>,
    },
}

impl Command {
    /// `only_pages` are those of the command line. The variable is meant for the server.
    pub fn run(
        self,
        settings: &Settings,
        only_pages: &[String],
        format: Format,
    ) -> Result<ExitCode> {
        let tokens = TokenFile::of(settings)?;
        let file = tokens.path().display().to_string();
        match self {
            Self::Add { name, role, expires } => {
                let expires = expires
                    .as_deref()
                    .filter(|when| *when != "never")
                    .map(parse_expiry)
                    .transpose()?;
                let (name, only_pages) = (name.trim().to_owned(), only_pages.to_vec());
                let about =
                    NamedToken { name, role, only_pages, created: Timestamp::now(), expires };
                format.print(&Added::new(tokens.add(about.clone())?, about, file))
            }
            Self::List => format.print(&TokenList { tokens: tokens.list()?, file }),
            Self::Revoke { name, role } => {
                format.print(&Revoked { revoked: tokens.revoke(&name, role)?, file })
            }
        }
    }
}

fn parse_expiry(text: &str) -> Result<Timestamp> {
    let now = Timestamp::now();
    let from_now = || {
        // `6m` would be minutes, where most people mean months.
        let is_ambiguous = text
            .trim()
            .strip_suffix(['m', 'M'])
            .is_some_and(|count| count.trim().parse::<u32>().is_ok());
        let span = text.trim().parse::<Span>().ok().filter(|_| !is_ambiguous)?;
        Some(now.to_zoned_datetime(TimeZone::UTC).checked_add(span).ok()?.timestamp())
    };
    parse_date(text).or_else(from_now).filter(|end| *end > now).ok_or_else(|| {
        let hint =
            "Give a length of time such as 30min, 12h, 90d or 6mo, or a date such as 2030-01-31.";
        Error::invalid(format!("--expires {text:?} is not clearly a time in the future"), hint)
    })
}

/// These flags limit a server. Someone who gives one here expects a token with fewer rights.
pub fn check_flags(is_given: impl Fn(&str) -> bool) -> Result<()> {
    let limits = [
        ("read_only", "--role read"),
        ("require_approval", "--role propose"),
        ("wiki", "--only-pages 'WIKI:*'"),
    ];
    match limits.into_iter().find(|(id, _)| is_given(id)) {
        Some((id, instead)) => Err(Error::invalid(
            format!("--{} does not limit a token", id.replace('_', "-")),
            format!("Use {instead}."),
        )),
        None => Ok(()),
    }
}
