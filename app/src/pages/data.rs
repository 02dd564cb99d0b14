//! Adding patents, and the jobs that follow. It is also the first page of an empty server.

use citecast_shared::{Job, JobState, Stage, Task};
use leptos::prelude::*;

use super::column;
use crate::{
    browser,
    components::{
        icon::{self, icon},
        status,
    },
    source::Server,
    state::{App, Toast, is_active},
    wording::{self, count, counted},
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
            format!(
                "{} and {}, to {}.",
                counted(corpus.patents, "patent"),
                counted(corpus.citations, "citation"),
                wording::day(corpus.observed_until)
            )
        });
        let (title, text) = match held {
            Some(held) => ("Data", format!("{held} New files are added to these.")),
            None => ("Start with your patents", "citecast reads them, learns from their citations and ranks the newest. The shortlist opens when it is ready.".into()),
        };
        view! { <div><h1>{title}</h1><p class="faint">{text}</p></div> }
    };
    let jobs = status::answer(app.jobs, move |jobs| match jobs.as_slice() {
        [] => status::empty("No jobs yet", "Imports, back-tests and their progress appear here."),
        jobs => view! { <ul class="jobs">{jobs.iter().map(|one| job(app, server, one)).collect_view()}</ul> }
            .into_any(),
    });
    column(view! {
        <div class="page-head">{introduction}</div>
        <label class="dropzone needs-admin">
            {icon(icon::UPLOAD)}
            <b>"Drop patent files here, or click to choose them"</b>
            <span class="faint">"PatentsView tables (all of them at once), USPTO weekly grants, or an export from Lens, Google Patents or Espacenet"</span>
            <input id="upload" type="file" multiple on:change=import />
        </label>
        <section class="card"><h2>"Jobs"</h2>{jobs}</section>
    })
}

fn job(app: App, server: &'static Server, job: &Job) -> AnyView {
    let name = match job.task {
        Task::Import { .. } => "Import, train and score".to_owned(),
        Task::Forecast => "Train and score".to_owned(),
        Task::Bundle { .. } => "Write an offline bundle".to_owned(),
        Task::Explain => "Find the evidence for the top of the shortlist".to_owned(),
        Task::Backtest { horizon } => format!("Back-test the {horizon}-year forecast"),
    };
    let (class, state) = match job.state {
        JobState::Queued => ("chip", "Waiting"),
        JobState::Running => ("chip active", "Running"),
        JobState::Cancelled => ("chip", "Cancelled"),
        JobState::Failed => ("chip bad", "Failed"),
        JobState::Done => ("chip good", "Done"),
    };
    let id = job.id;
    let cancel = move |_| {
        app.attempt("Cancelling…", async move {
            server.cancel(id).await?;
            app.jobs.refresh();
            Ok("The job stops after its current piece of work.".into())
        });
    };
    view! {
        <li>
            <div class="job">
                <span class=class>{state}</span><b>{name}</b><span class="faint">{browser::moment(job.created)}</span>
                <span class="spacer"></span>
                {is_active(job).then(|| view! { <button on:click=cancel>"Cancel"</button> })}
            </div>
            {job.stage.as_ref().map(stage)}
            {job.error.clone().map(|error| view! { <p class="error" role="alert">{error}</p> })}
            {(!job.log.is_empty()).then(|| view! { <p class="faint log">{job.log.join("\n")}</p> })}
        </li>
    }
    .into_any()
}

fn stage(stage: &Stage) -> AnyView {
    let done = (stage.total > 0).then(|| format!("{} of {}", count(stage.done), count(stage.total)));
    let left = stage.seconds_left.map(|seconds| format!("about {} left", wording::duration(seconds)));
    let text: Vec<String> = [Some(stage.name.clone()), done, left].into_iter().flatten().collect();
    view! { <p>{text.join(" · ")}</p>{status::meter(stage.done as f32 / stage.total.max(1) as f32)} }
        .into_any()
}
