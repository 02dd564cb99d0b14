//! What every page shares.

pub mod last_review;
mod remote;
mod reviews;
mod router;
mod shelf;

use std::{sync::Arc, time::Duration};

use citecast_shared::{
    Horizon, Id, Issuer, Job, Overview, SavedList, Task,
    access::{Role, Session},
    classifier::Categories,
};
use leptos::{ev, prelude::*, task::spawn_local};

pub use remote::Remote;
pub use reviews::Reviews;
pub use router::Router;

use crate::{
    browser,
    render::Palette,
    route::{Page, Route},
    source::{self, Source},
};

#[derive(Clone, Copy)]
pub struct App {
    pub source: &'static Source,
    pub router: Router,
    pub session: Remote<Session>,
    pub overview: Remote<Option<Overview>>,
    pub lists: Remote<Vec<SavedList>>,
    pub categories: Remote<Categories>,
    pub jobs: Remote<Vec<Job>>,
    /// The list whose decisions are on screen.
    pub list: Memo<Id>,
    pub reviews: Reviews,
    pub toast: RwSignal<Option<Toast>>,
    pub dark: RwSignal<bool>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Toast {
    Working(String),
    Done(String),
    Failed(String),
}

impl App {
    pub fn new(source: &'static Source) -> Self {
        let router = Router::new(home(source, Page::Desk));
        let list = Memo::new(move |_| match source.offline() {
            Some(offline) => offline.bundle.list.id.clone(),
            None => router.query.with(|query| query.list.clone()).unwrap_or_else(Id::desk),
        });
        let toast = RwSignal::new(None);
        let system_is_dark = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let system_is_dark = system_is_dark.is_some_and(|media| media.matches());
        let app = Self {
            source,
            router,
            session: Remote::once(move || async move {
                if let Some(server) = source.server() { server.session().await } else { Ok(Session::Open) }
            }),
            overview: Remote::once(|| source.overview()),
            lists: Remote::once(|| source.lists()),
            categories: Remote::once(|| source.categories()),
            jobs: Remote::once(move || async move {
                if let Some(server) = source.server() { server.jobs().await } else { Ok(Vec::new()) }
            }),
            list,
            reviews: Reviews::new(source, list, toast),
            toast,
            dark: RwSignal::new(browser::preference("theme").map_or(system_is_dark, |theme| theme == "dark")),
        };
        app.follow_session();
        app.follow_jobs();
        Effect::new(move || {
            if source.server().is_some() && !app.reviews.unsaved.read().is_empty() {
                untrack(|| app.with_overview(|overview| last_review::note(overview.corpus.last_grant)));
            }
        });
        app
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Only for what to offer: it is the server that refuses.
    pub fn may(self, role: Role) -> bool {
        self.session.get().is_none_or(|session| session.role() >= Some(role))
    }

    /// Reads the overview, which is there on every page that needs patents.
    pub fn with_overview<T>(self, read: impl FnOnce(&Overview) -> T) -> Option<T> {
        self.overview.get()?.as_ref().as_ref().map(read)
    }

    /// False where the corpus is too small or too narrow to learn from.
    pub fn forecasts(self) -> bool {
        self.with_overview(|overview| overview.model.forecasts()) == Some(true)
    }

    /// False where citations are only undated totals, or unknown.
    pub fn dates_citations(self) -> bool {
        self.with_overview(|overview| overview.corpus.dated_citations) == Some(true)
    }

    /// Reads about the model behind the scores on screen, if there are any.
    pub fn with_issuer<T>(self, read: impl FnOnce(Issuer<'_>) -> T) -> Option<T> {
        let (list, horizon) = (self.saved_list(), self.router.horizon.get());
        self.with_overview(|overview| {
            overview.model.forecasts().then(|| read(overview.issuer(list.as_ref(), horizon)))
        })?
    }

    pub fn invented(self) -> bool {
        self.with_overview(|overview| overview.corpus.invented) == Some(true)
            || self.saved_list().is_some_and(|list| list.invented)
    }

    pub fn saved_list(self) -> Option<SavedList> {
        self.lists.get()?.iter().find(|list| list.id == self.list.get()).cloned()
    }

    /// The evidence sheet is for paper, so it is light in either theme.
    pub fn palette(self) -> &'static Palette {
        if self.dark.get() && self.router.page.get() != Ok(Page::Sheet) {
            &Palette::DARK
        } else {
            &Palette::LIGHT
        }
    }

    pub fn busy(self) -> bool {
        self.jobs.get().is_some_and(|jobs| jobs.iter().any(is_active))
    }

    pub fn back_testing(self, horizon: Horizon) -> bool {
        let task = Task::Backtest { horizon };
        self.jobs.get().is_some_and(|jobs| jobs.iter().any(|job| job.task == task && is_active(job)))
    }

    /// Says that work has begun, and then how it ended.
    pub fn attempt(self, doing: &str, work: impl Future<Output = source::Result<String>> + 'static) {
        self.toast.set(Some(Toast::Working(doing.to_owned())));
        spawn_local(async move {
            let ending = work.await.map_or_else(|error| Toast::Failed(error.to_string()), Toast::Done);
            self.toast.set(Some(ending));
        });
    }

    /// A token can be revoked, and a session can end, while the page is open.
    fn follow_session(self) {
        browser::every(Duration::from_secs(30), move || self.session.refresh());
        window_event_listener(ev::focus, move |_| self.session.refresh());
        let troubled = Memo::new(move |_| self.reviews.trouble.read().is_some());
        Effect::watch(move || troubled.get(), move |_, _, _| self.session.refresh(), false);
        Effect::new(move || {
            let Some(session) = self.session.get() else { return };
            if let Some(user) = session.user() {
                self.reviews.reviewer.set(Some(user.name.clone()));
            }
            self.reviews.read_only.set_value(session.role() == Some(Role::Viewer));
            let role = session.role().map_or("", Role::as_str);
            let _ = document().document_element().map(|html| html.set_attribute("data-role", role));
        });
    }

    /// A job that ends may have brought new patents, a new model or a back-test.
    fn follow_jobs(self) {
        browser::every(Duration::from_secs(1), move || {
            if untrack(|| self.busy() && !self.jobs.pending()) {
                self.jobs.refresh();
            }
        });
        browser::every(Duration::from_secs(30), move || {
            self.jobs.refresh();
            self.overview.refresh();
        });
        let active = Memo::new(move |_| {
            self.jobs
                .get()
                .map(|jobs| jobs.iter().filter(|job| is_active(job)).map(|job| job.id).collect::<Vec<_>>())
        });
        let reload = move |_: &_, _: Option<&_>, _| {
            self.overview.refresh();
            self.lists.refresh();
        };
        Effect::watch(move || active.get(), reload, false);
    }
}

/// A page with nothing chosen. A bundle starts at the horizon that its evidence was found for.
pub fn home(source: &Source, page: Page) -> Route {
    let mut route =
        source.offline().map_or(Route::to(page), |offline| Route::of_list(page, &offline.bundle.list));
    if page == Page::Map {
        (route.query.all_years, route.query.group) = (true, false);
    }
    route
}

fn is_active(job: &Job) -> bool {
    !job.state.is_finished()
}

/// Shared, so that views can hold an answer without copying it.
pub type Answer<T> = Option<Arc<T>>;
