//! The user's own categories: label a few patents, see what the classifier is unsure of, and apply it.

use std::collections::BTreeSet;

use citecast_shared::{
    Id, PatentNumber,
    classifier::{Classified, Classifier, ClassifierSummary, Label, LabelFile, Method, NewClassifier},
    search::{Document, SearchQuery},
};
use leptos::{ev, prelude::*};

use super::{column, lists::text_of};
use crate::{
    browser,
    components::{
        control::segments,
        icon::{self, icon},
        search::{delete_button, facts, quietly},
        status,
    },
    route::{Page, Route},
    source::Server,
    state::{App, Remote},
    wording::{count, counted, percent},
};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Find,
    Next,
    Best,
    Labelled,
}

const TABS: [(Tab, &str); 4] = [
    (Tab::Find, "Find examples"),
    (Tab::Next, "Label next"),
    (Tab::Best, "Best matches"),
    (Tab::Labelled, "Labelled"),
];

#[derive(Clone, Copy)]
struct Labelling {
    app: App,
    server: &'static Server,
    id: StoredValue<Id>,
    classifier: Remote<Classifier>,
    categories: Memo<Vec<String>>,
}

pub(super) fn classifiers(server: &'static Server) -> AnyView {
    let app = App::get();
    let open = Memo::new(move |_| app.router.view.read().open.clone());
    (move || open.get().map_or_else(|| untrack(|| all(app, server)), |id| untrack(|| one(app, server, id))))
        .into_any()
}

fn all(app: App, server: &'static Server) -> AnyView {
    let row = move |one: &ClassifierSummary| {
        let href = app.router.href(|route| route.view.open = Some(one.id.clone()));
        view! {
            <tr>
                <th scope="row"><a href=href>{one.name.clone()}</a></th>
                <td class="wide faint">{one.categories.join(", ")}</td>
                <td>{counted(one.positives + one.negatives, "label")}</td>
                <td>{one.applied.then(|| view! { <span class="chip good">"Applied"</span> })}</td>
            </tr>
        }
    };
    let saved = status::answer(Remote::once(move || server.classifiers()), move |all| match all.is_empty() {
        true => status::empty(
            "No classifiers yet",
            "Name a category below. A handful of examples is enough to start.",
        ),
        false => view! { <table class="plain"><tbody>{all.iter().map(row).collect_view()}</tbody></table> }
            .into_any(),
    });
    let [name, categories] = [(); 2].map(|()| RwSignal::new(String::new()));
    let method = RwSignal::new(Method::default());
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let categories = categories.get_untracked();
        let categories = categories
            .split([',', ';'])
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(Into::into)
            .collect();
        let new = NewClassifier {
            id: browser::random_id(),
            name: name.get_untracked(),
            categories,
            method: method.get_untracked(),
        };
        quietly(app, async move {
            let id = server.open_classifier(&new).await?.id;
            app.router.go(|route| route.view.open = Some(id));
            Ok(())
        });
    };
    column(view! {
        <div class="page-head"><div><h1>"Classifiers"</h1><p class="faint">"Sort the patents into categories of your own, which CPC does not give."</p></div></div>
        <section class="card">{saved}</section>
        <form class="card stack needs-reviewer" on:submit=submit>
            <h2>"New classifier"</h2>
            <label class="field">"Name"<input name="name" required maxlength="100" autocomplete="off" placeholder="Remote monitoring" bind:value=name /></label>
            <label class="field">"Categories, with commas, if it has more than one"<input name="categories" autocomplete="off" bind:value=categories /></label>
            {segments("Method", &[(Method::Logistic, "Logistic regression"), (Method::Knn, "Nearest neighbours")], move || method.get(), move |choice| method.set(choice))}
            <button class="primary">"Make the classifier"</button>
        </form>
    })
}

fn one(app: App, server: &'static Server, id: Id) -> AnyView {
    let id = StoredValue::new(id);
    let classifier = Remote::once(move || server.classifier(id.get_value()));
    let categories =
        Memo::new(move |_| classifier.get().map(|one| one.summary.categories.clone()).unwrap_or_default());
    let page = Labelling { app, server, id, classifier, categories };
    let is_loaded = Memo::new(move |_| classifier.get().is_some());
    let content = move || match is_loaded.get() {
        true => untrack(|| {
            view! { {page.head()}{move || classifier.get().map(|one| tiles(&one))}{page.desk()} }.into_any()
        }),
        false => status::answer(classifier, |_| ().into_any()),
    };
    column(content)
}

