//! The browser's services, in Rust's terms: clock, storage, downloads and keys.

use std::time::Duration;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use citecast_shared::Id;
use leptos::{ev, prelude::*};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, HtmlAnchorElement, HtmlElement, Storage, Url};

pub fn now() -> DateTime<Utc> {
    DateTime::from_timestamp_millis(js_sys::Date::now() as i64).unwrap_or_default()
}

pub fn local(moment: DateTime<Utc>) -> chrono::NaiveDateTime {
    let behind = js_sys::Date::new(&(moment.timestamp_millis() as f64).into()).get_timezone_offset();
    moment.naive_utc() - TimeDelta::minutes(behind as i64)
}

pub fn today() -> NaiveDate {
    local(now()).date()
}

/// A moment on the user's own clock.
pub fn moment(moment: DateTime<Utc>) -> String {
    local(moment).format("%-d %b %Y, %H:%M").to_string()
}

pub async fn sleep(duration: Duration) {
    let timer =
        js_sys::Promise::new(&mut |wake, _| set_timeout(move || drop(wake.call0(&JsValue::NULL)), duration));
    JsFuture::from(timer).await.unwrap_throw();
}

/// Runs `task` at each interval while the page is visible and the calling component lives.
pub fn every(interval: Duration, task: impl Fn() + 'static) {
    let when_visible = move || {
        if !document().hidden() {
            task();
        }
    };
    let timer = set_interval_with_handle(when_visible, interval).unwrap_throw();
    on_cleanup(move || timer.clear());
}

pub fn random_id() -> Id {
    let mut bytes = [0; 16];
    window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes)).unwrap_throw();
    Id::from_random(u128::from_le_bytes(bytes))
}

/// Absent where the user or a policy has turned storage off.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

pub fn preference(name: &str) -> Option<String> {
    storage()?.get_item(&format!("citecast/{name}")).ok()?
}

/// A preference that cannot be stored lasts until the page closes.
pub fn set_preference(name: &str, value: &str) {
    let _ = storage().map(|storage| storage.set_item(&format!("citecast/{name}"), value));
}

pub fn download(name: &str, bytes: &[u8]) {
    let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(bytes));
    let kind = web_sys::BlobPropertyBag::new();
    kind.set_type("application/octet-stream");
    let blob = Blob::new_with_u8_array_sequence_and_options(&parts, &kind).unwrap_throw();
    let url = Url::create_object_url_with_blob(&blob).unwrap_throw();
    download_url(name, &url);
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
}

pub fn download_url(name: &str, url: &str) {
    let link: HtmlAnchorElement = document().create_element("a").unwrap_throw().unchecked_into();
    link.set_href(url);
    link.set_download(name);
    link.click();
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

/// The files of an `<input>`, which is emptied so that the same file can be chosen again.
pub fn chosen_files(event: &web_sys::Event) -> Vec<File> {
    let input: web_sys::HtmlInputElement = event_target(event);
    let chosen = files(input.files());
    input.set_value("");
    chosen
}

/// `FileReader`, unlike `File::text`, follows a byte-order mark, so UTF-16 from Excel or Notepad reads too.
pub async fn text(file: &File) -> Option<String> {
    let reader = web_sys::FileReader::new().ok()?;
    let ended = js_sys::Promise::new(&mut |end, _| reader.set_onloadend(Some(&end)));
    reader.read_as_text(file).ok()?;
    JsFuture::from(ended).await.ok()?;
    reader.result().ok()?.as_string()
}

pub fn element(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

pub fn focus(selector: &str) {
    let _ = element(selector).map(|element| element.focus());
}

/// Leaves the field being typed in, which commits its text.
pub fn blur() {
    let _ = document().active_element().map(|element| element.unchecked_into::<HtmlElement>().blur());
}

/// Offers `handle` each plain key pressed outside fields and dialogs. It returns whether it used the key.
pub fn on_key(handle: impl Fn(&str) -> bool + 'static) {
    let listener = window_event_listener(ev::keydown, move |event| {
        let key = event.key();
        let within = |selector| {
            event_target::<web_sys::Element>(&event).closest(selector).is_ok_and(|found| found.is_some())
        };
        // AltGr, which some layouts need for brackets, is reported as Ctrl with Alt.
        let modified = event.meta_key() || event.ctrl_key() != event.alt_key();
        let typing = within("textarea, input:not([type=range], [type=checkbox], [type=file])");
        let steering = key.starts_with("Arrow") && within("select, input, .scroll[tabindex]");
        // Holding a digit down must not decide a whole list.
        let held_digit = event.repeat() && key.parse::<u8>().is_ok();
        if !(modified || typing || steering || held_digit)
            && element("dialog[open]").is_none()
            && handle(&key)
        {
            event.prevent_default();
        }
    });
    on_cleanup(move || listener.remove());
}
