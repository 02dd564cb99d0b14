//! What the worker and the app both use: wire types, patent numbers and subgraph diagnostics.
//!
//! Builds for wasm32 and native, and does no I/O.

pub mod api;
mod diagnostics;
mod explanation;
mod horizon;
mod model;
mod number;
mod patent;
mod shortlist;
mod track_record;

pub use diagnostics::Diagnostics;
pub use explanation::{Edge, EdgeFactors, Explanation, Fidelity, Neighbourhood, Node};
pub use horizon::{Horizon, InvalidHorizon};
pub use model::{CohortRule, HorizonCard, HorizonStatus, ModelCard};
pub use number::{InvalidNumber, PatentNumber};
pub use patent::{Contribution, Forecast, Outcome, PatentDetail, Term};
pub use shortlist::{
    CorpusSummary, Facet, Overview, Shortlist, ShortlistQuery, ShortlistRow, SortKey, YearCount,
};
pub use track_record::{Band, Estimate, Metrics, TrackRecord, YearRecord};
