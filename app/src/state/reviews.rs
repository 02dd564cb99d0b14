//! Decisions. Each is shown and put in the browser's storage at once, and stays there until the server has
//! it, or until it has been saved out of an offline bundle.

use std::{collections::BTreeMap, time::Duration};

use citecast_shared::{Decision, Decisions, Id, MergeReport, PatentNumber, ReviewEvent, ReviewLog};
use leptos::{ev, prelude::*, task::spawn_local};

use super::{Remote, Toast, shelf::Shelf};
use crate::{
    browser,
    source::{self, Error, Source},
};

/// Stands in for a name until the reviewer gives one.
const UNNAMED: &str = "Unnamed";

#[derive(Clone, Copy)]
pub struct Reviews {
    source: &'static Source,
    list: Memo<Id>,
    toast: RwSignal<Option<Toast>>,
    logs: RwSignal<BTreeMap<Id, ReviewLog>>,
    undoable: RwSignal<Vec<ReviewEvent>>,
    /// Decided, but held back until the reviewer has been asked for a name.
    held: StoredValue<Option<(Id, PatentNumber, Decision)>>,
    /// Some unsaved event could not be stored, so closing the page would lose it.
    fragile: StoredValue<bool>,
    pub unsaved: RwSignal<Vec<ReviewEvent>>,
    /// Why the last attempt to send them failed.
    pub trouble: RwSignal<Option<Error>>,
    /// Fires when the source would count a shortlist's decisions differently.
    pub recount: Trigger,
    pub reviewer: RwSignal<Option<String>>,
    pub asking_name: RwSignal<bool>,
    /// The server would refuse this user's decisions.
    pub(super) read_only: StoredValue<bool>,
}

impl Reviews {
    pub(super) fn new(source: &'static Source, list: Memo<Id>, toast: RwSignal<Option<Toast>>) -> Self {
        let reviews = Self {
            source,
            list,
            toast,
            logs: RwSignal::default(),
            undoable: RwSignal::default(),
            held: StoredValue::new(None),
            fragile: StoredValue::new(false),
            unsaved: RwSignal::default(),
            trouble: RwSignal::new(None),
            recount: Trigger::new(),
            reviewer: RwSignal::new(browser::preference("reviewer")),
            asking_name: RwSignal::new(false),
            read_only: StoredValue::new(false),
        };
        reviews.read_storage();
        window_event_listener(ev::storage, move |_| reviews.read_storage());
        window_event_listener(ev::beforeunload, move |event| {
            browser::blur();
            let unstored = reviews.fragile.get_value() && !reviews.unsaved.read_untracked().is_empty();
            if unstored || reviews.held.read_value().is_some() {
                event.prevent_default();
            }
        });

        let theirs = Remote::new(move || Some(list.get()), |list| source.decisions(list));
        Effect::new(move || reviews.learn(&theirs.get().unwrap_or_default()));
        browser::every(Duration::from_secs(10), move || theirs.refresh());
        window_event_listener(ev::focus, move |_| theirs.refresh());
        browser::every(Duration::from_secs(2), move || reviews.send_soon());
        reviews
    }

    /// Reads the log of the list on screen.
    pub fn with_log<T>(self, read: impl FnOnce(&ReviewLog) -> T) -> T {
        read(self.logs.read().get(&self.list.read()).unwrap_or(&ReviewLog::default()))
    }

    pub fn decision(self, patent: &PatentNumber) -> Decision {
        self.with_log(|log| log.review(patent).map(|review| review.current.decision.clone()))
            .unwrap_or_default()
    }

    pub fn in_conflict(self, patent: &PatentNumber) -> bool {
        self.with_log(|log| log.review(patent).is_some_and(|review| !review.rivals.is_empty()))
    }

    pub fn decide(self, patent: PatentNumber, change: impl FnOnce(&mut Decision)) {
        if self.read_only.get_value() {
            return self.toast.set(Some(Toast::Failed("A viewer cannot record decisions.".into())));
        }
        let (before, conflict) = untrack(|| (self.decision(&patent), self.in_conflict(&patent)));
        let mut decision = before.clone();
        change(&mut decision);
        if decision == before && !conflict {
            return;
        }
        self.held.set_value(Some((self.list.get_untracked(), patent, decision)));
        if self.reviewer.read_untracked().is_some() { self.release() } else { self.asking_name.set(true) }
    }

    /// Ends the question of the name. A blank answer changes nothing, but no decision waits on it.
    pub fn name(self, name: &str) {
        if !name.trim().is_empty() {
            browser::set_preference("reviewer", name.trim());
            self.reviewer.set(Some(name.trim().to_owned()));
        }
        self.reviewer.update(|reviewer| _ = reviewer.get_or_insert_with(|| UNNAMED.into()));
        self.asking_name.set(false);
        self.release();
    }