fn tiles(Classifier { summary, fit, unknown, .. }: &Classifier) -> AnyView {
    let quality = fit.as_ref().and_then(|fit| fit.quality);
    let tile = |name: &'static str, figure: Option<String>, meaning: String| {
        view! { <div><dt>{name}</dt><dd>{figure.unwrap_or("–".into())}</dd><dd class="meaning">{meaning}</dd></div> }
    };
    let estimate =
        |meaning: &str| if quality.is_some() { meaning } else { "Needs five labels of each kind" }.to_owned();
    let presumed = fit.as_ref().map(|fit| fit.presumed_negatives).filter(|&presumed| presumed > 0);
    let presumed =
        presumed.map(|presumed| format!(", with {presumed} at random taken as out")).unwrap_or_default();
    let labels = format!("{} in, {} out{presumed}", count(summary.positives), count(summary.negatives));
    let unknown = unknown.first().map(|first| {
        status::caution(format!(
            "{}, such as {first}, cannot be used until the patents are imported.",
            counted(unknown.len() as u32, "label")
        ))
    });
    view! {
        <dl class="card tiles" aria-live="polite">
            {tile("Labels", Some(count(summary.positives + summary.negatives)), labels)}
            {tile("Matches", fit.as_ref().map(|fit| count(fit.matches)), "In the whole corpus".into())}
            {tile("Estimated precision", quality.map(|q| percent(q.precision)), estimate("Of the labelled patents it would let in, those that belong"))}
            {tile("Estimated recall", quality.map(|q| percent(q.recall)), estimate("Of the labelled patents that belong, those it would let in"))}
        </dl>
        {unknown}
    }
    .into_any()
}

impl Labelling {
    fn head(self) -> AnyView {
        let Self { app, server, id, classifier, .. } = self;
        let read_labels = move |event| {
            let (Some(file), id) = (browser::chosen_files(&event).pop(), id.get_value()) else { return };
            app.attempt("Reading the labels…", async move {
                let labels = LabelFile { content: text_of(&file).await?, label_column: None };
                let summary = server.label_from_file(&id, &labels).await?;
                classifier.refresh();
                Ok(format!("It now has {}", counted(summary.positives + summary.negatives, "label")))
            });
        };
        let apply = move |_| {
            let id = id.get_value();
            app.attempt("Applying…", async move {
                server.apply_classifier(&id).await?;
                app.categories.refresh();
                classifier.refresh();
                Ok("Its categories now filter and mark the shortlists, and colour the map".to_owned())
            });
        };
        let review = move || {
            let link = |name: String| {
                let mut route = Route::to(Page::Desk);
                (route.query.category, route.query.all_years) = (Some(name.clone()), true);
                view! { <a class="chip" href=route.to_string()>"Review "{name}</a> }
            };
            classifier
                .get()?
                .summary
                .applied
                .then(|| self.categories.get().into_iter().map(link).collect_view())
        };
        let lost = "Its labels will be gone, and its categories will leave the shortlists and the map.";
        view! {
            <div class="page-head">
                <div><h1>{classifier.get().map(|one| one.summary.name.clone())}</h1><div class="chips">{review}</div></div>
                <span class="spacer"></span>
                {delete_button(server, "classifiers", lost, move || app.categories.refresh())}
                <label class="button file needs-reviewer" title="CSV or TSV with a label column, and patent numbers or text">
                    {icon(icon::UPLOAD)}"Add labels from a file"<input type="file" accept=".csv,.tsv,.txt" on:change=read_labels />
                </label>
                <button class="primary needs-reviewer" disabled=move || classifier.get().is_none_or(|one| one.fit.is_none()) on:click=apply>"Apply to the corpus"</button>
            </div>
        }
        .into_any()
    }

