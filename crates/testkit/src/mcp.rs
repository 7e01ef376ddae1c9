//! A small MCP client that drives a server process over standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    /// 2025-11-25, with a handshake.
    Older,
    /// 2026-07-28, where each request says who sends it.
    Current,
}

pub struct Client {
    child: Child,
    output: BufReader<ChildStdout>,
    era: Era,
    last_id: u64,
    /// The answer to `initialize` or `server/discover`.
    pub info: Value,
    /// The bytes of all requests and replies so far.
    pub traffic: usize,
    /// The length of the longest JSON text that a tool has returned.
    pub longest_reply: usize,
}

impl Client {
    pub fn start(command: &mut Command) -> Self {
        Self::start_in(Era::Older, command)
    }

    pub fn start_in(era: Era, command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut client = Self {
            child,
            output,
            era,
            last_id: 0,
            info: Value::Null,
            traffic: 0,
            longest_reply: 0,
        };
        if era == Era::Current {
            client.info = client.request("server/discover", json!({})).unwrap();
            return client;
        }
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.info = client.request("initialize", hello).unwrap();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        client
    }

    /// The most memory that the server has held, in bytes. Linux only.
    pub fn peak_memory(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        status
            .split_once("VmHWM:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
            * 1024.0
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    fn send(&mut self, message: &Value) -> Option<()> {
        let line = format!("{message}\n");
        self.traffic += line.len();
        self.child.stdin.as_mut()?.write_all(line.as_bytes()).ok()
    }

    /// The result or the protocol error. `None` if the server has gone.
    pub fn try_request(&mut self, method: &str, mut params: Value) -> Option<Result<Value, Value>> {
        if self.era == Era::Current {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            });
        }
        self.last_id += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        )?;
        loop {
            let mut line = String::new();
            self.traffic +=
                self.output.read_line(&mut line).ok().filter(|_| line.ends_with('\n'))?;
            let mut message: Value = serde_json::from_str(&line).unwrap();
            if message["id"] == self.last_id {
                return Some(if message["error"].is_null() {
                    Ok(message["result"].take())
                } else {
                    Err(message["error"].take())
                });
            }
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.try_request(method, params).expect("the server has gone")
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({})).unwrap()["tools"].as_array().unwrap().clone()
    }

    /// A tool's result or its failure. `None` if the server has gone.
    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Option<Result<Value, Value>> {
        let result =
            self.try_request("tools/call", json!({"name": tool, "arguments": arguments}))?.unwrap();
        let text = result["content"][0]["text"].as_str().unwrap();
        self.longest_reply = self.longest_reply.max(text.len());
        let reply: Value = serde_json::from_str(text).unwrap();
        if result["isError"] == true {
            assert!(
                ["error", "kind", "hint"]
                    .iter()
                    .all(|key| reply[key].as_str().is_some_and(|text| !text.is_empty())),
                "{reply}"
            );
            return Some(Err(reply));
        }
        assert_eq!(result["structuredContent"], reply);
        Some(Ok(reply))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, Value> {
        self.try_call(tool, arguments).expect("the server has gone")
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).unwrap()
    }

    /// The failure, which must be of this kind.
    #[track_caller]
    pub fn fails(&mut self, kind: &str, tool: &str, arguments: Value) -> Value {
        let failure = self.call(tool, arguments).unwrap_err();
        assert_eq!(failure["kind"], kind, "{failure}");
        failure
    }
}

/// Ends the server's input, and waits for it to finish.
impl Drop for Client {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        drop(self.child.wait());
    }
}