    pub fn can_undo(self) -> bool {
        self.undoable.read().iter().any(|event| event.list == self.list.get())
    }

    /// Takes back this tab's last change to the list on screen, and returns the patent it was about.
    pub fn undo(self) -> Option<PatentNumber> {
        let list = self.list.get_untracked();
        let last = self.undoable.read_untracked().iter().rposition(|event| event.list == list)?;
        let event = self.undoable.write().remove(last);
        let before = untrack(|| self.with_log(|log| log.before(&event)));
        self.record(list, event.patent_id, before).map(|event| event.patent_id)
    }

    /// Everything known about the list on screen, and whatever else is unsaved.
    pub fn all(self) -> Decisions {
        let mut events: Vec<ReviewEvent> = self.with_log(|log| log.events().cloned().collect());
        events.extend(self.unsaved.get().into_iter().filter(|event| event.list != self.list.get()));
        Decisions { events, ..Decisions::default() }
    }

    /// A bundle's storage keeps what was saved out, because the first file may be opened again.
    pub fn saved_out(self) {
        if self.source.offline().is_some() {
            for event in std::mem::take(&mut *self.unsaved.write()) {
                if self.shelf("saved").put(&event).is_some() {
                    self.shelf("unsaved").remove(&event);
                }
            }
        }
    }

    /// Posts the unsaved events, if there is a server.
    pub async fn send(self) -> source::Result<()> {
        let sent = Decisions { events: self.unsaved.get_untracked(), ..Decisions::default() };
        if self.source.server().is_none() || sent.events.is_empty() {
            return Ok(());
        }
        let merged = self.merge(&sent).await;
        self.trouble.set(merged.as_ref().err().cloned());
        merged?;
        sent.events.iter().for_each(|event| self.shelf("unsaved").remove(event));
        self.unsaved.write().retain(|event| !sent.events.contains(event));
        Ok(())
    }

    pub async fn merge(self, decisions: &Decisions) -> source::Result<MergeReport> {
        let report = self.source.server().ok_or(Error::Unreachable)?.merge(decisions).await?;
        self.learn(&decisions.events);
        self.recount.notify();
        Ok(report)
    }

    fn send_soon(self) {
        // A failure shows as `trouble`, and the timer tries again.
        spawn_local(async move { self.send().await.unwrap_or_default() });
    }

    fn release(self) {
        let Some((list, patent, decision)) = self.held.write_value().take() else { return };
        let event = self.record(list, patent, decision);
        self.undoable.write().extend(event);
    }

    fn record(self, list: Id, patent_id: PatentNumber, decision: Decision) -> Option<ReviewEvent> {
        let replaces = self.logs.read_untracked().get(&list).map(|log| log.head_ids(&patent_id));
        let event = ReviewEvent {
            id: browser::random_id(),
            replaces: replaces.unwrap_or_default(),
            list,
            patent_id,
            decision,
            reviewer: self.reviewer.get_untracked()?,
            on_behalf_of: None,
            at: browser::now(),
        };
        if let Err(problem) = event.check() {
            self.toast.set(Some(Toast::Failed(format!("Not recorded: {problem}."))));
            return None;
        }
        if self.shelf("unsaved").put(&event).is_none() {
            self.fragile.set_value(true);
        }
        self.unsaved.write().push(event.clone());
        self.learn(std::slice::from_ref(&event));
        self.send_soon();
        Some(event)
    }

    fn learn(self, events: &[ReviewEvent]) {
        let mut added = 0;
        self.logs.maybe_update(|logs| {
            for event in events {
                added += logs.entry(event.list.clone()).or_default().merge([event.clone()]);
            }
            added > 0
        });
        // A server counts this tab's own events once it has them, which `merge` reports.
        let unsent = self.source.server().is_some() && !self.unsaved.read_untracked().is_empty();
        if added > 0 && !unsent {
            self.recount.notify();
        }
    }

    /// Takes up what an earlier visit or another tab has left.
    fn read_storage(self) {
        let (unsaved, saved) = (self.shelf("unsaved").events(), self.shelf("saved").events());
        self.learn(&unsaved);
        self.learn(&saved);
        self.unsaved.update(|known| {
            known.retain(|event| !saved.contains(event) && !unsaved.contains(event));
            known.extend(unsaved);
        });
    }

    /// Files opened from disk may share one storage, so each bundle and its copies have their own shelves.
    fn shelf(self, name: &str) -> Shelf {
        match self.source.offline().map(|offline| &offline.bundle) {
            Some(bundle) => {
                Shelf::new(&format!("{}-{}/{name}", bundle.list.id, bundle.created.timestamp_millis()))
            }
            None => Shelf::new(name),
        }
    }
}
