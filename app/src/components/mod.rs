//! The parts that pages are made of.

pub mod back_test;
pub mod control;
pub mod decision;
pub mod evidence;
pub mod export;
pub mod filters;
pub mod forecast;
pub mod header;
pub mod holdings;
pub mod icon;
pub mod jobs;
pub mod pager;
pub mod patent;
pub mod save_list;
pub mod search;
pub mod shortcuts;
pub mod shortlist;
pub mod status;
pub mod surface;
