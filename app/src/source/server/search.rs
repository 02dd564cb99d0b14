//! The requests of search, cases and classifiers.

use citecast_shared::{
    Id,
    classifier::{Categories, Classifier, ClassifierSummary, Label, LabelFile, NewClassifier},
    search::{
        Case, CaseChange, CaseSummary, Chart, ChartQuery, InventionGraph, NewCase, Results, SearchQuery,
    },
};

use super::{Request, Result, Server, bytes, json};

impl Server {
    /// A case records the search.
    pub async fn search(&self, case: Option<Id>, query: SearchQuery) -> Result<Results> {
        let request =
            case.map_or_else(|| self.post(&["search"]), |id| self.post(&["cases", id.as_str(), "searches"]));
        json(request.json(&query)).await
    }

    pub async fn chart(&self, query: ChartQuery) -> Result<Chart> {
        json(self.post(&["search", "chart"]).json(&query)).await
    }

    pub async fn invention_graph(&self, text: String) -> Result<InventionGraph> {
        json(self.post(&["search", "graph"]).json(&text)).await
    }

    pub async fn cases(&self) -> Result<Vec<CaseSummary>> {
        json(self.get(&["cases"])).await
    }

    pub async fn case(&self, id: Id) -> Result<Case> {
        json(self.get(&["cases", id.as_str()])).await
    }

    pub async fn open_case(&self, new: &NewCase) -> Result<Case> {
        json(self.post(&["cases"]).json(new)).await
    }

    pub async fn change_case(&self, id: &Id, change: &CaseChange) -> Result<Case> {
        json(self.post(&["cases", id.as_str()]).json(change)).await
    }

    /// `file` is `record.csv` or `record.xlsx`.
    pub async fn search_record(&self, id: &Id, file: &str) -> Result<Vec<u8>> {
        bytes(self.get(&["cases", id.as_str(), file])).await
    }

    pub async fn classifiers(&self) -> Result<Vec<ClassifierSummary>> {
        json(self.get(&["classifiers"])).await
    }

    pub async fn classifier(&self, id: Id) -> Result<Classifier> {
        json(self.get(&["classifiers", id.as_str()])).await
    }

    pub async fn open_classifier(&self, new: &NewClassifier) -> Result<ClassifierSummary> {
        json(self.post(&["classifiers"]).json(new)).await
    }

    pub async fn label(&self, id: &Id, labels: &[Label]) -> Result<ClassifierSummary> {
        json(self.post(&["classifiers", id.as_str(), "labels"]).json(labels)).await
    }

    pub async fn label_from_file(&self, id: &Id, file: &LabelFile) -> Result<ClassifierSummary> {
        json(self.post(&["classifiers", id.as_str(), "label-file"]).json(file)).await
    }

    pub async fn apply_classifier(&self, id: &Id) -> Result<Categories> {
        json(self.post(&["classifiers", id.as_str(), "apply"])).await
    }

    pub async fn categories(&self) -> Result<Categories> {
        json(self.get(&["categories"])).await
    }

    /// `kind` is `cases` or `classifiers`.
    pub async fn delete(&self, kind: &str, id: &Id) -> Result<()> {
        bytes(Request::new("DELETE", &[kind, id.as_str()])).await.map(drop)
    }
}
