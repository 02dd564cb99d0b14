//! The review desk: shortlist, neighbourhood and detail, side by side.

use citecast_shared::{HorizonStatus, ListSource, PatentNumber, Shortlist, ShortlistQuery};
use leptos::{html, prelude::*};

use crate::{
    browser,
    components::{
        decision::{self, VERDICTS, decision_panel},
        evidence::{self, Evidence},
        export::export_menu,
        filters::filters,
        forecast::forecast,
        icon::{self, icon},
        pager::PAGE,
        patent,
        save_list::save_list,
        shortlist::shortlist,
        status,
    },
    route::{Page, Route},
    state::{App, Remote},
};

#[derive(Clone, Copy)]
struct Desk {
    app: App,
    shortlist: Remote<Shortlist>,
    selected: Memo<Option<PatentNumber>>,
    /// The page was entered from the one after it, so its last row is the one to start on.
    backwards: RwSignal<bool>,
}

pub(super) fn desk() -> AnyView {
    let app = App::get();
    let unavailable = Memo::new(move |_| {
        let card =
            app.with_overview(|overview| overview.model.horizon(app.router.query.read().horizon).clone());
        card.filter(|card| card.status == HorizonStatus::Unavailable && app.forecasts())
    });
    let content = move || match unavailable.get() {
        Some(card) => status::empty(format!("There is no {}-year forecast", card.horizon), card.reason),
        None => untrack(|| Desk::new(app).panes()),
    };
    let help =
        "A saved list keeps these patents and their forecasts as they are today, and has its own decisions.";
    let save = save_list(help, move || {
        ListSource::Shortlist(ShortlistQuery { offset: 0, ..app.router.query.get() })
    });
    view! { <h1 class="unseen">"Review desk"</h1>{filters((save, export_menu()).into_any())}{content} }
        .into_any()
}

impl Desk {
    fn new(app: App) -> Self {
        let shortlist = Remote::new(
            move || Some(app.router.query.get()),
            move |query| app.source.shortlist(query, app.reviews.with_log(Clone::clone)),
        );
        let model = Memo::new(move |_| {
            app.with_overview(|overview| (overview.model.clone(), overview.corpus.patents))
        });
        let changes = move || (app.reviews.recount.track(), model.track());
        Effect::watch(changes, move |_, _, _| shortlist.refresh(), false);

        let backwards = RwSignal::new(false);
        // Never a row of the previous query, which a quick key press would then decide.
        let selected = Memo::new(move |_| {
            app.router.view.read().patent.clone().or_else(|| {
                let page = shortlist.fresh()?;
                Some(if backwards.get() { page.rows.last() } else { page.rows.first() }?.patent_id.clone())
            })
        });
        let desk = Self { app, shortlist, selected, backwards };
        Effect::new(move || {
            if let (Some(patent), true) = (selected.get(), backwards.get_untracked()) {
                app.router.amend(|route| route.select(Some(patent)));
                backwards.set(false);
            }
        });
        browser::on_key(move |key| untrack(|| desk.press(key)));
        desk
    }

    fn press(self, key: &str) -> bool {
        let reviews = self.app.reviews;
        let verdict = VERDICTS.iter().find(|(_, its_key)| *its_key == key).map(|(verdict, _)| *verdict);
        match (key, self.selected.get()) {
            ("u", _) => decision::undo(self.app),
            (_, None) => return false,
            ("j" | "ArrowDown", _) => self.step(true),
            ("k" | "ArrowUp", _) => self.step(false),
            ("n", _) => browser::focus("#note"),
            ("t", _) => browser::focus("#tags"),
            ("p", Some(patent)) => self.app.router.go(|route| to_sheet(route, patent)),
            ("0", Some(patent)) => reviews.decide(patent, |decision| decision.verdict = None),
            (_, Some(patent)) if verdict.is_some() => {
                reviews.decide(patent, |decision| decision.verdict = verdict);
                self.step(true);
            }
            _ => return false,
        }
        true
    }

    /// Selects the next or the previous row, turning the page when it must.
    fn step(self, forwards: bool) {
        let Some(page) = self.shortlist.fresh() else { return };
        let offset = self.app.router.query.read().offset;
        let place = page.rows.iter().position(|row| Some(&row.patent_id) == self.selected.read().as_ref());
        let next = place.map_or(Some(0), |place| place.checked_add_signed(if forwards { 1 } else { -1 }));
        let end = offset.saturating_add(page.rows.len() as u32);
        match next.and_then(|next| page.rows.get(next)) {
            Some(row) => self.app.router.amend(|route| route.select(Some(row.patent_id.clone()))),
            None if forwards && end < page.total => self.app.router.filter(|query| query.offset = end),
            None if !forwards && offset > 0 => {
                self.app.router.filter(|query| query.offset = offset.saturating_sub(PAGE));
                self.backwards.set(true);
            }
            None => {}
        }
    }

    fn panes(self) -> AnyView {
        let Self { shortlist: list, selected, .. } = self;
        let nothing = move || selected.read().is_none() && (list.fresh().is_some() || list.error().is_some());
        view! {
            <div class="desk" class:unselected=nothing>
                {shortlist(list, selected)}
                {evidence::pane(Evidence::of(selected))}
                {self.detail()}
                <div class="pane placeholder">{status::empty("No patent selected", "Its evidence and its forecast appear here.")}</div>
            </div>
        }
        .into_any()
    }

    fn detail(self) -> impl IntoView {
        let Self { app, shortlist, selected, .. } = self;
        let detail = Remote::new(
            move || Some((selected.get()?, app.router.query.read().list.clone())),
            move |(patent, list)| app.source.patent(patent, list),
        );
        let scroller = NodeRef::<html::Div>::new();
        Effect::new(move || _ = detail.get().and(scroller.get()).map(|scroller| scroller.set_scroll_top(0)));
        let alike = Memo::new(move |_| {
            let (page, patent) = (shortlist.get()?, detail.get()?);
            page.rows
                .iter()
                .find(|row| row.patent_id == patent.patent_id)
                .map(|row| row.near_identical.clone())
        });
        let content = status::answer(detail, move |patent| {
            let id = patent.patent_id.clone();
            let href = move || app.router.href(|route| to_sheet(route, id.clone()));
            let sheet =
                view! { <a href=href title="A page to print (p)">{icon(icon::SHEET)}"Evidence sheet"</a> };
            view! {
                {patent::heading(&patent, sheet.into_any())}
                {forecast(&patent, app.router.horizon.get())}
                {patent::abstract_text(&patent)}
                {patent::claims(&patent)}
                {patent::front_page(&patent)}
                {move || alike.get().and_then(patent::near_identical)}
                {decision::history(patent.patent_id.clone())}
            }
            .into_any()
        });
        view! {
            <section class="pane detail" aria-label="Patent">
                <div class="scroll patent" node_ref=scroller>{content}</div>
                {decision_panel(selected)}
            </section>
        }
    }
}

fn to_sheet(route: &mut Route, patent: PatentNumber) {
    route.page = Page::Sheet;
    route.select(Some(patent));
}
