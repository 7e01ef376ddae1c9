//! The MCP server. Nothing else in the workspace knows the protocol.

pub mod http;
mod lines;
mod progress;
mod resource;
pub mod server;
mod session_thread;
pub mod signal;
pub mod stdio;
