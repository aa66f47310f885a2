//! Messages between the page and its workers: an encoded value, and beside it the files, ports and buffers that it speaks of.

use crate::gate::Clean;
use crate::query::{Choices, Request};
use crate::rules::RuleChoice;
use crate::scan::{Batch, Scanned};
use crate::search::{Task, TaskResult};
use gloo_events::EventListener;
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, EventTarget, MessageEvent, MessagePort};

/// A file that the user gave, or a download.
#[derive(Clone, PartialEq)]
pub struct Upload {
    /// With its folders, if a folder was dropped. An empty folder's ends with a slash.
    pub name: String,
    pub modified: Option<i64>,
    pub blob: Blob,
}

/// All that a load needs. The page keeps it, so that it can load again with more files or rules.
#[derive(Clone, Default, PartialEq)]
pub struct Opening {
    pub files: Vec<Upload>,
    pub is_sample: bool,
    pub rules: RuleChoice,
}

#[derive(Serialize, Deserialize)]
pub enum ToWorker {
    /// With its port to the hub.
    BeScanner,
    /// With a port to each scanner.
    BeHub,
    Hub(ToHub),
}

#[derive(Serialize, Deserialize)]
pub enum ToHub {
    /// With a blob for each name.
    Open {
        names: Vec<(String, Option<i64>)>,
        is_sample: bool,
        rules: RuleChoice,
        choices: Choices,
    },
    Choose(Choices),
    Ask(u32, Request),
    ScannerDied(usize),
}

#[derive(Serialize, Deserialize)]
pub enum ToScanner {
    Rules(RuleChoice),
    /// With a buffer, of which it uses this many bytes.
    Scan(Batch, usize),
    /// With a buffer that holds its packed blocks in so many bytes.
    Search(Task, usize),
}

#[derive(Serialize, Deserialize)]
pub enum FromScanner {
    /// With the pack, and the batch's buffer.
    Scanned(Scanned),
    /// With the task's buffer.
    Searched(TaskResult),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub consumed: u64,
    pub total: u64,
    pub unpacked: u64,
    pub files: u32,
    pub seconds_left: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub enum ToPage {
    Progress(Progress),
    /// Queries now get other answers. Until the load ends they are provisional.
    Changed {
        is_whole: bool,
    },
    Refused(Clean),
    Reply(u32, Option<Vec<u8>>),
    Crashed(Clean),
}

pub struct Envelope {
    parts: Array,
    moved: Array,
}

impl Envelope {
    pub fn new(message: &impl Serialize) -> Envelope {
        let encoded = Uint8Array::from(&postcard::to_stdvec(message).unwrap_or_default()[..]);
        Envelope { parts: Array::of1(&encoded), moved: Array::of1(&encoded.buffer()) }
    }

    pub fn with(self, thing: &JsValue) -> Envelope {
        self.parts.push(thing);
        self
    }

    /// Hands a buffer or a port over without a copy.
    pub fn moving(self, thing: &JsValue) -> Envelope {
        self.moved.push(thing);
        self.with(thing)
    }

    /// Workers, their scopes and ports all post alike.
    pub fn post(self, target: &EventTarget) {
        let _ = target.unchecked_ref::<MessagePort>().post_message_with_transferable(&self.parts, &self.moved);
    }
}

pub fn listen<Message: DeserializeOwned>(
    target: &EventTarget,
    mut hear: impl FnMut(Message, Array) + 'static,
) -> EventListener {
    if let Some(port) = target.dyn_ref::<MessagePort>() {
        port.start();
    }
    EventListener::new(target, "message", move |event| {
        let Ok(parts) = event.unchecked_ref::<MessageEvent>().data().dyn_into::<Array>() else { return };
        if let Ok(message) = postcard::from_bytes(&parts.shift().unchecked_into::<Uint8Array>().to_vec()) {
            hear(message, parts);
        }
    })
}
