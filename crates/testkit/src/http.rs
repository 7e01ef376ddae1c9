//! A server process that speaks MCP over HTTP, and a small client for it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method};
pub use reqwest::blocking::Response;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

pub const TOKEN: &str = "a-token-that-may-write";
pub const READ_TOKEN: &str = "a-token-that-only-reads";

pub struct Served {
    /// Ends in `/mcp`.
    pub url: String,
    pub http: Client,
    child: Child,
    log: BufReader<ChildStderr>,
}

impl Served {
    /// Runs `command`, which ends in `serve` and its flags, on a free port with both tokens.
    pub fn start(command: &mut Command) -> Self {
        command.arg("--http").env("MCP_BIND_PORT", "0");
        Self::spawn(command.env("MCP_BEARER_TOKEN", TOKEN).env("MCP_READ_TOKEN", READ_TOKEN))
    }

    /// The same with no token in its environment.
    pub fn without_tokens(command: &mut Command) -> Self {
        Self::spawn(command.arg("--http").env("MCP_BIND_PORT", "0"))
    }

    /// Runs `command` as it is.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut log, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        let mut said = String::new();
        while !line.starts_with("Listening on ") && log.read_line(&mut said).unwrap() > 0 {
            line = said.lines().last().unwrap_or_default().to_owned();
        }
        let url = line.trim().strip_prefix("Listening on ").map(str::to_owned);
        let served = Self { url: url.unwrap_or_default(), http: http_client(), child, log };
        assert!(!served.url.is_empty(), "the server did not start: {said}");
        served
    }

    /// Its address without `/mcp`.
    pub fn origin(&self) -> &str {
        self.url.trim_end_matches("/mcp")
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// A JSON-RPC request with no token yet.
    pub fn request(&self, method: &str, params: &Value) -> RequestBuilder {
        let request =
            self.http.post(&self.url).header("accept", "application/json, text/event-stream");
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        request.header("mcp-protocol-version", "2025-11-25").json(&message)
    }

    /// A tool's result or its failure.
    #[track_caller]
    pub fn call_as(&self, token: &str, tool: &str, arguments: Value) -> Result<Value, Value> {
        let request = self.request("tools/call", &json!({"name": tool, "arguments": arguments}));
        let answer = request.bearer_auth(token).send().unwrap().error_for_status().unwrap();
        let result = &answer.json::<Value>().unwrap()["result"];
        let reply = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        if result["isError"] == true {
            return Err(reply);
        }
        assert_eq!(result["structuredContent"], reply);
        Ok(reply)
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call_as(TOKEN, tool, arguments).unwrap()
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        let pid = rustix::process::Pid::from_child(&self.child);
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    }

    pub fn next_log_line(&mut self) -> String {
        self.log.by_ref().lines().next().unwrap().unwrap()
    }

    /// Waits for a clean exit, and returns the log.
    pub fn finish(mut self) -> String {
        let mut log = String::new();
        self.log.read_to_string(&mut log).unwrap();
        assert!(self.child.wait().unwrap().success(), "{log}");
        log
    }

    /// The URL of a proxy that adds the token and passes all else on, for tools that cannot send
    /// one. It serves until the runtime is dropped.
    pub fn behind_token_proxy(&self) -> (String, Runtime) {
        let (http, url) = (self.http.clone(), self.url.clone());
        let relay = move |method: Method, headers: HeaderMap, body: Bytes| async move {
            let request = http.request(method, url).headers(headers).bearer_auth(TOKEN).body(body);
            let send = || {
                let answer = request.send().unwrap();
                (answer.status(), answer.headers().clone(), answer.bytes().unwrap())
            };
            tokio::task::spawn_blocking(send).await.unwrap()
        };
        let (host, runtime) = serve_on_loopback(axum::Router::new().fallback(relay));
        (format!("{host}/mcp"), runtime)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

/// A client for servers on this machine, which goes through no proxy.
pub fn http_client() -> Client {
    let builder = wikismith_remote::client_builder().no_proxy();
    builder.timeout(std::time::Duration::from_secs(120)).build().expect("an HTTP client")
}

/// The same, for a server with this certificate.
pub fn client_trusting(pem: &str) -> Client {
    let certificate = reqwest::Certificate::from_pem(pem.as_bytes()).expect("a certificate");
    wikismith_remote::client_builder()
        .no_proxy()
        .tls_certs_only([certificate])
        .build()
        .expect("an HTTP client")
}

/// Serves `app` at the URL returned, until the runtime is dropped.
pub(crate) fn serve_on_loopback(app: axum::Router) -> (String, Runtime) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, app).into_future());
    (url, runtime)
}
