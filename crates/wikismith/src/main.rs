//! Wikismith: an MCP server and command line that edits wikis one section at a time.

mod cli;
mod hooks;
mod http;
mod mcp;
mod setup;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Parsing makes and frees many small things, often on different threads, at which the system's
/// allocators are slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // The protocol's library would log each refused request whole, however long it is.
    let wanted =
        Targets::new().with_default(Level::WARN).with_target("rmcp::service", Level::ERROR);
    // Standard output belongs to the protocol, or to the command's result.
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .finish()
        .with(wanted)
        .init();
    cli::main()
}
