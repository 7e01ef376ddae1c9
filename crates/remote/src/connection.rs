//! Sending a request, and sending a read again.

use std::io::Read;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, ClientBuilder, RequestBuilder};
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderValue};
use reqwest::{Method, StatusCode};
use secrecy::ExposeSecret;
use serde::Serialize;
use wikismith_wiki::{Attempt, Deadline, Pause, WRITE_TIMEOUT};

use crate::address::Address;
use crate::answer::{Answer, Cause, NoAnswer};
use crate::cookies::Cookies;
use crate::credential::Credential;
use crate::trust::{CaFile, cryptography};

pub const USER_AGENT: &str = concat!("wikismith/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Shorter than servers keep an idle connection, so that no write is sent into one that is closing.
const KEEP_ALIVE: Duration = Duration::from_secs(4);
const READ_ATTEMPTS: usize = 3;
const READ_PAUSE: Pause =
    Pause::Doubling { first: Duration::from_millis(150), longest: Duration::from_secs(1) };

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How long the server may be silent.
    pub timeout: Duration,
    pub answer_bytes: u64,
}

/// Requests to one server. Proxies come from `HTTPS_PROXY` and its kin. Making one does no work.
pub struct Connection {
    address: Address,
    limits: Limits,
    ca_file: Option<CaFile>,
    /// Made on first use, since loading the system's certificates takes a while.
    client: OnceLock<Result<Client, NoAnswer>>,
}

/// A request that is being put together.
#[must_use]
pub struct Request {
    builder: Result<RequestBuilder, NoAnswer>,
    answer_bytes: u64,
}

/// A file in a form.
#[derive(Clone, Copy)]
pub struct Upload<'a> {
    pub field: &'static str,
    pub bytes: &'a [u8],
}

/// A client that names us, follows no redirect, and sends no request again by itself.
pub fn client_builder() -> ClientBuilder {
    // An error only says that a provider is installed already.
    Arc::unwrap_or_clone(cryptography()).install_default().ok();
    Client::builder()
        .user_agent(USER_AGENT)
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
}

impl Connection {
    pub fn new(address: Address, limits: Limits, ca_file: Option<CaFile>) -> Self {
        Self { address, limits, ca_file, client: OnceLock::new() }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn ca_file(&self) -> Option<&CaFile> {
        self.ca_file.as_ref()
    }

    /// `path` is encoded already, starts with a slash, and follows the address as it stands.
    pub fn request(&self, method: Method, path: &str) -> Request {
        let client = self.client.get_or_init(|| self.new_client()).clone();
        let builder =
            client.map(|client| client.request(method, format!("{}{path}", self.address)));
        Request { builder, answer_bytes: self.limits.answer_bytes }
    }

    /// A GET that is sent again, twice at most, after a gateway's error or a broken connection.
    pub fn read(&self, path: &str, credential: Option<&Credential>) -> Result<Answer, NoAnswer> {
        let send = || self.request(Method::GET, path).credential(credential).send();
        let mut attempts = 0;
        let outcome = Deadline::after(WRITE_TIMEOUT).retry(READ_PAUSE, || {
            let outcome = send();
            attempts += 1;
            let is_last = attempts == READ_ATTEMPTS || !may_pass(&outcome);
            Ok(if is_last { Attempt::Done(outcome) } else { Attempt::Again })
        });
        outcome.ok().flatten().unwrap_or_else(|| Err(NoAnswer::out_of_time()))
    }

    fn new_client(&self) -> Result<Client, NoAnswer> {
        let builder = || {
            let builder = client_builder().timeout(self.limits.timeout);
            builder.connect_timeout(CONNECT_TIMEOUT).pool_idle_timeout(KEEP_ALIVE)
        };
        let client = match &self.ca_file {
            Some(file) => builder().tls_backend_preconfigured(file.tls_config()).build(),
            None => builder().build(),
        };
        let client = match client {
            // Plain HTTP needs the system's certificates only for a proxy, and there may be none.
            Err(_) if !self.address.is_https() => builder().tls_certs_only([]).build(),
            client => client,
        };
        client.map_err(|error| NoAnswer::new(Cause::Setup, &error))
    }
}

/// Whether this is a failure that is often gone a moment later.
fn may_pass(outcome: &Result<Answer, NoAnswer>) -> bool {
    match outcome {
        Ok(answer) => matches!(
            answer.status,
            StatusCode::BAD_GATEWAY | StatusCode::SERVICE_UNAVAILABLE | StatusCode::GATEWAY_TIMEOUT
        ),
        Err(failure) => failure.cause == Cause::Cut,
    }
}

impl Request {
    pub fn credential(self, credential: Option<&Credential>) -> Self {
        let Some(credential) = credential else { return self };
        let builder = self.builder.and_then(|builder| {
            let mut value = HeaderValue::from_str(credential.header().expose_secret())
                .map_err(|error| NoAnswer::new(Cause::Setup, &error))?;
            value.set_sensitive(true);
            Ok(builder.header(AUTHORIZATION, value))
        });
        Self { builder, ..self }
    }

