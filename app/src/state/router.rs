//! Keeps the address bar and the current [`Route`] in step.

use citecast_shared::{Horizon, ShortlistQuery};
use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;

use crate::{
    browser,
    route::{InvalidRoute, Page, Route, View},
};

#[derive(Clone, Copy)]
pub struct Router {
    address: RwSignal<Result<Route, InvalidRoute>>,
    pub page: Memo<Result<Page, InvalidRoute>>,
    pub query: Memo<ShortlistQuery>,
    pub horizon: Memo<Horizon>,
    pub view: Memo<View>,
}

impl Router {
    /// An address with no route means `home`.
    pub(super) fn new(home: Route) -> Self {
        let read = move || match location().hash().unwrap_or_default().as_str() {
            "" => Ok(home.clone()),
            fragment => fragment.parse::<Route>(),
        };
        let address = RwSignal::new(read());
        window_event_listener(ev::hashchange, move |_| {
            browser::blur();
            address.set(read());
        });
        let route = move || address.get().unwrap_or(Route::to(Page::Desk));
        Self {
            address,
            page: Memo::new(move |_| address.get().map(|route| route.page)),
            query: Memo::new(move |_| route().query),
            horizon: Memo::new(move |_| route().query.horizon),
            view: Memo::new(move |_| route().view),
        }
    }

    pub fn route(self) -> Route {
        self.address.get().unwrap_or(Route::to(Page::Desk))
    }

    /// The address of the current route after `change`.
    pub fn href(self, change: impl FnOnce(&mut Route)) -> String {
        let mut route = self.route();
        change(&mut route);
        route.to_string()
    }

    /// A step that the browser's Back button undoes.
    pub fn go(self, change: impl FnOnce(&mut Route)) {
        let href = self.set(change);
        let _ = window().history().and_then(|past| past.push_state_with_url(&JsValue::NULL, "", Some(&href)));
    }

    /// A step too small for the history. Browsers may refuse a flood of them; the page moves on regardless.
    pub fn amend(self, change: impl FnOnce(&mut Route)) {
        let href = self.set(change);
        let _ =
            window().history().and_then(|past| past.replace_state_with_url(&JsValue::NULL, "", Some(&href)));
    }

    pub fn filter(self, change: impl FnOnce(&mut ShortlistQuery)) {
        self.go(|route| route.filter(change));
    }

    fn set(self, change: impl FnOnce(&mut Route)) -> String {
        let href = untrack(|| self.href(change));
        self.address.set(href.parse());
        href
    }
}
