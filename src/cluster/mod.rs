//! Joins what each file gave into one picture: nodes, clocks, containers, units, VIPs and who stood behind an address.

pub mod address;
pub mod alert;
pub mod attempts;
pub mod changes;
pub mod clock;
mod clock_faults;
pub mod container;
pub mod etcd;
pub mod event;
pub mod history;
pub mod hits;
pub mod install;
pub mod job;
pub mod last_words;
pub mod node;
pub mod objects;
pub mod places;
pub mod pod;
pub mod printed;
mod renames;
mod runtime;
pub mod service_record;
mod skew;
pub mod source;
pub mod task;
pub mod unit;
mod unit_status;
pub mod upgrade;
mod uptime;
pub mod vip;
mod year;
mod zone;

use crate::layout::Kind;
use crate::store::{File, FileFindings, FileId, Store};
use crate::time::{DAY, SECOND, Time, Zone};
use clock::{Clock, ClockChoice, Dater};
use node::{NodeId, Nodes};
use source::Source;
use std::collections::BTreeMap;

pub struct Cluster {
    pub kind: Kind,
    pub objects: objects::Objects,
    pub nodes: Nodes,
    pub clock: Clock,
    pub pods: Vec<pod::Pod>,
    pub containers: Vec<container::Container>,
    /// One for each file of the store.
    pub sources: Vec<Source>,
    pub hits: hits::Hits,
    pub events: Vec<event::Event>,
    pub units: Vec<unit::Unit>,
    pub tasks: Vec<task::Run>,
    pub install: install::Install,
    pub alerts: Vec<alert::Alert>,
    pub vips: Vec<vip::Vip>,
    pub etcd: etcd::Etcd,
    pub job: job::Job,
    pub names: address::Names,
    /// When each program in a node's journals wrote.
    pub programs: BTreeMap<(NodeId, String), Span>,
    pub span: Option<Span>,
    pub shown_in: Zone,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Span {
    pub from: Time,
    pub to: Time,
}

impl Span {
    pub fn at(time: Time) -> Span {
        Span { from: time, to: time }
    }

    pub fn join(self, other: Span) -> Span {
        Span { from: self.from.min(other.from), to: self.to.max(other.to) }
    }

    pub fn length(self) -> i64 {
        self.to - self.from
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.from <= other.to && other.from <= self.to
    }

    pub fn extend(span: &mut Option<Span>, other: Span) {
        *span = Some(span.map_or(other, |span| span.join(other)));
    }

    /// Extends `span`, and says whether `other` is now its start.
    pub fn extends_back(span: &mut Option<Span>, other: Option<Span>) -> bool {
        let Some(other) = other else { return false };
        let is_earliest = span.is_none_or(|span| other.from < span.from);
        Span::extend(span, other);
        is_earliest
    }
}

impl Cluster {
    pub fn join(store: &Store, findings: &FileFindings, choice: &ClockChoice) -> Cluster {
        let tables = runtime::tables(store);
        let objects = objects::Objects::collect(store, findings);
        let nodes = Nodes::collect(store, &objects);
        let pods = pod::collect(&objects, &nodes);
        let mut containers = container::from_pods(&pods, &objects);
        runtime::add_containers(&mut containers, store, &objects, &tables, &nodes);
        runtime::add_logged(&mut containers, store, &nodes, &pods);
        let sources = source::attribute(store, &nodes, &pods, &mut containers);
        let events = event::collect(&objects, &nodes, &pods);
        let mut cluster = Cluster {
            kind: store
                .files
                .iter()
                .filter(|file| !file.place.is_history)
                .filter_map(|file| file.place.bundle)
                .min()
                .unwrap_or(Kind::Files),
            clock: Clock::new(store, findings, &objects, choice),
            objects,
            nodes,
            pods,
            containers,
            sources,
            events,
            hits: Default::default(),
            units: Vec::new(),
            tasks: Vec::new(),
            install: Default::default(),
            alerts: alert::collect(store),
            vips: Vec::new(),
            etcd: Default::default(),
            job: Default::default(),
            names: Default::default(),
            programs: BTreeMap::new(),
            span: None,
            shown_in: choice.shown_in,
        };
        clock_faults::detect(&mut cluster, store, findings, choice);
        cluster.job = job::Job::collect(&cluster, store, findings);
        cluster.measure(store);
        let now = cluster.collected();
        pod::mark_overdue(&mut cluster.pods, now);
        let is_aside = |file| store.file(file).place.is_history || cluster.job.asides.contains(&file);
        cluster.hits = hits::Hits::collect(&cluster, findings, is_aside);
        container::assess(&mut cluster);
        cluster.units = unit::collect(&cluster, store);
        cluster.tasks = task::collect(&cluster);
        cluster.install = install::Install::collect(&cluster, store);
        cluster.names = address::Names::collect(&cluster);
        cluster.vips = vip::collect(&cluster);
        cluster.etcd = etcd::Etcd::collect(&cluster, store);
        cluster
    }

    pub fn source(&self, file: FileId) -> &Source {
        &self.sources[file.0 as usize]
    }

    /// The node that wrote a line of `file` whose host column reads `host`.
    pub fn node_of(&self, file: FileId, host: &str) -> Option<NodeId> {
        let source = self.source(file);
        if source.is_one_host || host.is_empty() { source.node } else { self.nodes.find(host).or(source.node) }
    }

