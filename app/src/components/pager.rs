//! Moves through a long table a page at a time.

use citecast_shared::ShortlistQuery;
use leptos::prelude::*;

use super::icon::{self, icon};
use crate::{state::App, wording::count};

pub const PAGE: u32 = ShortlistQuery::DEFAULT_LIMIT;

pub fn pager(total: u32) -> AnyView {
    let router = App::get().router;
    let offset = router.query.read().offset;
    let end = total.min(offset.saturating_add(PAGE));
    let step = move |label: &'static str, path, to: Option<u32>| {
        let turn = move |_| router.filter(|query| query.offset = to.unwrap_or_default());
        view! { <button class="quiet square" aria-label=label title=label disabled=to.is_none() on:click=turn>{icon(path)}</button> }
    };
    view! {
        <div class="pager">
            <span>{format!("{}–{} of {}", count(end.min(offset.saturating_add(1))), count(end), count(total))}</span>
            {step("Previous page", icon::LEFT, (offset > 0).then(|| offset.min(total).saturating_sub(PAGE)))}
            {step("Next page", icon::RIGHT, (end < total).then_some(end))}
        </div>
    }
    .into_any()
}