    pub fn query(self, pairs: &[(&str, &str)]) -> Self {
        self.map(|builder| builder.query(pairs))
    }

    pub fn accept_json(self) -> Self {
        self.map(|builder| builder.header(ACCEPT, "application/json"))
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        self.map(|builder| {
            builder.header(CONTENT_TYPE, "application/json; charset=UTF-8").json(body)
        })
    }

    pub fn header(self, name: &'static str, value: &str) -> Self {
        self.map(|builder| builder.header(name, value))
    }

    pub fn cookies(self, address: &Address, cookies: &Cookies) -> Self {
        let Some(value) = cookies.header(address) else { return self };
        self.map(|builder| builder.header(COOKIE, value))
    }

    pub fn bytes(self, body: &[u8]) -> Self {
        self.map(|builder| {
            builder.header(CONTENT_TYPE, "application/octet-stream").body(body.to_vec())
        })
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        self.map(|builder| builder.form(fields))
    }

    /// A form with these fields in this order, after the file if there is one.
    pub fn multipart(self, fields: &[(&str, &str)], upload: Option<Upload<'_>>) -> Self {
        let mut form = Form::new();
        if let Some(Upload { field, bytes }) = upload {
            form = form.part(field, Part::bytes(bytes.to_vec()).file_name(field));
        }
        for (name, value) in fields {
            form = form.text(name.to_string(), value.to_string());
        }
        self.map(|builder| builder.multipart(form))
    }

    /// Sends it once.
    pub fn send(self) -> Result<Answer, NoAnswer> {
        let response =
            self.builder?.send().map_err(|error| NoAnswer::new(cause(&error), &error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut body = Vec::new();
        let received = response.take(self.answer_bytes).read_to_end(&mut body);
        match received {
            // A refusal is clear from its status, however much of its body came.
            _ if !status.is_success() => {}
            Ok(bytes) if bytes as u64 == self.answer_bytes => {
                return Err(NoAnswer::too_large(self.answer_bytes));
            }
            Ok(_) => {}
            Err(error) => {
                let inner = error.get_ref().and_then(|inner| inner.downcast_ref());
                return Err(NoAnswer::new(inner.map_or(Cause::Cut, cause), &error));
            }
        }
        Ok(Answer { status, body, headers })
    }

    fn map(self, change: impl FnOnce(RequestBuilder) -> RequestBuilder) -> Self {
        Self { builder: self.builder.map(change), ..self }
    }
}

fn cause(error: &reqwest::Error) -> Cause {
    if error.is_builder() {
        Cause::Setup
    } else if error.is_connect() {
        Cause::Unreachable
    } else if error.is_timeout() {
        Cause::Timeout
    } else {
        Cause::Cut
    }
}
