//! Prior-art search: the query or case, its hits, and one hit's claim chart.
//!
//! The address names the patent or the case. Pasted text may be confidential, so it stays out of the history.

mod case;
mod chart;
mod form;
mod hits;
mod invention;

use citecast_shared::{
    Id, PatentNumber,
    search::{Case, CaseChange, Hit, Mark, Relevance, Results, SearchQuery},
};
use leptos::prelude::*;

use crate::{
    components::{control::segments, search::quietly, status},
    source::Server,
    state::{App, Remote},
};

const HITS: u32 = 50;

#[derive(Clone, Copy)]
struct Searching {
    app: App,
    server: &'static Server,
    case_id: Memo<Option<Id>>,
    case: Remote<Case>,
    /// The form as it is being filled in.
    draft: RwSignal<SearchQuery>,
    asked: RwSignal<Option<(Option<Id>, SearchQuery)>>,
    results: Remote<Results>,
    selected: RwSignal<usize>,
    /// The open case's, or else this visit's.
    marks: RwSignal<Vec<Mark>>,
}

pub(super) fn search(server: &'static Server) -> AnyView {
    let page = Searching::new(server);
    let showing_graph = RwSignal::new(false);
    let text = Memo::new(move |_| {
        page.results.fresh().map(|results| results.text.clone()).filter(|text| !text.is_empty())
    });
    let detail = move || match showing_graph.get() {
        true => invention::invention(server, text),
        false => chart::detail(page, text),
    };
    let views = segments(
        "View",
        &[(false, "Claim chart"), (true, "Invention graph")],
        move || showing_graph.get(),
        move |choice| showing_graph.set(choice),
    );
    let answered = Memo::new(move |_| page.results.fresh().is_some());
    let advice = || {
        status::empty(
            "Nothing to chart yet",
            "Each element of your query will stand beside a hit’s closest passage.",
        )
    };
    view! {
        <h1 class="unseen">"Prior-art search"</h1>
        <div class="desk finder">
            <section class="pane" aria-label="Query"><div class="scroll">{case::chooser(page)}{form::form(page)}{case::file(page)}</div></section>
            {hits::hits(page)}
            <section class="pane" aria-label="Comparison">
                <div class="bar ruled">{views}</div>
                {move || if answered.get() { detail() } else { advice() }}
            </section>
        </div>
    }
    .into_any()
}

impl Searching {
    fn new(server: &'static Server) -> Self {
        let (app, asked) = (App::get(), RwSignal::new(None));
        let case_id = Memo::new(move |_| app.router.view.read().open.clone());
        let page = Self {
            app,
            server,
            case_id,
            case: Remote::new(move || case_id.get(), move |id| server.case(id)),
            draft: RwSignal::new(SearchQuery::default()),
            asked,
            results: Remote::new(move || asked.get(), move |(case, query)| server.search(case, query)),
            selected: RwSignal::new(0),
            marks: RwSignal::new(Vec::new()),
        };
        let subject = Memo::new(move |_| (case_id.get(), app.router.view.read().patent.clone()));
        Effect::new(move || {
            let text = subject.get().1.map(|patent| patent.to_string()).unwrap_or_default();
            let is_linked = !text.is_empty();
            page.draft.set(SearchQuery {
                text,
                filed_before: true,
                top: Some(HITS),
                ..SearchQuery::default()
            });
            page.asked.set(None);
            page.marks.set(Vec::new());
            if is_linked {
                page.ask(Vec::new());
            }
        });
        Effect::new(move || {
            page.case.fresh().into_iter().for_each(|case| page.marks.set(case.marks.clone()))
        });
        let chosen = Memo::new(move |_| {
            page.case.fresh().map(|case| (case.claims.get(&case.claim).cloned(), case.priority))
        });
        Effect::new(move || {
            if let Some((Some(text), before)) = chosen.get() {
                page.draft.update(|draft| (draft.text, draft.before) = (text, before));
            }
        });
        // The case has recorded the search.
        Effect::watch(move || page.results.fresh().is_some(), move |_, _, _| page.case.refresh(), false);
        page
    }

    fn ask(self, more_like: Vec<PatentNumber>) {
        self.selected.set(0);
        let question =
            Some((self.case_id.get_untracked(), SearchQuery { more_like, ..self.draft.get_untracked() }));
        if self.asked.get_untracked() == question { self.results.refresh() } else { self.asked.set(question) }
    }

    fn hit(self) -> Option<Hit> {
        self.results.fresh()?.hits.get(self.selected.get()).cloned()
    }

    fn mark(self, patent: &PatentNumber) -> Mark {
        let known = self.marks.read().iter().find(|mark| mark.patent_id == *patent).cloned();
        known.unwrap_or(Mark { patent_id: patent.clone(), relevance: None, note: String::new() })
    }

    /// Giving the selected hit the verdict that it has takes it back.
    fn judge(self, relevance: Relevance) {
        let Some(mark) = untrack(|| self.hit().map(|hit| self.mark(&hit.document.patent_id))) else { return };
        self.set_mark(Mark { relevance: Some(relevance).filter(|&new| mark.relevance != Some(new)), ..mark });
    }

    fn set_mark(self, mark: Mark) {
        self.marks.update(|marks| {
            marks.retain(|other| other.patent_id != mark.patent_id);
            marks.push(mark.clone());
        });
        self.change(CaseChange::Mark(mark));
    }

    fn change(self, change: CaseChange) {
        let Some(id) = self.case_id.get_untracked() else { return };
        quietly(self.app, async move {
            self.server.change_case(&id, &change).await?;
            self.case.refresh();
            Ok(())
        });
    }
}
