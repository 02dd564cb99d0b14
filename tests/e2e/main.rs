//! End-to-end tests of the `citecast` binary. They are one test binary, because each would be linked apart.

mod access;
mod api;
mod bad_input;
mod browser;
mod classifiers;
mod commands;
mod downloads;
mod exports;
#[cfg(unix)]
mod faults;
mod fixture;
mod graph_encoder;
mod harness;
mod models;
mod offline;
mod process;
mod released;
mod review;
mod search;
mod stages;
mod uploads;
mod workers;
