//! What `doctor` checks of a shared server: its tokens, its certificate, its issuer and its address.

use std::time::Duration;

use wikismith_auth::TokenFile;
use wikismith_auth::oauth::{self, Issuer, METADATA_PATH, Metadata, PublicUrl};
use wikismith_remote::{Connection, Limits};
use wikismith_settings::Settings;
use wikismith_tools::App;
use wikismith_wiki::{Error, Result};

use super::report::{OFF, OK, Report};
use crate::cli::output::{counted, plain};
use crate::http::tls;

const LIMITS: Limits = Limits { timeout: Duration::from_secs(10), answer_bytes: 1 << 20 };

// The same as those of `serve`.
#[derive(Debug, clap::Args)]
#[group(id = "sharing_flags")]
pub struct Flags {
    #[command(flatten)]
    oauth: oauth::Flags,
    #[command(flatten)]
    tls: tls::Flags,
}

pub fn check(app: &App, flags: &Flags, report: &mut Report) {
    let settings = &app.settings;
    if let Err(error) = check_tokens(app, report) {
        report.problem("Tokens", error.message, error.hint);
    }
    if let Some(acceptor) = flags.tls.acceptor().transpose() {
        report.check("TLS", acceptor.map(|_| "The certificate and its key make a pair"));
    }
    let issuer = flags.oauth.issuer(|| settings.read_ca_file());
    let issuer_name = issuer.iter().flatten().next().map(|(issuer, _)| issuer.name().to_owned());
    if let Some(issuer) = issuer.transpose() {
        report.check("OAuth", issuer.and_then(|(issuer, _)| check_issuer(&issuer)));
    }
    if let Some(url) = flags.oauth.public_url().transpose() {
        report.check(
            "Public URL",
            url.and_then(|url| check_public_url(&url, issuer_name.as_deref(), settings)),
        );
    }
}

fn check_tokens(app: &App, report: &mut Report) -> Result<()> {
    let (settings, wikis) = (&app.settings, app.wikis.names());
    let (subject, file) = ("Tokens", TokenFile::of(settings)?);
    let (path, tokens) = (file.path().display(), file.list()?);
    if !file.path().exists() && settings.tokens.is_some() {
        return Err(Error::invalid(
            format!("{path} does not exist"),
            "Correct --tokens, or run `wikismith token add NAME`.",
        ));
    } else if tokens.is_empty() {
        report.say(
            subject,
            OFF,
            "None are named; to share a server, run: wikismith token add NAME",
        );
        return Ok(());
    }
    let (expired, valid): (Vec<_>, Vec<_>) = tokens.iter().partition(|token| token.has_expired());
    report.say(subject, OK, format!("{path} holds {}", counted(valid.len(), "valid token")));
    for token in expired {
        report.say(
            subject,
            "note",
            format!("The {} token of {} has expired", token.role, plain(&token.name)),
        );
    }
    for (token, pattern) in
        valid.iter().flat_map(|token| token.only_pages.iter().map(move |pattern| (token, pattern)))
    {
        // A forge's wiki, or a glob, may mean one that is not listed.
        let wiki = pattern.split(':').next().unwrap_or_default().trim();
        if !wiki.contains(['/', '*', '?', '{', '['])
            && !wikis.iter().any(|name| name.eq_ignore_ascii_case(wiki))
        {
            let text = plain(format!(
                "The {} token of {} is for {pattern}, and no wiki here is named {wiki}",
                token.role, token.name
            ));
            report.problem(
                subject,
                text,
                "Give doctor the server's --folder flags, or add the token anew.",
            );
        }
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let found = file
            .path()
            .metadata()
            .map_err(|cause| Error::io(format_args!("read {path}"), &cause))?;
        // Replicas under other users may read it through its group.
        if found.permissions().mode() & 0o027 != 0 {
            report.problem(
                subject,
                format!("{path} is open to other users, and whoever writes it can let anyone in"),
                "Run chmod 600 on it.",
            );
        }
    }
    Ok(())
}

fn check_issuer(issuer: &Issuer) -> Result<String> {
    let published = issuer.fetch()?;
    let name = plain(&published.name);
    if published.key_count() == 0 {
        let hint = "Have it sign access tokens with an RSA, elliptic-curve or Ed25519 key.";
        return Err(Error::invalid(
            format!("{name} publishes no key that can check a signature"),
            hint,
        ));
    } else if !published.has_pkce {
        let hint = "Turn on PKCE with S256 there, since MCP clients sign in only with that.";
        return Err(Error::invalid(format!("{name} does not offer PKCE"), hint));
    }
    Ok(format!("{name} offers PKCE, and publishes {}", counted(published.key_count(), "key")))
}

/// It asks the running server as a client would.
fn check_public_url(url: &PublicUrl, issuer: Option<&str>, settings: &Settings) -> Result<String> {
    let (address, resource) = (url.address(), url.resource());
    let hint = "Check the URL's scheme and port, start the server with these settings, and have any proxy pass on /mcp and /.well-known/.";
    let connection = Connection::new(address.clone(), LIMITS, settings.read_ca_file()?);
    let get = |path: &str| {
        let answer = connection.read(path, None);
        answer.map_err(|failure| {
            failure.to_error(format!("{address} cannot be reached: {failure}"), hint)
        })
    };
    let answer = get("/mcp")?;
    if answer.status != 401
        || !answer.header("www-authenticate").is_some_and(|ask| ask.starts_with("Bearer"))
    {
        return Err(Error::invalid(
            format!("{resource} answers {}, and does not ask for a token", answer.status),
            hint,
        ));
    } else if !address.is_secure() {
        return Err(Error::invalid(
            format!("{address} has no TLS, so tokens travel in the clear"),
            "Pass --tls-cert and --tls-key, or use a proxy that adds TLS.",
        ));
    }
    let Some(issuer) = issuer else {
        return Ok(format!("{resource} answers, and asks for a token"));
    };
    let metadata = serde_json::from_slice::<Metadata>(&get(&format!("{METADATA_PATH}/mcp"))?.body);
    let is_issuer = |name: &String| name.trim_end_matches('/') == issuer.trim_end_matches('/');
    if !metadata.is_ok_and(|found| {
        found.resource == resource && found.authorization_servers.iter().any(is_issuer)
    }) {
        return Err(Error::invalid(
            format!("{} does not describe {resource} with that issuer", url.metadata_url()),
            hint,
        ));
    }
    Ok(format!(
        "{resource} answers, and sends clients to its issuer. Tokens must have it as their audience"
    ))
}
