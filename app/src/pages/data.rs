//! Adding patents, and the jobs that follow. It is also the first page of an empty server.

use std::time::Duration;

use citecast_shared::{Task, access::Role};
use leptos::prelude::*;

use super::column;
use crate::{
    browser,
    components::{
        icon::{self, icon},
        jobs, status,
    },
    source::Server,
    state::{App, Remote, Toast},
    wording::{self, counted},
};

pub(super) fn data(server: &'static Server) -> AnyView {
    let app = App::get();
    app.jobs.refresh();
    let import = move |event| {
        let files = browser::chosen_files(&event);
        if files.is_empty() {
            return;
        }
        app.attempt("Uploading…", async move {
            let upload = browser::random_id();
            for file in &files {
                app.toast.set(Some(Toast::Working(format!("Uploading {}…", file.name()))));
                server.upload(&upload, file).await?;
            }
            server.start(&Task::Import { upload }).await?;
            app.jobs.refresh();
            Ok(format!("Uploaded {}. The import has started.", counted(files.len() as u32, "file")))
        });
    };
    let introduction = move || {
        let held = app.with_overview(|overview| {
            let corpus = &overview.corpus;
            let citations = corpus
                .dated_citations
                .then(|| format!(" and {}", counted(corpus.citations, "dated citation")));
            let (patents, until) = (counted(corpus.patents, "patent"), wording::day(corpus.observed_until));
            format!("{patents}{}, to {until}.", citations.unwrap_or_default())
        });
        let (title, text) = match held {
            Some(held) => ("Data", format!("{held} New files are added to these.")),
            None if app.busy() => ("Your patents are being prepared", "The shortlist opens when they have been scored.".into()),
            None => ("Start with your patents", "citecast reads them, learns from their citations and ranks the newest. The shortlist opens when it is ready.".into()),
        };
        view! { <div><h1>{title}</h1><p class="faint">{text}</p></div> }
    };
    let workers = Remote::new(move || app.may(Role::Admin).then_some(()), |()| server.workers());
    browser::every(Duration::from_secs(5), move || {
        workers.refresh();
        app.jobs.refresh();
    });
    let listed = status::answer(app.jobs, move |all| {
        jobs::jobs(server, &all, workers.get().as_deref().map(Vec::as_slice))
    });
    let workers =
        status::answer(workers, move |all| jobs::workers(&all, &app.jobs.get().unwrap_or_default()));
    column(view! {
        <div class="page-head">{introduction}</div>
        {(!app.may(Role::Admin)).then(|| view! { <p class="faint">"Only an admin can add patents or cancel jobs."</p> })}
        <label class="dropzone needs-admin">
            {icon(icon::UPLOAD)}
            <b>"Drop patent files here, or click to choose them"</b>
            <span class="faint">"PatentsView tables (all of them at once), USPTO weekly grants, or an export from Lens, Google Patents or Espacenet"</span>
            <input id="upload" type="file" multiple on:change=import />
        </label>
        <section class="card needs-admin"><h2>"Workers"</h2>{workers}</section>
        <section class="card"><h2>"Jobs"</h2>{listed}</section>
    })
}
