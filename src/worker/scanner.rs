//! A worker that scans the batches which the hub sends it, and later helps with passes over the text.

use super::protocol::{Envelope, FromScanner, ToScanner, listen};
use super::rehearsal::Rehearsal;
use crate::rules::{RuleChoice, RuleSet};
use crate::scan::Scanner;
use js_sys::Uint8Array;
use std::sync::Arc;
use wasm_bindgen::JsValue;
use web_sys::MessagePort;

pub fn serve(hub: MessagePort) {
    // The built-in rules are compiled while the user is still looking for a file.
    let mut rules = RuleChoice::default();
    let built_in = Arc::new(RuleSet::new(&rules));
    let (mut scanner, mut rehearsal) = (Scanner::new(built_in.clone()), Some(Rehearsal::start(built_in, 1)));
    let mut bytes = Vec::new();
    listen(&hub.clone(), move |message, things| match message {
        ToScanner::Rules(chosen) => {
            rehearsal.take();
            if chosen != rules {
                (scanner, rules) = (Scanner::new(Arc::new(RuleSet::new(&chosen))), chosen);
            }
        }
        ToScanner::Scan(batch, length) => {
            let buffer = things.get(0);
            let (scanned, pack) = scanner.scan(batch, copy_in(&buffer, length, &mut bytes));
            Envelope::new(&FromScanner::Scanned(scanned))
                .moving(&Uint8Array::from(pack).buffer())
                .moving(&buffer)
                .post(&hub);
        }
        ToScanner::Search(task, length) => {
            let buffer = things.get(0);
            let result = task.run(copy_in(&buffer, length, &mut bytes));
            Envelope::new(&FromScanner::Searched(result)).moving(&buffer).post(&hub);
        }
    })
    .forget();
}

/// `bytes` keeps its length, so that it is zeroed only once.
fn copy_in<'a>(buffer: &JsValue, length: usize, bytes: &'a mut Vec<u8>) -> &'a [u8] {
    bytes.resize(bytes.len().max(length), 0);
    Uint8Array::new(buffer).subarray(0, length as u32).copy_to(&mut bytes[..length]);
    &bytes[..length]
}
