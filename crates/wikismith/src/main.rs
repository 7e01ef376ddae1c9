//! Wikismith: an MCP server and command line that edits wikis one section at a time.

mod cli;
mod hooks;
mod http;
mod mcp;
mod setup;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Glibc hands freed memory back to the system, and must then fault it in again for the next page
/// that is parsed. Once it has freed a block of some size, it keeps up to twice that much.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(1 << 20)));
}

fn main() -> std::process::ExitCode {
    keep_freed_memory();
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
