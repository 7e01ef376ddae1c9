//! Standard input and output, with an answer to each line that is no request. The protocol's
//! library drops such a line in silence, and its client would wait for ever.

use std::io::{self, BufRead, Write};

use rmcp::model::{CallToolRequest, ClientJsonRpcMessage, ErrorCode, JsonRpcRequest};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use wikismith_markup::lines::one_line;

const BUFFER_BYTES: usize = 1 << 16;
const ID_BYTES: usize = 200;
const ERROR_BYTES: usize = 30_000;

/// The library's end of the connection, and the work of passing its answers on.
pub fn connect() -> (DuplexStream, impl Future<Output = io::Result<()>>) {
    let (library, ours) = tokio::io::duplex(BUFFER_BYTES);
    let (answers, mut requests) = tokio::io::split(ours);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let passed = io::stdin().lock().split(b'\n').try_for_each(|line| {
            let mut line = line?;
            match refusal(&line) {
                Some(answer) => print(answer.to_string().as_bytes()),
                None => {
                    line.push(b'\n');
                    runtime.block_on(requests.write_all(&line))
                }
            }
        });
        if let Err(cause) = passed.and(runtime.block_on(requests.shutdown())) {
            tracing::debug!("the connection has ended: {cause}");
        }
    });
    let pass_answers = async move {
        let mut lines = BufReader::with_capacity(BUFFER_BYTES, answers).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            tokio::task::spawn_blocking(move || print(&bounded(line))).await??;
        }
        Ok(())
    };
    (library, pass_answers)
}

/// The library's own errors quote what they were given, however long that is.
fn bounded(line: Vec<u8>) -> Vec<u8> {
    let is_error =
        |start: &[u8]| start.windows(b"\"error\":{".len()).any(|key| key == b"\"error\":{");
    if line.len() <= ERROR_BYTES || !is_error(&line[..2 * ID_BYTES]) {
        return line;
    }
    let Some(mut answer) =
        serde_json::from_slice::<Value>(&line).ok().filter(|answer| answer["error"].is_object())
    else {
        return line;
    };
    let message = one_line(answer["error"]["message"].as_str().unwrap_or_default(), 500);
    answer["error"] = json!({"code": answer["error"]["code"], "message": message});
    answer.to_string().into_bytes()
}

fn print(line: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(&[line, b"\n"].concat()).and_then(|()| output.flush())
}

/// The answer to a line that the library cannot read.
fn refusal(line: &[u8]) -> Option<Value> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    // Nearly every line is a call, and trying that alone is much quicker than trying every message.
    if serde_json::from_slice::<JsonRpcRequest<CallToolRequest>>(line).is_ok() {
        return None;
    }
    let fault =
        serde_json::from_slice::<ClientJsonRpcMessage>(line).err().filter(|_| !line.is_empty())?;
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