    fn desk(self) -> AnyView {
        let has_fit = self.classifier.get().is_some_and(|one| one.fit.is_some());
        let tab = RwSignal::new(if has_fit { Tab::Next } else { Tab::Find });
        let (words, asked) = (RwSignal::new(String::new()), RwSignal::new(None));
        let search = move |text| self.server.search(None, SearchQuery { text, ..SearchQuery::default() });
        let found = Remote::new(move || asked.get(), search);
        let submit = move |event: ev::SubmitEvent| {
            event.prevent_default();
            asked.set(Some(words.get_untracked()));
        };
        let listed = Memo::new(move |_| {
            let classifier = self.classifier.get()?;
            Some(match tab.get() {
                Tab::Find => return None,
                Tab::Next => classifier.fit.as_ref()?.next.clone(),
                Tab::Best => classifier.fit.as_ref()?.best.clone(),
                Tab::Labelled => classifier.recent.clone(),
            })
        });
        browser::on_key(move |key| {
            let first =
                listed.get_untracked().and_then(|rows| rows.into_iter().next()).filter(|row| !row.labelled);
            let categories = self.categories.get_untracked();
            let label = match key {
                "y" if categories.len() == 1 => categories.into_iter().collect(),
                "n" => BTreeSet::new(),
                _ => return false,
            };
            // While it retrains, the first row is still the one that has just been labelled.
            first
                .filter(|_| !untrack(|| self.classifier.pending()))
                .map(|row| self.label(row.document.patent_id, Some(label)))
                .is_some()
        });
        let rows = move || match (tab.get(), listed.get()) {
            (Tab::Find, _) if asked.read().is_some() => status::answer(found, move |results| {
                let hits: Vec<_> =
                    results.hits.iter().map(|hit| self.row(hit.document.clone(), None)).collect();
                view! { <ul class="examples">{hits}</ul> }.into_any()
            }),
            (Tab::Find, _) => status::empty(
                "Start with a few that belong",
                "Search for the subject, and mark three to five good examples.",
            ),
            (_, Some(rows)) if !rows.is_empty() => {
                let row = |Classified { document, score, .. }| self.row(document, Some(score));
                view! { <ul class="examples">{rows.into_iter().map(row).collect_view()}</ul> }.into_any()
            }
            _ => status::empty("Nothing here yet", "Find a few examples first."),
        };
        view! {
            <section class="card flush">
                <div class="bar">
                    {segments("Show", &TABS, move || tab.get(), move |choice| tab.set(choice))}
                    <form class="seek" hidden=move || tab.get() != Tab::Find on:submit=submit>
                        <input name="words" required aria-label="Words" placeholder="Describe the subject, or give a patent’s number" bind:value=words />
                        <button>{icon(icon::SEARCH)}"Search"</button>
                    </form>
                    <span class="faint" hidden=move || !matches!(tab.get(), Tab::Next | Tab::Best) || self.categories.read().len() != 1>
                        <kbd>"y"</kbd>" and "<kbd>"n"</kbd>" label the first"
                    </span>
                    <span class="spinner loading" title="Retraining" hidden=move || !self.classifier.pending()></span>
                </div>
                {rows}
            </section>
        }
        .into_any()
    }

    fn row(self, document: Document, score: Option<f32>) -> AnyView {
        let patent = StoredValue::new(document.patent_id.clone());
        let label = Memo::new(move |_| {
            let classifier = self.classifier.get()?;
            classifier
                .recent
                .iter()
                .find(|row| row.document.patent_id == *patent.read_value())
                .map(|row| row.categories.clone())
        });
        // With several categories, a click only ticks one, and the label is saved when it is whole.
        let ticked = RwSignal::new(label.get_untracked().unwrap_or_default());
        let (categories, is_out) =
            (self.categories.get_untracked(), move || label.get().is_some_and(|own| own.is_empty()));
        let is_single = categories.len() == 1;
        let category = move |name: String| {
            let text = if is_single { "Belongs".to_owned() } else { name.clone() };
            let name = StoredValue::new(name);
            let is_in = move || {
                if is_single { label.get().unwrap_or_default() } else { ticked.get() }
                    .contains(&*name.read_value())
            };
            let toggle = move |_| match (is_single, untrack(is_in)) {
                (true, was_in) => {
                    self.label(patent.get_value(), (!was_in).then(|| [name.get_value()].into()))
                }
                (false, true) => ticked.update(|ticked| _ = ticked.remove(&name.get_value())),
                (false, false) => ticked.update(|ticked| _ = ticked.insert(name.get_value())),
            };
            view! { <button class="good" aria-pressed=move || is_in().to_string() on:click=toggle>{text}</button> }
        };
        let is_unsaved = move || !is_single && ticked.get() != label.get().unwrap_or_default();
        view! {
            <li data-patent=document.patent_id.to_string()>
                <div>
                    <b>{document.title.clone()}</b>
                    <div class="facts">{score.map(|score| view! { <span class="chip">"Score "{format!("{score:.2}")}</span> })}<span class="clip">{facts(&document)}</span></div>
                    <p class="faint">{document.abstract_text.clone()}</p>
                </div>
                <div class="verdicts needs-reviewer">
                    {categories.into_iter().map(category).collect_view()}
                    <button class="bad" aria-pressed=move || is_out().to_string()
                        on:click=move |_| { ticked.set(BTreeSet::new()); self.label(patent.get_value(), (!untrack(is_out)).then(BTreeSet::new)) }>
                        {if is_single { "Does not" } else { "None" }}
                    </button>
                    <button class="primary" hidden=move || !is_unsaved() on:click=move |_| self.label(patent.get_value(), Some(ticked.get_untracked()))>"Save"</button>
                </div>
            </li>
        }
        .into_any()
    }

    fn label(self, patent: PatentNumber, categories: Option<BTreeSet<String>>) {
        let (id, label) =
            (self.id.get_value(), Label { patent_id: Some(patent), categories, ..Label::default() });
        quietly(self.app, async move {
            self.server.label(&id, &[label]).await?;
            self.classifier.refresh();
            Ok(())
        });
    }
}
