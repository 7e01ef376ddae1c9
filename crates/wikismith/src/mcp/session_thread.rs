//! Running a call on the thread of its session. Waking another thread for the call, and this one
//! again for the answer, would make a search or a small write some percent slower.
//!
//! If a call is slow, a second thread stands in and keeps the session going. So pings, cancellations
//! and further calls wait no longer than [`PATIENCE`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::{Mutex, oneshot};

const PATIENCE: Duration = Duration::from_millis(2);

type Call = Box<dyn FnOnce() + Send>;

/// A handle by which calls are sent to the session's thread. It is locked while that runs one.
#[derive(Clone)]
pub struct SessionThread(Arc<Mutex<UnboundedSender<Call>>>);

/// The other end of a [`SessionThread`], which the thread itself holds.
pub struct Calls(UnboundedReceiver<Call>);

/// A call on the session's thread.
struct Running {
    since: Instant,
    /// Is closed once the call has returned.
    end: oneshot::Receiver<()>,
}

impl SessionThread {
    pub fn new() -> (Self, Calls) {
        let (sender, receiver) = unbounded_channel();
        (Self(Arc::new(Mutex::new(sender))), Calls(receiver))
    }

    /// While the thread has another call, this one gets a thread of its own. `None` if it panics.
    pub async fn run<T: Send + 'static>(
        &self,
        call: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let Ok(thread) = self.0.try_lock() else {
            return tokio::task::spawn_blocking(call).await.ok();
        };
        let (sender, outcome) = oneshot::channel();
        let call = move || {
            if sender.send(catch_unwind(AssertUnwindSafe(call))).is_err() {
                tracing::debug!("the session has ended before its call");
            }
        };
        thread.send(Box::new(call)).ok()?;
        outcome.await.ok()?.ok()
    }
}

impl Calls {
    /// Runs `session` to its end, and its calls in between.
    pub fn serve(mut self, runtime: &Runtime, session: impl Future<Output = ()> + Send + 'static) {
        let mut session = runtime.spawn(session);
        let mut next_call = || {
            runtime.block_on(async {
                tokio::select! {
                    Some(call) = self.0.recv() => Some(call),
                    _ = &mut session => None,
                }
            })
        };
        std::thread::scope(|threads| {
            let (watched, calls) = std::sync::mpsc::channel();
            threads.spawn(|| calls.into_iter().for_each(|call| stand_in_if_slow(runtime, call)));
            while let Some(call) = next_call() {
                let (_until_end, end) = oneshot::channel();
                if watched.send(Running { since: Instant::now(), end }).is_err() {
                    tracing::warn!(
                        "the session waits for each call, since its second thread failed"
                    );
                }
                call();
            }
        });
    }
}

fn stand_in_if_slow(runtime: &Runtime, mut call: Running) {
    std::thread::sleep(PATIENCE.saturating_sub(call.since.elapsed()));
    if call.end.try_recv() == Err(TryRecvError::Empty) {
        let _closed = runtime.block_on(call.end);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::thread::current;

    use tokio::runtime::Builder;

    use super::*;

    /// What `session` returns, once it has been served on this thread.
    fn served<F>(session: impl FnOnce(SessionThread) -> F) -> F::Output
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let ((thread, calls), (sender, outcome)) = (SessionThread::new(), channel());
        let (session, runtime) = (session(thread), Builder::new_current_thread().build().unwrap());
        calls.serve(&runtime, async move { sender.send(session.await).unwrap() });
        outcome.recv().unwrap()
    }

    #[test]
    fn calls_run_on_the_sessions_thread_also_after_a_panic() {
        let outcomes = served(|thread| async move {
            let failed = thread.run(|| panic!("on purpose")).await;
            [failed, thread.run(|| current().id()).await]
        });
        assert_eq!(outcomes, [None, Some(current().id())]);
    }

    #[test]
    fn the_session_goes_on_while_a_call_waits() {
        let outcomes = served(|thread| async move {
            let ((start, started), (release, released)) = (oneshot::channel(), channel());
            let wait = move || released.recv_timeout(Duration::from_secs(60)).is_ok();
            let waiting = thread.run(move || start.send(()).is_ok() && wait());
            let releasing = async {
                started.await.unwrap();
                thread.run(move || release.send(()).is_ok()).await
            };
            tokio::join!(waiting, releasing)
        });
        assert_eq!(outcomes, (Some(true), Some(true)));
    }
}
