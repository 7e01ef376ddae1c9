//! Wikismith: an MCP server and command line that edits wikis one section at a time.

mod cli;
mod hooks;
mod mcp;
mod setup;

fn main() -> std::process::ExitCode {
    // Standard output belongs to the protocol, or to the command's result.
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(tracing::Level::WARN)
        .without_time()
        .with_target(false)
        .init();
    cli::main()
}
