//! An answer that is fetched again whenever its question changes.
//!
//! Leptos's resources finish one fetch before they start the next. Here a new question cancels the old
//! request, so a slow explanation never holds up the next patent, and the last answer stays on screen
//! until the new one arrives, so stepping through a list does not flash.

use std::{sync::Arc, time::Duration};

use futures_util::future::abortable;
use leptos::{prelude::*, task::spawn_local};

use super::Answer;
use crate::{
    browser,
    source::{self, Error},
};

const RETRY_AFTER: Duration = Duration::from_secs(2);

pub struct Remote<T> {
    answer: RwSignal<Answer<T>>,
    fresh: Memo<bool>,
    error: RwSignal<Option<Error>>,
    pending: RwSignal<bool>,
    again: Trigger,
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Remote<T> {}

impl<T: PartialEq + Send + Sync + 'static> Remote<T> {
    /// Nothing is fetched while `question` gives `None`.
    pub fn new<Q, F>(
        question: impl Fn() -> Option<Q> + Send + Sync + 'static,
        fetch: impl Fn(Q) -> F + 'static,
    ) -> Self
    where
        Q: Clone + PartialEq + Send + Sync + 'static,
        F: Future<Output = source::Result<T>> + 'static,
    {
        let question = Memo::new(move |_| question());
        let answered = RwSignal::new(None);
        let remote = Self {
            answer: RwSignal::new(None),
            fresh: Memo::new(move |_| question.with(|asked| asked.is_some() && *asked == *answered.read())),
            error: RwSignal::new(None),
            pending: RwSignal::new(false),
            again: Trigger::new(),
        };
        Effect::new(move |before: Option<Option<Q>>| {
            remote.again.track();
            let asked = question.get();
            if before.as_ref() != Some(&asked) {
                remote.error.set(None);
            }
            remote.pending.set(asked.is_some());
            let asked = asked?;
            let (request, question) = (untrack(|| fetch(asked.clone())), Some(asked.clone()));
            let (work, handle) = abortable(remote.receive(request, move || answered.set(question)));
            on_cleanup(move || handle.abort());
            spawn_local(async { work.await.unwrap_or_default() });
            Some(asked)
        });
        remote
    }

    pub fn once<F: Future<Output = source::Result<T>> + 'static>(fetch: impl Fn() -> F + 'static) -> Self {
        Self::new(|| Some(()), move |()| fetch())
    }

    async fn receive(self, request: impl Future<Output = source::Result<T>>, on_answer: impl FnOnce()) {
        let result = request.await;
        self.pending.set(false);
        let error = result.as_ref().err().cloned();
        if let Ok(answer) = result {
            if self.answer.read_untracked().as_deref() != Some(&answer) {
                self.answer.set(Some(Arc::new(answer)));
            }
            on_answer();
        }
        if error != self.error.get_untracked() {
            self.error.set(error.clone());
        }
        if error == Some(Error::Unreachable) {
            browser::sleep(RETRY_AFTER).await;
            self.refresh();
        }
    }

    /// The last answer, which may be to an earlier question.
    pub fn get(self) -> Answer<T> {
        self.answer.get()
    }

    /// The answer to the current question.
    pub fn fresh(self) -> Answer<T> {
        self.fresh.get().then(|| self.get()).flatten()
    }

    /// Why the current question has no answer. A failed refresh leaves the answer standing.
    pub fn error(self) -> Option<Error> {
        self.error.get().filter(|_| !self.fresh.get())
    }

    pub fn pending(self) -> bool {
        self.pending.get()
    }

    pub fn refresh(self) {
        self.again.notify();
    }
}
