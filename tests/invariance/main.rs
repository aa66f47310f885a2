//! What must hold of any diagnosis: names, dates and strangers decide nothing, and health is earned.
#![cfg(not(target_arch = "wasm32"))]

mod choices;
mod health;
mod roles;
mod scenes;
#[path = "../support/mod.rs"]
mod support;
