//! All that is shown of a server that does not know who is there.

use leptos::{ev, prelude::*, task::spawn_local};

use crate::{
    components::icon::{self, icon},
    source::Server,
    state::App,
};

/// The page is loaded again afterwards, so a link to a patent still leads to it.
pub(super) fn sign_in(server: &'static Server) -> AnyView {
    document().set_title("Sign in · citecast");
    let (app, token, problem) = (App::get(), RwSignal::new(String::new()), RwSignal::new(None));
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let token = token.get_untracked();
        spawn_local(async move {
            match server.sign_in(token.trim()).await {
                Ok(()) => _ = location().reload(),
                Err(error) => _ = problem.try_set(Some(error.to_string())),
            }
        });
    };
    let waiting = move || {
        let text = "Your latest decisions are kept in this browser, and are sent once you have signed in.";
        (!app.reviews.unsaved.read().is_empty()).then(|| view! { <p class="faint">{text}</p> })
    };
    view! {
        <header class="top"><span class="brand">{icon(icon::LOGO)}"citecast"</span></header>
        <main>
            <form class="card stack sign-in" on:submit=submit>
                <h1>"Sign in"</h1>
                <p class="faint">"Paste the token that your admin made for you."</p>
                <label class="field">
                    "Token"
                    <input type="password" name="token" required autofocus autocomplete="current-password" bind:value=token />
                </label>
                {move || problem.get().map(|problem| view! { <p class="error" role="alert">{problem}</p> })}
                {waiting}
                <button class="primary">"Sign in"</button>
            </form>
        </main>
    }
    .into_any()
}
