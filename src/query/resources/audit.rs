//! API audit logs: who asked for what, and with which result.

use super::table::{Cell, Row, Table, Tone};
use super::{Staged, Steps};
use crate::cluster::Span;
use crate::cluster::changes::audit::is_audit_log;
use crate::query::{Bundle, Query};
use crate::store::{Cite, File};
use crate::text;
use crate::time::Time;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::rc::Rc;

/// What requests are counted by: each with its key in a link, and its heading.
pub const FACETS: [(&str, &str); 5] =
    [("user", "User"), ("verb", "Verb"), ("resource", "Resource"), ("code", "Status code"), ("ns", "Namespace")];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GetAudit {
    /// A value for each of `FACETS`, or nothing for any.
    pub chosen: [String; 5],
    /// Each word must be in one of a request's five values.
    pub filter: String,
    pub range: Option<Span>,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// For each of `FACETS`, its commonest values and their counts, given the other choices.
    pub facets: Vec<Vec<(String, u32)>>,
    /// The latest first.
    pub requests: Table,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record<'a> {
    #[serde(borrow, rename = "auditID")]
    id: Cow<'a, str>,
    #[serde(borrow, rename = "requestURI")]
    address: Cow<'a, str>,
    #[serde(borrow)]
    verb: Cow<'a, str>,
    #[serde(borrow)]
    request_received_timestamp: Cow<'a, str>,
    user: Option<Detail>,
    object_ref: Option<Detail>,
    response_status: Option<Detail>,
}

/// The fields of all three nested objects, so that the page holds one reader for them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail {
    username: String,
    resource: String,
    subresource: String,
    namespace: String,
    code: u32,
}

struct Request {
    /// Indexes into `Requests::words`.
    values: [u32; 5],
    time: Option<Time>,
    cite: Cite,
}

#[derive(Default)]
struct Requests {
    all: Vec<Request>,
    words: Vec<String>,
    word_indexes: FxHashMap<String, u32>,
    /// A request is logged at each of its stages, and by each server that it passes.
    by_id: FxHashMap<u64, usize>,
    unread: usize,
}

/// About 60 bytes each.
const MOST_REQUESTS: usize = 8_000_000;
const MOST_VALUES: usize = 200;

#[derive(Default)]
struct Files(Option<Vec<usize>>);

pub fn files(bundle: &Bundle) -> Vec<&File> {
    let (files, cache) = (&bundle.store.files, bundle.cache::<Files>());
    let found = &mut cache.borrow_mut().0;
    let found =
        found.get_or_insert_with(|| (0..files.len()).filter(|&at| is_audit_log(&bundle.store, &files[at])).collect());
    found.iter().map(|&at| &files[at]).collect()
}

/// `oc adm node-logs` puts the node's name before each record.
fn record(line: &[u8]) -> Option<Record<'_>> {
    serde_json::from_slice(&line[memchr::memchr(b'{', line)?..]).ok().filter(|record: &Record| !record.id.is_empty())
}

fn requests(bundle: &Bundle) -> Staged<Rc<Requests>> {
    let blocks: Vec<_> =
        files(bundle).into_iter().flat_map(|file| file.blocks.iter().map(move |block| (file, block))).collect();
    let mut buffer = Vec::new();
    bundle.cache::<Steps<Requests>>().borrow_mut().advance(blocks.len() + 1, &mut |requests, step| {
        let Some((file, block)) = blocks.get(step) else {
            requests.by_id = FxHashMap::default();
            requests.all.sort_unstable_by_key(|request| std::cmp::Reverse((request.time, request.cite)));
            return 0;
        };
        for (line, number) in text::lines(bundle.store.unpack(block, &mut buffer)).zip(block.first_line..=u32::MAX) {
            match record(line).filter(|_| requests.all.len() < MOST_REQUESTS) {
                Some(record) => requests.add(record, file.cite(number)),
                None => requests.unread += usize::from(!line.is_empty()),
            }
        }
        block.length as usize
    })
}

impl Requests {
    fn add(&mut self, record: Record, cite: Cite) {
        let [user, object, response] =
            [record.user, record.object_ref, record.response_status].map(Option::unwrap_or_default);
        let resource = match (object.resource.as_str(), object.subresource.as_str()) {
            ("", _) => record.address.split('?').next().unwrap_or_default().to_owned(),
            (_, "") => object.resource,
            (resource, part) => format!("{resource}/{part}"),
        };
        let code = if response.code == 0 { String::new() } else { response.code.to_string() };
        let values =
            [&*user.username, &*record.verb, &*resource, &*code, &*object.namespace].map(|word| self.word(word));
        let request = Request { values, time: Time::parse(&record.request_received_timestamp), cite };
        let place = *self.by_id.entry(xxhash_rust::xxh3::xxh3_64(record.id.as_bytes())).or_insert(self.all.len());
        match self.all.get_mut(place) {
            Some(known) if response.code != 0 => *known = request,
            Some(_) => {}
            None => self.all.push(request),
        }
    }

