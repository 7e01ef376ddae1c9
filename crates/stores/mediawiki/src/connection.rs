//! The session with one wiki. MediaWiki takes a caller without one for a guest and saves the edit
//! under its IP address, so each request asserts that we are logged in.

use std::sync::Arc;

use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikismith_markup::lines::one_line;
use wikismith_remote::Cookies;
use wikismith_wiki::{Deadline, Error, ErrorKind, Result, WRITE_TIMEOUT};

use crate::config::{Config, Login};
use crate::model::Reply;
use crate::refusal::ApiResult;
use crate::transport::{Effect, Request, Transport};

/// MediaWiki's signs of a session that has lapsed. It gives them before it does any work.
const LAPSED: [&str; 3] = ["assertuserfailed", "badtoken", "readapidenied"];
/// The replication lag, in seconds, above which MediaWiki asks programs not to write.
const MOST_LAG: &str = "5";

pub(crate) struct Connection {
    pub transport: Transport,
    login: Option<Login>,
    /// A refused login stays here, since five in a row lock the account.
    session: Mutex<Option<Result<Arc<Session>>>>,
}

#[derive(Default)]
pub(crate) struct Session {
    pub cookies: Cookies,
    /// What each write must show. It is fetched for the first.
    csrf_token: Mutex<Option<String>>,
}

impl Connection {
    pub fn new(config: Config) -> Result<Self> {
        let transport = Transport::new(&config)?;
        Ok(Self { transport, login: config.login, session: Mutex::default() })
    }

    pub fn check_logged_in(&self) -> Result<()> {
        if self.login.is_some() {
            return Ok(());
        }
        let message = "Without a login this MediaWiki can only be read";
        let hint =
            "Set MEDIAWIKI_USER and MEDIAWIKI_PASSWORD to a login from Special:BotPasswords.";
        Err(Error::new(ErrorKind::Unauthorized, message, hint))
    }

    /// Logs in again, once, if the session has lapsed.
    pub fn send<T: DeserializeOwned>(&self, request: &Request<'_>) -> ApiResult<T> {
        let session = self.session(None)?;
        match self.send_in(&session, request) {
            Err(failure) if self.login.is_some() && failure.has_code(&LAPSED) => {
                self.send_in(&*self.session(Some(&session))?, request)
            }
            outcome => outcome,
        }
    }

    fn send_in<T: DeserializeOwned>(
        &self,
        session: &Session,
        request: &Request<'_>,
    ) -> ApiResult<T> {
        let mut parameters = request.parameters.to_vec();
        if self.login.is_some() {
            parameters.insert(0, ("assert", "user"));
        }
        let token;
        if request.effect == Effect::Write {
            self.check_logged_in()?;
            token = self.csrf_token(session, request)?;
            // The token comes last, so that a body which is cut short is refused.
            parameters.extend([("maxlag", MOST_LAG), ("token", &token)]);
        }
        self.transport.send(&Request { parameters: &parameters, ..*request }, &session.cookies)
    }

    fn csrf_token(&self, session: &Session, write: &Request<'_>) -> ApiResult<String> {
        let mut known = session.csrf_token.lock();
        if let Some(token) = &*known {
            return Ok(token.clone());
        }
        let parameters = &[("action", "query"), ("meta", "tokens")];
        let request = Request { effect: Effect::Read, parameters, upload: None, ..*write };
        let reply: Reply<Tokens> = self.send_in(session, &request)?;
        Ok(known.insert(reply.query.tokens.token).clone())
    }

    /// The open session, unless that is the `lapsed` one.
    pub fn session(&self, lapsed: Option<&Arc<Session>>) -> Result<Arc<Session>> {
        let mut known = self.session.lock();
        match &*known {
            Some(Ok(session)) if lapsed.is_some_and(|lapsed| Arc::ptr_eq(lapsed, session)) => {}
            Some(session) => return session.clone(),
            None => {}
        }
        let session = self.log_in().map(Arc::new);
        let may_pass = session.as_ref().is_err_and(|error| error.kind != ErrorKind::Unauthorized);
        *known = (!may_pass).then(|| session.clone());
        session
    }

    fn log_in(&self) -> Result<Session> {
        let session = Session::default();
        let Some(Login::Password { user, password }) = &self.login else { return Ok(session) };
        let (password, deadline) = (password.expose_secret(), &Deadline::after(WRITE_TIMEOUT));
        let parameters = &[("action", "query"), ("meta", "tokens"), ("type", "login")];
        let request =
            Request { effect: Effect::Read, parameters, upload: None, action: "log in", deadline };
        let reply: Reply<Tokens> = self.transport.send(&request, &session.cookies)?;
        let parameters = &[
            ("action", "login"),
            ("lgname", user),
            ("lgpassword", password),
            ("lgtoken", &reply.query.tokens.token),
        ];
        let request = Request { effect: Effect::Login, parameters, ..request };
        let LoginReply { login } = self.transport.send(&request, &session.cookies)?;
        if login.result == "Success" {
            return Ok(session);
        }
        let reason = one_line(&login.reason.replace(password, "[password]"), 300);
        let message = format!("MediaWiki refused the login of {user}: {} {reason}", login.result);
        let hint = "Correct the user and password, which come from Special:BotPasswords, then \
                    restart Wikismith. It does not try again, since five failures lock the login.";
        Err(Error::new(ErrorKind::Unauthorized, message, hint))
    }
}

#[derive(Deserialize)]
struct Tokens {
    tokens: Token,
}

#[derive(Deserialize)]
struct Token {
    #[serde(alias = "csrftoken", alias = "logintoken")]
    token: String,
}

#[derive(Deserialize)]
struct LoginReply {
    login: LoginVerdict,
}

#[derive(Deserialize)]
struct LoginVerdict {
    result: String,
    #[serde(default)]
    reason: String,
}
