//! Waiting and trying again. Every loop of that kind in Wikismith is [`Deadline::retry`].

use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind, Result};

/// How long a write may take. Clients give up on a call after 60 s.
pub const WRITE_TIMEOUT: Duration = Duration::from_secs(45);

/// Tells a running call that nobody waits for its answer any more. Clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct Cancel {
    own: Arc<AtomicBool>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// A flag that can be set by itself, and is set along with this one.
    #[must_use]
    pub fn child(&self) -> Self {
        Self { own: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    pub fn cancel(&self) {
        self.own.store(true, Ordering::SeqCst);
    }

    pub fn check(&self) -> Result<()> {
        if !self.own.load(Ordering::SeqCst) {
            return self.parent.as_ref().map_or(Ok(()), |parent| parent.check());
        }
        let message = "The call was cancelled, and nothing was written";
        Err(Error::new(ErrorKind::Unavailable, message, "Make the call again if it is wanted."))
    }
}

/// When to stop waiting: at a certain time, or once the call is cancelled.
#[derive(Debug, Clone)]
pub struct Deadline {
    at: Instant,
    cancel: Cancel,
}

/// How one attempt ended, unless it failed for good.
#[derive(Debug)]
pub enum Attempt<T> {
    Done(T),
    Again,
    /// The other side has said how long to wait.
    AgainAfter(Duration),
}

impl<T> From<Option<T>> for Attempt<T> {
    fn from(answer: Option<T>) -> Self {
        answer.map_or(Self::Again, Self::Done)
    }
}

/// How long to sleep between two attempts.
#[derive(Debug, Clone, Copy)]
pub enum Pause {
    /// For something that is busy or down: each pause is twice the last, up to `longest`.
    Doubling { first: Duration, longest: Duration },
    /// For a race with other writers: a random multiple of the time that the attempt took, which
    /// suits a disk and a distant server alike. A quicker attempt counts as `shortest`.
    Random { shortest: Duration },
}

impl Pause {
    fn after(self, failures: u32, took: Duration) -> Duration {
        match self {
            Self::Doubling { first, longest } => {
                first.saturating_mul(2_u32.saturating_pow(failures - 1)).min(longest)
            }
            Self::Random { shortest } => {
                let unit = took.min(Duration::from_secs(1)).max(shortest);
                unit.mul_f32(failures.min(3) as f32 * fastrand::f32())
            }
        }
    }
}

impl Deadline {
    pub fn after(wait: Duration) -> Self {
        Self { at: Instant::now() + wait, cancel: Cancel::default() }
    }

    #[must_use]
    pub fn or_cancelled(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// This deadline, but no later than `wait` from now.
    #[must_use]
    pub fn within(&self, wait: Duration) -> Self {
        Self { at: self.at.min(Instant::now() + wait), cancel: self.cancel.clone() }
    }

    pub fn instant(&self) -> Instant {
        self.at
    }

    pub fn remaining(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub fn has_passed(&self) -> bool {
        self.remaining().is_zero()
    }

    /// A store calls this just before the step that cannot be taken back.
    pub fn check_not_cancelled(&self) -> Result<()> {
        self.cancel.check()
    }

    /// Runs `attempt` at least once, and again until it is done. Returns `None` if another
    /// attempt would end after the deadline.
    pub fn retry<T>(
        &self,
        pause: Pause,
        mut attempt: impl FnMut() -> Result<Attempt<T>>,
    ) -> Result<Option<T>> {
        let mut failures = 0_u32;
        loop {
            self.check_not_cancelled()?;
            let started = Instant::now();
            let outcome = attempt()?;
            let took = started.elapsed();
            failures = failures.saturating_add(1);
            let pause = match outcome {
                Attempt::Done(answer) => return Ok(Some(answer)),
                Attempt::Again => pause.after(failures, took),
                Attempt::AgainAfter(pause) => pause,
            };
            if pause.saturating_add(took) >= self.remaining() {
                return Ok(None);
            }
            std::thread::sleep(pause);
        }
    }

    /// Takes the OS lock on `file`, which `name` describes. The system offers no timeout, so the
    /// lock is polled for. Returns `None` if another holds it until the deadline.
    pub fn lock(
        &self,
        file: File,
        name: impl std::fmt::Display,
        pause: Pause,
    ) -> Result<Option<File>> {
        let locked = self.retry(pause, || match file.try_lock() {
            Ok(()) => Ok(Attempt::Done(())),
            Err(TryLockError::WouldBlock) => Ok(Attempt::Again),
            Err(TryLockError::Error(cause)) => Err(Error::io(format_args!("lock {name}"), &cause)),
        })?;
        Ok(locked.map(|()| file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAUSE: Pause = Pause::Random { shortest: Duration::ZERO };

    #[test]
    fn a_deadline_that_has_passed_allows_one_attempt() {
        let mut attempts = 0;
        let outcome = Deadline::after(Duration::ZERO).retry(PAUSE, || {
            attempts += 1;
            Ok(Attempt::<()>::Again)
        });
        assert_eq!((outcome.unwrap(), attempts), (None, 1));
    }

    #[test]
    fn cancelling_ends_the_attempts() {
        let cancel = Cancel::default();
        let outcome = Deadline::after(WRITE_TIMEOUT).or_cancelled(&cancel).retry(PAUSE, || {
            cancel.cancel();
            Ok(Attempt::<()>::Again)
        });
        assert!(outcome.unwrap_err().message.contains("cancelled"));
    }
}
