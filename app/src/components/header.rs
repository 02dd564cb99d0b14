//! The bar above every page: where to go, how fresh the data is, and whether decisions are safe.

use citecast_shared::{
    ReviewEvent,
    access::{Role, Session, User},
};
use leptos::prelude::*;

use super::{
    control::{menu, menu_item, name_dialog},
    export,
    icon::{self, icon, icon_button},
    shortcuts::shortcuts,
};
use crate::{
    browser,
    route::Page,
    state::{App, home},
    wording::{self, counted, day},
};

/// Patents are granted weekly, so by this many days at least two issues are missing.
const STALE_DAYS: i64 = 21;

pub fn header() -> impl IntoView {
    let app = App::get();
    let pages: &[_] = match app.source.server() {
        Some(_) => &[
            (Page::Desk, "Review"),
            (Page::Portfolio, "Portfolio"),
            (Page::Map, "Map"),
            (Page::Search, "Search"),
            (Page::Classifiers, "Classifiers"),
            (Page::Lists, "Lists"),
            (Page::Model, "Model"),
            (Page::Data, "Data"),
        ],
        None => &[
            (Page::Desk, "Review"),
            (Page::Portfolio, "Portfolio"),
            (Page::Map, "Map"),
            (Page::Model, "Model"),
        ],
    };
    // A corpus with no forecast is itself a portfolio. Otherwise a server's portfolios are among its lists.
    let one_portfolio = Memo::new(move |_| {
        app.source.offline().is_some()
            || app.with_overview(|overview| overview.model.forecasts()) == Some(false)
    });
    // Coming back to the desk finds it as it was left.
    let desk = Memo::new(move |left: Option<&String>| match app.router.page.get() {
        Ok(Page::Desk) => app.router.href(|_| ()),
        _ => left.cloned().unwrap_or_else(|| home(app.source, Page::Desk).to_string()),
    });
    let link = move |&(page, name): &(Page, &'static str)| {
        let here = move || match app.router.page.get() {
            Ok(Page::Sheet) => page == Page::Desk,
            Ok(Page::Portfolio) if !one_portfolio.get() => page == Page::Lists,
            shown => shown == Ok(page),
        };
        let href = move || if page == Page::Desk { desk.get() } else { home(app.source, page).to_string() };
        let busy = move || {
            (page == Page::Data && app.busy())
                .then(|| view! { <span class="pulse" title="A job is running"></span> })
        };
        view! { <a href=href hidden=move || page == Page::Portfolio && !one_portfolio.get() aria-current=move || here().then_some("page")>{name}{busy}</a> }
    };
    let switch_theme = move || {
        app.dark.update(|dark| *dark = !*dark);
        browser::set_preference("theme", if app.dark.get_untracked() { "dark" } else { "light" });
    };
    let invented = move || {
        let mark = view! { <span class="chip invented"><strong>"Invented data"</strong><span>"None of these patents, owners or results is real"</span></span> };
        app.invented().then_some(mark)
    };
    view! {
        <header class="top">
            <a class="brand" href=home(app.source, Page::Desk).to_string()>{icon(icon::LOGO)}"citecast"</a>
            <nav aria-label="Pages">{pages.iter().map(link).collect_view()}</nav>
            {invented}
            <span class="spacer"></span>
            <div class="provenance">
                <span title="The model behind these scores. It learned from nothing after its date.">{move || app.with_issuer(wording::issuer)}</span>
                {move || freshness(app)}
            </div>
            {saving(app)}
            {move || match app.session.get().as_deref().and_then(Session::user) {
                Some(user) => account(app, user),
                None => reviewer(app).into_any(),
            }}
            {icon_button(icon::MOON, "Switch between light and dark", switch_theme)}
            {shortcuts()}
        </header>
    }
}

fn freshness(app: App) -> Option<AnyView> {
    let until = app.with_overview(|overview| overview.corpus.observed_until)?;
    let stale = (browser::today() - until).num_days() > STALE_DAYS && !app.invented();
    let (text, help) = match app.source.offline() {
        Some(_) => ("Offline copy · data ends", "Later grants and citations are not in this file."),
        None if stale => {
            ("Out of date: data ends", "Later grants and citations are missing. Add them on the Data page.")
        }
        None => ("Data ends", "The last day for which grants and citations are known."),
    };
    Some(view! { <span class="freshness" class:stale-data=stale title=help>{format!("{text} {}", day(until))}</span> }.into_any())
}

fn saving(app: App) -> AnyView {
    let unsaved = move || app.reviews.unsaved.with(Vec::<ReviewEvent>::len) as u32;
    let changes = move || counted(unsaved(), "change");
    if app.source.offline().is_some() {
        let label = move || match unsaved() {
            0 => "Save".into_any(),
            _ => {
                view! { "Save"<span class="chip warn unsaved">{changes()}" not saved out"</span> }.into_any()
            }
        };
        return menu(label.into_any(), export::save_out_items(app));
    }
    let waiting = move || {
        let trouble = app.reviews.trouble.get()?;
        let help = format!("{trouble} They are sent as soon as it takes them. Click to save them as a file.");
        Some(view! {
            <button class="chip warn unsaved" title=help on:click=move |_| export::save_json(app)>
                {icon(icon::WARNING)}{changes}" not sent yet"
            </button>
        })
    };
    view! { <span role="status">{waiting}</span> }.into_any()
}

fn account(app: App, user: &User) -> AnyView {
    let sign_out = move || {
        let Some(server) = app.source.server() else { return };
        app.attempt("Signing out…", async move {
            // What cannot be sent stays in this browser, and is no reason to stay signed in.
            app.reviews.send().await.ok();
            server.sign_out().await?;
            let _ = location().reload();
            Ok("Signed out".into())
        });
    };
    let role = match user.role {
        Role::Viewer => "As a viewer, you can read, search and export",
        Role::Reviewer => "As a reviewer, you can decide, and keep lists and cases",
        Role::Admin => "As an admin, you can also import and run jobs",
    };
    let label = view! { {icon(icon::PERSON)}<span class="clip account">{user.name.clone()}</span> };
    menu(label.into_any(), vec![menu_item("Sign out", role, sign_out)])
}

fn reviewer(app: App) -> impl IntoView {
    let reviews = app.reviews;
    let question = move || {
        let help = "Decisions are recorded under this name. This browser remembers it.";
        let known = reviews.reviewer.get_untracked().unwrap_or_default();
        name_dialog("Who is reviewing?", help, known, move |name| reviews.name(&name.unwrap_or_default()))
    };
    view! {
        <button class="quiet reviewer" title="The name on your decisions" on:click=move |_| reviews.asking_name.set(true)>
            {icon(icon::PERSON)}<span>{move || reviews.reviewer.get().unwrap_or("Your name".into())}</span>
        </button>
        {move || reviews.asking_name.get().then(question)}
    }
}
