//! Dialogs, menus and drop-down lists, on the browser's own elements.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;

use super::icon::{self, icon_button};

/// Opens as soon as it is shown. Escape and its close button call `on_close`.
pub fn dialog(title: &'static str, on_close: impl Fn() + 'static, content: AnyView) -> AnyView {
    let element = NodeRef::<html::Dialog>::new();
    element.on_load(|element| _ = element.show_modal());
    let close = move || _ = element.get_untracked().map(|element| element.close());
    view! {
        <dialog node_ref=element aria-label=title on:close=move |_: ev::Event| on_close()>
            <h2>{title}</h2>
            {content}
            <span class="close">{icon_button(icon::CROSS, "Close", close)}</span>
        </dialog>
    }
    .into_any()
}

/// A dialog that asks for one name.
pub fn name_dialog(
    title: &'static str,
    help: &'static str,
    suggestion: String,
    on_answer: impl Fn(Option<String>) + Copy + 'static,
) -> AnyView {
    let name = RwSignal::new(suggestion);
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        on_answer(Some(name.get_untracked()));
    };
    let form = view! {
        <form class="stack" on:submit=submit>
            <p class="faint">{help}</p>
            <label class="field">"Name"<input name="name" required maxlength="100" autofocus bind:value=name /></label>
            <button class="primary">"Save"</button>
        </form>
    };
    dialog(title, move || on_answer(None), form.into_any())
}

pub fn menu(label: AnyView, items: Vec<AnyView>) -> AnyView {
    let element = NodeRef::<html::Details>::new();
    let close = move || _ = element.get_untracked().map(|element| element.set_open(false));
    let outside = window_event_listener(ev::pointerdown, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if element.get_untracked().is_some_and(|menu| !menu.contains(target.as_ref())) {
            close();
        }
    });
    on_cleanup(move || outside.remove());
    view! {
        <details class="menu" node_ref=element on:keydown=move |event| if event.key() == "Escape" { close() }>
            <summary class="button">{label}</summary>
            <div on:click=move |_| close()>{items}</div>
        </details>
    }
    .into_any()
}

pub fn menu_item(name: &'static str, help: &'static str, on_click: impl Fn() + 'static) -> AnyView {
    view! { <button on:click=move |_| on_click()>{name}<small>{help}</small></button> }.into_any()
}

/// Buttons side by side, of which one is pressed.
pub fn segments<T: Copy + PartialEq + Send + 'static>(
    label: &'static str,
    choices: &'static [(T, &'static str)],
    chosen: impl Fn() -> T + Copy + Send + 'static,
    choose: impl Fn(T) + Copy + 'static,
) -> AnyView {
    let button = |&(choice, name): &(T, &'static str)| {
        view! { <button type="button" aria-pressed=move || (chosen() == choice).to_string() on:click=move |_| choose(choice)>{name}</button> }
    };
    view! { <div class="segments" role="group" aria-label=label>{choices.iter().map(button).collect_view()}</div> }.into_any()
}

/// A column's name, as the button that sorts by it.
pub fn sorter(
    name: &'static str,
    ascending: impl Fn() -> Option<bool> + Copy + Send + 'static,
    sort: impl Fn() + 'static,
) -> AnyView {
    view! {
        <button class="sorter" title=format!("Sort by {}", name.to_lowercase()) aria-pressed=move || ascending().is_some().to_string() on:click=move |_| sort()>
            {name}{move || ascending().map(|ascending| if ascending { " ↑" } else { " ↓" })}
        </button>
    }
    .into_any()
}

/// A drop-down list of `choices`, each with its wording.
pub fn select<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    choices: impl Fn() -> Vec<(T, String)> + Send + Sync + 'static,
    chosen: impl Fn() -> T + Send + Sync + 'static,
    choose: impl Fn(T) + 'static,
) -> AnyView {
    let choices = Memo::new(move |_| choices());
    let chosen = Memo::new(move |_| chosen());
    let option = move |(index, (value, wording)): (usize, (T, String))| {
        view! { <option value=index prop:selected=move || chosen.read() == value>{wording}</option> }
    };
    let change = move |event| {
        let index: Option<usize> = event_target_value(&event).parse().ok();
        if let Some((value, _)) = index.and_then(|index| choices.read_untracked().get(index).cloned()) {
            choose(value);
        }
    };
    view! {
        <select aria-label=label title=label on:change=change>
            {move || choices.get().into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}
