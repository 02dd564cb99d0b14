//! The HTTP API. Every request that the app makes is in this module.

mod request;
mod search;

use std::time::Duration;

use citecast_shared::{
    Contrast, ContrastQuery, Decisions, Explanation, Horizon, Id, Job, Later, Map, MergeReport,
    Neighbourhood, NewList, Overview, PatentDetail, PatentNumber, Percentiles, Portfolio, ReviewEvent,
    SavedList, Shortlist, ShortlistQuery, Task, Worker,
    access::Session,
    api::{HorizonQuery, ListQuery, PatentsQuery},
};
use serde::de::DeserializeOwned;

use self::request::Request;
use super::{Error, Result};

pub struct Server;

impl Server {
    pub async fn session(&self) -> Result<Session> {
        json(self.get(&["session"])).await
    }

    /// The answer sets a cookie that no script can read, and the token is not kept.
    pub async fn sign_in(&self, token: &str) -> Result<()> {
        bytes(self.post(&["session"]).header("Authorization", &format!("Bearer {token}"))).await.map(drop)
    }

    pub async fn sign_out(&self) -> Result<()> {
        bytes(Request::new("DELETE", &["session"])).await.map(drop)
    }

    pub(super) async fn overview(&self) -> Result<Option<Overview>> {
        match json(self.get(&["overview"])).await {
            Err(Error::Missing(_)) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(super) async fn shortlist(&self, query: &ShortlistQuery) -> Result<Shortlist> {
        json(self.get(&["shortlist"]).query(query)).await
    }

    pub(super) async fn patent(&self, patent: &PatentNumber, list: Option<Id>) -> Result<PatentDetail> {
        json(self.get(&["patents", patent.as_str()]).query(&ListQuery { list })).await
    }

    pub(super) async fn neighbourhood(&self, patent: &PatentNumber) -> Result<Neighbourhood> {
        json(self.get(&["patents", patent.as_str(), "neighbourhood"])).await
    }

    pub(super) async fn explanation(&self, patent: &PatentNumber, horizon: Horizon) -> Result<Explanation> {
        json(self.get(&["patents", patent.as_str(), "explanation"]).query(&HorizonQuery { horizon })).await
    }

    pub(super) async fn later(&self, patent: &PatentNumber) -> Result<Later> {
        json(self.get(&["patents", patent.as_str(), "later"])).await
    }

    pub(super) async fn percentiles(&self, patents: Vec<PatentNumber>) -> Result<Percentiles> {
        json(self.get(&["percentiles"]).query(&PatentsQuery { patents })).await
    }

    pub(super) async fn contrast(&self, query: &ContrastQuery) -> Result<Option<Contrast>> {
        json(self.get(&["contrast"]).query(query)).await
    }

    pub(super) async fn map(&self, query: &ShortlistQuery) -> Result<Map> {
        json(self.get(&["map"]).query(query)).await
    }

    pub(super) async fn lists(&self) -> Result<Vec<SavedList>> {
        json(self.get(&["lists"])).await
    }

    pub(super) async fn portfolio(&self, list: &Id) -> Result<Portfolio> {
        json(self.get(&["lists", list.as_str(), "portfolio"])).await
    }

    pub(super) async fn decisions(&self, list: Id) -> Result<Vec<ReviewEvent>> {
        let request = self.get(&["decisions"]).query(&ListQuery { list: Some(list) });
        Ok(json::<Decisions>(request).await?.events)
    }

    /// Safe to repeat, so a connection that hangs is given up on.
    pub async fn merge(&self, decisions: &Decisions) -> Result<MergeReport> {
        json(self.post(&["decisions"]).json(decisions).timeout(Duration::from_secs(20))).await
    }

    pub async fn save_list(&self, list: &NewList) -> Result<SavedList> {
        json(self.post(&["lists"]).json(list)).await
    }

    /// Every page of a query as `export.csv`, `export.xlsx` or `bundle.html`.
    pub async fn export(&self, file: &str, query: &ShortlistQuery) -> Result<Vec<u8>> {
        bytes(self.get(&[file]).query(query)).await
    }

    pub async fn jobs(&self) -> Result<Vec<Job>> {
        json(self.get(&["jobs"])).await
    }

    pub async fn workers(&self) -> Result<Vec<Worker>> {
        json(self.get(&["workers"])).await
    }

    pub async fn start(&self, task: &Task) -> Result<Job> {
        json(self.post(&["jobs"]).json(task)).await
    }

    pub async fn cancel(&self, job: u32) -> Result<()> {
        bytes(self.post(&["jobs", &job.to_string(), "cancel"])).await.map(drop)
    }

    /// The browser streams the file from disk.
    pub async fn upload(&self, upload: &Id, file: &web_sys::File) -> Result<()> {
        bytes(Request::new("PUT", &["uploads", upload.as_str(), &file.name()]).body(file)).await.map(drop)
    }

    fn get(&self, path: &[&str]) -> Request {
        Request::new("GET", path)
    }

    fn post(&self, path: &[&str]) -> Request {
        Request::new("POST", path)
    }
}

async fn json<T: DeserializeOwned>(request: Request) -> Result<T> {
    serde_json::from_slice(&bytes(request).await?).map_err(|error| {
        Error::Refused(format!("The server’s answer cannot be read ({error}). Reload the page."))
    })
}

async fn bytes(request: Request) -> Result<Vec<u8>> {
    request.send().await
}
