//! Progress notifications, for a client that has asked for them.

use std::sync::{Arc, Mutex};

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use wikismith_wiki::OnProgress;

/// It blocks, so it must be called from a thread for blocking work.
pub fn reporter(context: &RequestContext<RoleServer>) -> Option<OnProgress> {
    let token = context.meta.get_progress_token()?;
    let (peer, runtime, told) =
        (context.peer.clone(), tokio::runtime::Handle::current(), Mutex::new(0));
    Some(Arc::new(move |done, total| {
        // The protocol wants each number higher than the last, also when a write starts again.
        let Some(mut told) = told.lock().ok().filter(|told| done > **told) else { return };
        *told = done;
        let progress =
            ProgressNotificationParam::new(token.clone(), done as f64).with_total(total as f64);
        if let Err(cause) = runtime.block_on(peer.notify_progress(progress)) {
            tracing::debug!("the client is not listening: {cause}");
        }
    }))
}