    fn word(&mut self, word: &str) -> u32 {
        let word = if word.is_empty() { "(none)" } else { word };
        self.word_indexes.get(word).copied().unwrap_or_else(|| {
            self.word_indexes.insert(word.to_owned(), self.words.len() as u32);
            self.words.push(text::shorten(&text::one_line(word), 300));
            self.words.len() as u32 - 1
        })
    }

    fn row(&self, bundle: &Bundle, request: &Request) -> Row {
        let [user, verb, resource, code, namespace] = request.values.map(|word| Cell::of(&self.words[word as usize]));
        let tone = match code.text.parse() {
            Ok(500..) => Tone::Bad,
            Ok(400..500_u32) => Tone::Warn,
            _ => Tone::Plain,
        };
        let (mut address, Cite { file, line, .. }) = (String::new(), request.cite);
        bundle.store.each_line(bundle.store.file(file), line..line.saturating_add(1), |_, line| {
            address = record(line).map(|record| record.address.into_owned()).unwrap_or_default();
        });
        let time = Cell::time(request.time).citing(bundle, request.cite);
        Row::of(vec![time, user, verb, resource.noting(&address), code.toned(tone), namespace])
    }
}

impl Query for GetAudit {
    type Reply = Staged<Audit>;

    fn answer(&self, bundle: &Bundle) -> Staged<Audit> {
        let requests = requests(bundle)?;
        let words = &requests.words;
        let chosen = self
            .chosen
            .each_ref()
            .map(|value| (!value.is_empty()).then(|| words.iter().position(|word| word == value)));
        // For each typed word: whether it excludes, and which values hold it.
        let typed = self.filter.split_whitespace().map(|typed| {
            let excluded = typed.strip_prefix('-').filter(|rest| !rest.is_empty());
            let sought = excluded.unwrap_or(typed).to_lowercase();
            (excluded.is_some(), words.iter().map(|word| word.to_lowercase().contains(&sought)).collect::<Vec<bool>>())
        });
        let typed: Vec<_> = typed.collect();
        let (mut counts, mut rows, mut total) = (vec![vec![0_u32; words.len()]; FACETS.len()], Vec::new(), 0);
        for request in &requests.all {
            let is_in_range =
                self.range.is_none_or(|range| request.time.is_some_and(|time| range.overlaps(Span::at(time))));
            let fits = |(excludes, holds): &(bool, Vec<bool>)| {
                request.values.iter().any(|&word| holds[word as usize]) != *excludes
            };
            if !is_in_range || !typed.iter().all(fits) {
                continue;
            }
            let misses =
                |facet: &usize| chosen[*facet].is_some_and(|word| word != Some(request.values[*facet] as usize));
            let missed = (0..FACETS.len()).filter(misses).count();
            for facet in (0..FACETS.len()).filter(|facet| missed == usize::from(misses(facet))) {
                counts[facet][request.values[facet] as usize] += 1;
            }
            total += usize::from(missed == 0);
            rows.extend((missed == 0 && rows.len() < self.count).then(|| requests.row(bundle, request)));
        }
        let commonest = |counts: Vec<u32>| {
            let ranked: std::collections::BTreeSet<_> = counts
                .into_iter()
                .zip(words)
                .filter(|(count, _)| *count > 0)
                .map(|(count, word)| (u32::MAX - count, word))
                .collect();
            ranked.into_iter().take(MOST_VALUES).map(|(rest, word)| (word.clone(), u32::MAX - rest)).collect()
        };
        let note = match requests.unread {
            0 => String::new(),
            unread => format!("{} could not be read as a request.", text::count(unread, "line")),
        };
        let table = Table::of("API requests", "Received|User|Verb|Resource|Code|Namespace", rows).noting(&note);
        Ok(Audit {
            facets: counts.into_iter().map(commonest).collect(),
            requests: Table { total, ..table.shown(self.count) },
        })
    }

    fn is_partial(reply: &Self::Reply) -> bool {
        reply.is_err()
    }
}