    /// Turns the stamps that `host` wrote in `file` into true times.
    pub fn dater(&self, file: FileId, host: &str) -> Dater<'_> {
        self.clock.dater(file, self.node_of(file, host), host)
    }

    /// When the state of objects and containers was read.
    pub fn collected(&self) -> Option<Time> {
        let printed = self.objects.printed_at.filter(|moment| moment.is_measured).map(|moment| moment.time);
        self.clock.gathered.map(|span| span.from).or(printed).or(self.span.map(|span| span.to))
    }

    /// A time for a sentence: in the user's zone, and with its date unless it is on the bundle's last day.
    pub fn when(&self, time: Time) -> String {
        match self.span {
            Some(span) if self.shown_in.is_one_day(time, span.to) => self.shown_in.reading(time).clock(),
            _ => self.shown_in.dated(time),
        }
    }

    /// Both ends of a stretch. An end without a date is on the day of the start.
    pub fn during(&self, Span { from, to }: Span) -> String {
        let zone = self.shown_in;
        if from.second() == to.second() {
            self.when(from)
        } else if zone.is_one_day(from, to) {
            format!("{} to {}", self.when(from), zone.reading(to).clock())
        } else {
            format!("{} to {}", zone.dated(from), zone.dated(to))
        }
    }

    pub fn version(&self) -> Option<&str> {
        let version = self.objects.of_kind("ClusterVersion").first()?;
        Some(version.root().first(&["status.desired.version", "status.history[0].version"]))
            .filter(|text| !text.is_empty())
    }

    /// Finds when each file, program and node wrote, and the span of the whole bundle.
    fn measure(&mut self, store: &Store) {
        let limit = self.clock.gathered.map_or(Time(i64::MAX), |gathered| gathered.to + DAY);
        let (build_logs, others): (Vec<&File>, _) = store.files.iter().partition(|file| job::is_build_log(file));
        others.into_iter().for_each(|file| self.measure_file(file, limit));
        // A job goes on after its cluster is collected, and that must not make a failure look as if it had ended.
        let limit = self.span.map_or(limit, |span| span.to);
        build_logs.into_iter().for_each(|file| self.measure_file(file, limit));
        let tested = self.job.spans.iter().filter(|span| span.lane != job::Lane::Step && !span.is_inferred);
        tested.filter_map(|span| span.span).for_each(|span| Span::extend(&mut self.span, span));
        if self.span.is_none() || self.clock.gathered.is_none() {
            let attempts = self.containers.iter().flat_map(|container| &container.attempts);
            let times = attempts
                .flat_map(|attempt| [attempt.started, attempt.finished])
                .chain(self.events.iter().map(|event| event.last));
            let transitions = self
                .objects
                .all()
                .iter()
                .flat_map(|object| object.root().conditions())
                .map(|row| row.time("lastTransitionTime"));
            let times: Vec<Time> = times.chain(transitions).flatten().collect();
            // Old objects must not stretch the axis that the logs give.
            let start = self.span.map(|span| span.from).or(times.iter().copied().min()).unwrap_or_default();
            times.into_iter().for_each(|time| Span::extend(&mut self.span, Span::at(time.max(start))));
        }
        if let Some(time) = self.clock.gathered.map(|span| span.from).or(self.objects.printed_at.map(|own| own.time)) {
            Span::extend(&mut self.span, Span::at(time));
        }
    }

    fn measure_file(&mut self, file: &File, limit: Time) {
        for block in &file.blocks {
            let mut block_span = None;
            for stream in &block.streams {
                let (node, dater) = (self.node_of(file.id, &stream.host), self.dater(file.id, &stream.host));
                let times = stream
                    .ticks
                    .iter()
                    .filter_map(|tick| dater.date_within(tick.stamp, stream.first_line..stream.last_line + 1));
                let Some(mut span) = times.map(Span::at).reduce(Span::join) else { continue };
                Span::extend(&mut block_span, Span { to: span.to + i64::from(block.tick_seconds) * SECOND, ..span });
                // Coarse ticks blur both ends, and the block's first and last stamps are exact.
                let exact = |stamp: Option<_>, line| dater.date(stamp?, line);
                let near =
                    |time: &Time, tick: Time| (0..i64::from(block.tick_seconds) * SECOND).contains(&(*time - tick));
                span.from = exact(stream.first_stamp, stream.first_line)
                    .filter(|time| near(time, span.from))
                    .unwrap_or(span.from);
                span.to =
                    exact(stream.last_stamp, stream.last_line).filter(|time| near(time, span.to)).unwrap_or(span.to);
                Span::extend(&mut self.sources[file.id.0 as usize].span, span);
                if file.place.is_history || span.to > limit {
                    continue;
                }
                Span::extend(&mut self.span, span);
                if let Some(node) = node {
                    Span::extend(&mut self.nodes.all[node.index()].span, span);
                    if !stream.program.is_empty() {
                        self.programs
                            .entry((node, stream.program.clone()))
                            .and_modify(|known| *known = known.join(span))
                            .or_insert(span);
                    }
                }
            }
            self.sources[file.id.0 as usize].block_spans.push(block_span);
        }
    }
}
