//! Jobs with their progress and errors, and the workers that do them.

use citecast_shared::{Job, JobState, Stage, Task, Worker, api};
use leptos::prelude::*;

use super::status::{self, caution};
use crate::{browser, source::Server, state::App, wording};

/// `workers` is absent until they are known.
pub fn jobs(server: &'static Server, jobs: &[Job], workers: Option<&[Worker]>) -> AnyView {
    if jobs.is_empty() {
        return status::empty("No jobs yet", "Imports, back-tests and their progress appear here.");
    }
    let items = jobs.iter().enumerate().map(|(place, one)| {
        let is_stranded = one.state == JobState::Queued
            && workers.is_some_and(|all| !all.iter().any(|worker| worker.alive && (worker.gpu || !one.gpu)));
        job(server, one, place == 0, is_stranded)
    });
    view! { <ul class="jobs">{items.collect_view()}</ul> }.into_any()
}

fn name(task: &Task) -> String {
    match task {
        Task::Import { .. } => "Import, train and score".into(),
        Task::Forecast => "Train and score".into(),
        Task::Explain => "Find the evidence for the top of the shortlist".into(),
        Task::Backtest { horizon } => format!("Back-test the {horizon}-year forecast"),
        Task::Bundle { .. } => "Write an offline copy with all its evidence".into(),
    }
}

fn job(server: &'static Server, job: &Job, is_newest: bool, is_stranded: bool) -> AnyView {
    let (app, id, is_active) = (App::get(), job.id, !job.state.is_finished());
    let (class, state) = match job.state {
        JobState::Queued => ("chip", "Waiting"),
        JobState::Running => ("chip active", "Running"),
        JobState::Cancelled => ("chip", "Cancelled"),
        JobState::Failed => ("chip bad", "Failed"),
        JobState::Done => ("chip good", "Done"),
    };
    let cancel = move |_| {
        app.attempt("Cancelling…", async move {
            server.cancel(id).await?;
            app.jobs.refresh();
            Ok("Cancelled. What it had finished is kept.".into())
        });
    };
    let facts = [
        Some(browser::moment(job.created)),
        (!job.workers.is_empty()).then(|| format!("on {}", job.workers.join(", "))),
        (job.attempts > 1).then(|| format!("attempt {} of {}", job.attempts, Job::MOST_ATTEMPTS)),
    ];
    let file = (matches!(job.task, Task::Bundle { .. }) && job.state == JobState::Done).then(|| {
        view! { <a class="button" href=format!(".{}/jobs/{id}/bundle.html", api::ROOT) download>"Download"</a> }
    });
    let rejected = (job.rejected > 0).then(|| {
        let (href, rows) = (
            format!(".{}/jobs/{id}/rejected.csv", api::ROOT),
            wording::counted(job.rejected, "rejected row"),
        );
        view! { <a class="button needs-admin" href=href download>{format!("Download {rows}")}</a> }
    });
    let stranded = is_stranded.then(|| match job.gpu {
        true => caution("It needs a worker with a GPU, and none is running."),
        false => caution("No worker is running. It starts as soon as one is."),
    });
    let error = job.error.clone().map(|error| match is_active {
        true => caution(format!("It is being tried again after this error: {error}")),
        false => view! { <p class="error">{error}</p> }.into_any(),
    });
    let log = (!job.log.is_empty()).then(|| {
        view! { <details open=is_newest || is_active><summary>"Report"</summary><p class="faint log">{job.log.join("\n")}</p></details> }
    });
    view! {
        <li>
            <div class="job">
                <span class=class>{state}</span><b>{name(&job.task)}</b>
                <span class="faint clip">{facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</span>
                <span class="spacer"></span>
                {file}{rejected}
                {is_active.then(|| view! { <button class="needs-admin" on:click=cancel>"Cancel"</button> })}
            </div>
            {job.stage.as_ref().map(stage)}
            {stranded}{error}{log}
        </li>
    }
    .into_any()
}

fn stage(stage: &Stage) -> AnyView {
    let share = stage.done as f32 / stage.total.max(1) as f32;
    let done = (stage.total > 0).then(|| wording::percent(share));
    let left = stage.seconds_left.map(|seconds| format!("about {} left", wording::duration(seconds)));
    let text: Vec<String> = [Some(stage.name.clone()), done, left].into_iter().flatten().collect();
    view! { <p>{text.join(" · ")}</p>{status::meter(share)} }.into_any()
}

pub fn workers(workers: &[Worker], jobs: &[Job]) -> AnyView {
    if workers.is_empty() {
        return status::empty("No workers", "Jobs wait until someone starts “citecast worker”.");
    }
    let row = |worker: &Worker| {
        let doing = jobs.iter().find(|job| job.workers.contains(&worker.name)).filter(|_| worker.alive);
        let (class, state, detail) = match doing {
            Some(job) => ("chip active", "Working", name(&job.task)),
            None if worker.alive => ("chip good", "Ready", String::new()),
            None => ("chip bad", "Lost", String::new()),
        };
        view! {
            <tr>
                <th scope="row">{worker.name.clone()}</th>
                <td>{worker.host.clone()}</td>
                <td>{worker.device.clone()}</td>
                <td>{worker.version.clone()}</td>
                <td class="wide"><span class=class>{state}</span>" "<span class="faint">{detail}</span></td>
                <td>{browser::moment(worker.heartbeat)}</td>
            </tr>
        }
    };
    view! {
        <table class="plain workers">
            <thead><tr><th>"Name"</th><th>"Host"</th><th>"Device"</th><th>"Version"</th><th>"State"</th><th>"Last heard"</th></tr></thead>
            <tbody>{workers.iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
