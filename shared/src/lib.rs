//! What the worker and the app both use: wire types, patent numbers, subgraph diagnostics, the rules that
//! select a shortlist and merge decisions, and the bundle format.
//!
//! Builds for wasm32 and native, and does no I/O.

pub mod access;
pub mod api;
mod bundle;
pub mod classifier;
mod contrast;
mod diagnostics;
mod explanation;
mod fee;
mod horizon;
mod id;
mod issuer;
mod job;
mod later;
mod list;
mod map;
mod model;
mod number;
mod patent;
mod related;
mod review;
#[cfg(feature = "utoipa")]
mod schema;
pub mod search;
mod selection;
mod sheet;
mod shortlist;
mod track_record;

pub use bundle::{Bundle, Decisions, Version};
pub use contrast::{Contrast, ContrastQuery, EvidenceGroup};
pub use diagnostics::Diagnostics;
pub use explanation::{Caveat, Edge, EdgeFactors, Explanation, Fidelity, Neighbourhood, Node};
pub use fee::MaintenanceFee;
pub use horizon::{Horizon, InvalidHorizon};
pub use id::{Id, InvalidId};
pub use issuer::Issuer;
pub use job::{Job, JobState, NewJob, Stage, Task, Worker};
pub use later::Later;
pub use list::{Competitor, Entry, Holding, ListSource, Missing, NewList, Portfolio, SavedList, Standing};
pub use map::{Map, MapPoint, Topic};
pub use model::{CohortRule, HorizonCard, HorizonStatus, ModelCard, OperatingPoint};
pub use number::{InvalidNumber, PatentNumber};
pub use patent::{Contribution, Forecast, Outcome, PatentDetail, Percentiles, Term};
pub use related::{RelatedFiling, Relation};
pub use review::{Decision, InvalidEvent, MergeReport, Review, ReviewEvent, ReviewLog, Verdict};
pub use selection::{Candidate, Catalogue, Collection, Entries, Selection};
pub use sheet::{Cell, Column, Sheet};
pub use shortlist::{
    CorpusSummary, Facet, Overview, ReviewFilter, ReviewProgress, Shortlist, ShortlistQuery, ShortlistRow,
    SortKey, YearCount,
};
pub use track_record::{Band, Classification, Estimate, Gain, Metrics, TrackRecord, YearRecord};
