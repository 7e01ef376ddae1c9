//! Progress notifications, for a client that has asked for them.

use std::pin::pin;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use wikismith_wiki::OnProgress;

/// What one call has reported, on its way to the client. The call itself never waits for that.
pub struct Progress<'a> {
    context: &'a RequestContext<RoleServer>,
    /// Each says how much is done, and of how much.
    reports: UnboundedReceiver<(usize, usize)>,
    told: usize,
}

impl<'a> Progress<'a> {
    /// Also returns what the call reports to, if the client wants to hear of it.
    pub fn of(context: &'a RequestContext<RoleServer>) -> (Self, Option<OnProgress>) {
        let (sender, reports) = unbounded_channel();
        let report = move |done, total| {
            if sender.send((done, total)).is_err() {
                tracing::debug!("nobody waits for the call any more");
            }
        };
        let is_wanted = context.meta.get_progress_token().is_some();
        (Self { context, reports, told: 0 }, is_wanted.then(|| Arc::new(report) as OnProgress))
    }

    /// Waits for `call`, and passes on all that it reports.
    pub async fn during<T>(mut self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        let outcome = loop {
            tokio::select! {
                outcome = &mut call => break outcome,
                Some(report) = self.reports.recv() => self.tell(report).await,
            }
        };
        while let Ok(report) = self.reports.try_recv() {
            self.tell(report).await;
        }
        outcome
    }

    async fn tell(&mut self, (done, total): (usize, usize)) {
        // The protocol wants each number higher than the last, also when a write starts again.
        let token = self.context.meta.get_progress_token().filter(|_| done > self.told);
        let Some(token) = token else { return };
        self.told = done;
        let progress = ProgressNotificationParam::new(token, done as f64).with_total(total as f64);
        if let Err(cause) = self.context.peer.notify_progress(progress).await {
            tracing::debug!("the client is not listening: {cause}");
        }
    }
}
