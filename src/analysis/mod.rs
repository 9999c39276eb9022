//! Facts about a shader, and running one on the CPU.
//!
//! | To | Use |
//! |---|---|
//! | see where control can go | [`ControlFlowGraph`] |
//! | find facts about values | [`analyze`] with [`Constants`], [`Initialization`], [`Ranges`] or [`Uniformity`]; [`Precisions`] |
//! | learn what a call does | [`Effects`] |
//! | write an analysis | [`Analysis`] and [`lattice`] |
//! | run a shader | [`run`](run::run) |
//! | know that a rewrite kept the meaning | [`check_meaning`] |

mod boolean;
mod cfg;
mod constants;
mod effects;
mod facts;
mod indices;
mod initialization;
mod interpreter;
pub mod lattice;
mod lints;
mod meaning;
mod precision;
mod ranges;
mod rules;
pub mod run;
mod show;
mod slips;
mod stores;
mod uniformity;

pub use cfg::{BasicBlock, ControlFlowGraph};
pub use constants::{Constants, Exact};
pub use effects::{Effects, Footprint};
pub use facts::{Facts, analyze};
pub use indices::retain_unproved_indices;
pub use initialization::{Initialization, retain_read_unwritten};
pub use lints::lint;
pub(crate) use meaning::is_unchanged;
pub use meaning::{Verdict, check_meaning};
pub use precision::Precisions;
pub use ranges::Ranges;
pub use rules::{Analysis, Operation};
pub use show::StockAnalysis;
pub use uniformity::Uniformity;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rewriting/analysis.md")]
struct Manual;
