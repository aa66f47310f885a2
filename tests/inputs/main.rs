//! Whatever people bring: real samples, other layouts, ordinary variation, wrong clocks and broken input.
#![cfg(not(target_arch = "wasm32"))]

mod broken;
mod changes;
mod clocks;
mod collectors;
mod copies;
mod fuzz;
mod hosted;
mod installs;
mod job;
mod layouts;
mod minified;
mod named;
#[allow(dead_code)]
#[path = "../archive/pack.rs"]
mod pack;
mod printed;
mod properties;
mod read;
mod renames;
mod samples;
#[path = "../support/mod.rs"]
mod support;
mod texts;
mod upgrades;
mod upstream;
mod variation;
mod workloads;
