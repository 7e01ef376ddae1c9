//! Messages as lines of standard input and output. A line that is no request gets an answer too.
//! The protocol library's own transport drops it in silence, and its client would wait for ever.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequest, CallToolResult, ClientJsonRpcMessage, ClientNotification, ErrorCode,
    JsonRpcRequest, JsonRpcResponse, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use serde::Serialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, WeakUnboundedSender, unbounded_channel};
use wikismith_markup::lines::one_line;

const ID_BYTES: usize = 200;
const ERROR_BYTES: usize = 30_000;
/// Room for a usual reply.
const LINE_BYTES: usize = 1 << 14;

/// Sending blocks while the client does not read.
pub struct Lines {
    /// It has no bound, since a client may write many requests before it reads any answer.
    input: UnboundedReceiver<Line>,
    unanswered: HashSet<RequestId>,
}

enum Line {
    Message(Box<ClientJsonRpcMessage>),
    /// With its answer.
    Refused(Value),
    /// No more lines are to be read.
    End,
}

/// Lets another thread end the input of [`Lines`] early.
pub struct Input(WeakUnboundedSender<Line>);

impl Input {
    /// The requests that have been read are still answered.
    pub fn end(self) {
        if self.0.upgrade().is_none_or(|lines| lines.send(Line::End).is_err()) {
            tracing::debug!("the input has ended already");
        }
    }
}

impl Lines {
    pub fn connect() -> (Self, Input) {
        let (sender, input) = unbounded_channel();
        let handle = Input(sender.downgrade());
        std::thread::spawn(move || {
            let passed = io::stdin().lock().split(b'\n').try_for_each(|line| match parse(&line?) {
                Some(line) => sender.send(line).map_err(|_| io::ErrorKind::BrokenPipe.into()),
                None => io::Result::Ok(()),
            });
            if let Err(cause) = passed {
                tracing::debug!("the connection has ended: {cause}");
            }
        });
        (Self { input, unanswered: HashSet::new() }, handle)
    }

    fn note(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            ClientJsonRpcMessage::Request(request) => self.unanswered.extend([request.id.clone()]),
            ClientJsonRpcMessage::Notification(message) => {
                if let ClientNotification::CancelledNotification(cancel) = &message.notification {
                    self.unanswered.retain(|id| Some(id) != cancel.params.request_id.as_ref());
                }
            }
            ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_) => {}
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(failure) => failure.id.as_ref(),
            ServerJsonRpcMessage::Request(_) | ServerJsonRpcMessage::Notification(_) => None,
        };
        answered.map(|id| self.unanswered.remove(id));
        let printed = with_structured_content(&message).map(|whole| print(&whole));
        std::future::ready(printed.unwrap_or_else(|| print(&bounded(message))))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.input.recv().await {
            match line {
                Line::Message(message) => {
                    self.note(&message);
                    return Some(*message);
                }
                Line::Refused(answer) => print(&answer).ok()?,
                Line::End => self.input.close(),
            }
        }
        // Once it hears that the input has ended, the library waits only a few seconds for answers.
        // It asks again after each one that it sends.
        if self.unanswered.is_empty() { None } else { std::future::pending().await }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// For a tool's success, the same with its text once more as structured content.
fn with_structured_content(message: &ServerJsonRpcMessage) -> Option<impl Serialize> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Structured<'a> {
        #[serde(flatten)]
        result: &'a CallToolResult,
        structured_content: &'a RawValue,
    }

    let ServerJsonRpcMessage::Response(JsonRpcResponse { jsonrpc, id, result }) = message else {
        return None;
    };
    let result = match result {
        ServerResult::CallToolResult(result) if result.is_error != Some(true) => result,
        _ => return None,
    };
    let structured_content = serde_json::from_str(&result.content.first()?.as_text()?.text).ok()?;
    let result = Structured { result, structured_content };
    Some(JsonRpcResponse { jsonrpc: *jsonrpc, id: id.clone(), result })
}

/// The library's own errors quote what they were given, however long that is.
fn bounded(mut message: ServerJsonRpcMessage) -> ServerJsonRpcMessage {
    if let ServerJsonRpcMessage::Error(failure) = &mut message
        && serde_json::to_vec(failure).is_ok_and(|bytes| bytes.len() > ERROR_BYTES)
    {
        failure.error.message = one_line(&failure.error.message, 500).into();
        failure.error.data = None;
    }
    message
}

fn print(message: &impl Serialize) -> io::Result<()> {
    let mut line = Vec::with_capacity(LINE_BYTES);
    serde_json::to_writer(&mut line, message)?;
    line.push(b'\n');
    let mut output = io::stdout().lock();
    output.write_all(&line).and_then(|()| output.flush())
}

/// `None` for a line that is passed over.
fn parse(line: &[u8]) -> Option<Line> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    // Nearly every line is a call, and trying that alone is much quicker than trying every message.
    let message = match serde_json::from_slice::<JsonRpcRequest<CallToolRequest>>(line) {
        Ok(call) => Ok(ClientJsonRpcMessage::request(call.request.into(), call.id)),
        Err(_) if line.is_empty() => return None,
        Err(_) => serde_json::from_slice(line),
    };
    match message {
        Ok(message) => Some(Line::Message(Box::new(message))),
        Err(fault) => refusal(line, &fault).map(Line::Refused),
    }
}

/// The answer to a line that is no message of the protocol.
fn refusal(line: &[u8], fault: &serde_json::Error) -> Option<Value> {
    let (code, what) = match serde_json::from_slice::<Value>(line) {
        // A notification or a response gets no answer, however odd it is.
        Ok(message)
            if message.is_object() && (message["id"].is_null() || message["method"].is_null()) =>
        {
            return None;
        }
        Ok(_) => (ErrorCode::INVALID_REQUEST, "The line is no JSON-RPC request"),
        Err(_) => (ErrorCode::PARSE_ERROR, "The line is not valid JSON"),
    };
    let message = format!("{what}: {}", one_line(&fault.to_string(), 200));
    Some(json!({"jsonrpc": "2.0", "id": id_in(line), "error": {"code": code, "message": message}}))
}

/// The request's id, if the line can be followed that far. Skipping a text does not decode it.
fn id_in(line: &[u8]) -> Value {
    struct Finder<'a>(&'a mut Value);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a request")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
            while let Some(key) = members.next_key::<String>()? {
                if key == "id" {
                    *self.0 = members.next_value()?;
                    break;
                }
                members.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut id = Value::Null;
    // The line is known to be faulty, and only what comes before its fault matters.
    let _fault = serde_json::Deserializer::from_slice(line).deserialize_map(Finder(&mut id));
    let is_usable = id.is_number() || id.as_str().is_some_and(|text| text.len() <= ID_BYTES);
    if is_usable { id } else { Value::Null }
}
