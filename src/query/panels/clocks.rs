//! Each node's clock: what is wrong with it, how that is known, and what its times become.

use super::section::{Claim, MOST_ROWS, Section, View, place};
use crate::cluster::Span;
use crate::cluster::clock::{Step, YearBasis};
use crate::cluster::node::NodeId;
use crate::query::files::read_lines;
use crate::query::timeline::{Bar, Lane, Tone};
use crate::query::{Bundle, Page, Query, Spot, fits_filter};
use crate::search::{Catalog, Key, term};
use crate::store::Cite;
use crate::text::count;
use crate::time::{SECOND, Time, duration};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetClocks {
    pub view: View,
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clocks {
    pub section: Section,
    /// The year in which the bundle ends, and how that is known.
    pub year: Option<(i16, String)>,
    /// Those with a correction first.
    pub page: Page<ClockRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockRow {
    /// The name that an override takes. Lines of no known node have none.
    pub name: String,
    pub label: String,
    pub claims: Vec<Claim>,
    /// The seconds by which its times are ahead, as they were found and as the user set them.
    pub found: i64,
    pub chosen: Option<i64>,
    /// One corrected line, its time as written and its true time.
    pub example: Option<(Spot, Time, Time)>,
}

impl Query for GetClocks {
    type Reply = Clocks;

    fn answer(&self, bundle: &Bundle) -> Clocks {
        let (cluster, mut section) = (&bundle.cluster, Section::new("Clocks"));
        let unplaced = cluster.clock.steps.iter().any(|step| step.node.is_none()).then_some(None);
        let mut nodes: Vec<_> =
            cluster.nodes.ids().map(Some).chain(unplaced).map(|node| (node, faults(bundle, node))).collect();
        section.claims = summary(bundle, nodes.iter().filter(|(_, faults)| !faults.is_empty()).count());
        nodes.sort_by_key(|(node, faults)| (faults.is_empty() && chosen(bundle, *node).is_none(), node.is_none()));
        nodes.retain(|(node, _)| fits_filter(&self.filter, &[&bundle.label(*node)]));
        section.lanes = nodes.iter().take(12).map(|(node, _)| lane(bundle, *node)).collect();
        let basis = match cluster.clock.year_basis {
            YearBasis::Bundle => "It comes from dates in the bundle.",
            YearBasis::User => "You set it.",
            YearBasis::FileTime => "It is assumed from a file's name or time, since no line gives a year.",
            YearBasis::Nothing => "It is a stand-in, since nothing in the bundle gives a year.",
        };
        Clocks {
            section: section.fitted(bundle, self.view),
            year: cluster.span.map(|span| (span.to.civil().year(), basis.to_owned())),
            page: Page::of(&nodes, 0, MOST_ROWS, |(node, faults)| row(bundle, *node, faults.clone())),
        }
    }
}

fn summary(bundle: &Bundle, corrected: usize) -> Vec<Claim> {
    let cluster = &bundle.cluster;
    if cluster.span.is_none() {
        return vec![Claim::new("No line or object in the bundle has a time, so there is no clock to check.")];
    }
    let found = match corrected {
        0 => Claim::new("No step, zone offset or skew shows."),
        _ => Claim::new(format!(
            "The times of {} needed correcting. Every screen shows true times, and marks a corrected one with *.",
            count(corrected, "host")
        ))
        .toned(Tone::Warning),
    };
    let has_skew = cluster.clock.nodes.values().any(|own| own.skew.is_some());
    let compared = match cluster.clock.agreement {
        Some((nodes, spread)) => format!("Compared at a moment that they share, {nodes} nodes agree within {}.", duration(spread.max(SECOND))),
        None if has_skew => "Skew is measured against the majority of the nodes.".to_owned(),
        None => "Skew cannot be ruled out: that takes the journal banners of a log bundle, or kubelet events, from a majority of nodes that agree.".to_owned(),
    };
    let is_hint = |rule: &str| ["clock-far-off", "etcd-peer-clock-drift", "certificate-not-yet-valid"].contains(&rule);
    let hints = bundle.diagnosis.findings.iter().filter(|finding| is_hint(&finding.rule)).take(4).map(|finding| {
        let claim = Claim::new(format!("{}. No time is corrected for this.", finding.title)).toned(Tone::Warning);
        claim.at(finding.episode.first).citing(bundle, finding.evidence.first().copied())
    });
    [found, Claim::new(compared)].into_iter().chain(hints).collect()
}

fn direction(offset: i64) -> String {
    format!("{} {}", duration(offset), if offset > 0 { "ahead" } else { "behind" })
}

fn chosen(bundle: &Bundle, node: Option<NodeId>) -> Option<i64> {
    bundle.cluster.clock.nodes.get(&node?)?.chosen
}

/// A step that shows in several files, or under two host names, comes once.
fn steps(bundle: &Bundle, node: Option<NodeId>) -> Vec<&Step> {
    let mut steps: Vec<&Step> = Vec::new();
    for step in bundle.cluster.clock.steps.iter().filter(|step| step.node == node) {
        let is_same = |known: &&Step| {
            (known.correction - step.correction).abs() < 30 * SECOND && known.written.overlaps(step.written)
        };
        steps.extend((!steps.iter().any(is_same)).then_some(step));
    }
    steps
}

/// The true times of the lines that were written before a step.
fn stretch(bundle: &Bundle, step: &Step) -> Span {
    let own = step.node.and_then(|node| bundle.cluster.clock.nodes.get(&node));
    let skew = own.and_then(|own| match own.chosen {
        Some(chosen) => own.zone.is_none().then_some(chosen),
        None => own.skew.map(|(skew, _)| skew),
    });
    let shift = step.correction - skew.unwrap_or(0);
    Span { from: step.written.from + shift + SECOND, to: step.written.to + shift - SECOND }
}

fn faults(bundle: &Bundle, node: Option<NodeId>) -> Vec<Claim> {
    let claim = |text: String, cite: Cite| Claim::new(text).toned(Tone::Warning).citing(bundle, cite);
    let own = node.and_then(|node| bundle.cluster.clock.nodes.get(&node));
    let zone = own.and_then(|own| own.zone).map(|(offset, cite)| {
        claim(format!("Its journal is in local time, {} UTC.", direction(offset).replace("ahead", "ahead of")), cite)
    });
    let skew =
        own.and_then(|own| own.skew).map(|(offset, cite)| claim(format!("Its clock is {}.", direction(offset)), cite));
    let stepped = steps(bundle, node).into_iter().take(5).map(|step| {
        let unnamed = if step.host.starts_with("localhost") { ", while it was called localhost" } else { "" };
        claim(format!("Its clock was {} until it was set{unnamed}.", direction(-step.correction)), step.cite)
            .during(stretch(bundle, step))
    });
    zone.into_iter().chain(skew).chain(stepped).collect()
}

fn lane(bundle: &Bundle, node: Option<NodeId>) -> Lane {
    let logged = node.and_then(|node| bundle.cluster.nodes[node].span);
    let (tone, label) = match chosen(bundle, node).unwrap_or(found(bundle, node)) {
        0 => (Tone::Plain, "logs, as written".to_owned()),
        offset => (Tone::Hue(0), format!("logs, written {}", direction(offset))),
    };
    let logs =
        logged.map(|span| Bar::new(span, tone, label, openings(bundle, node).first().map(|cite| bundle.spot(*cite))));
    let stepped = steps(bundle, node).into_iter().map(|step| {
        Bar::new(
            stretch(bundle, step),
            Tone::Warning,
            format!("written {}", direction(-step.correction)),
            bundle.spot(step.cite),
        )
    });
    let query = node.map(|_| term(Key::Node, &bundle.label(node))).unwrap_or_default();
    Lane { query, ..Lane::new(&place(bundle, node), "", logs.into_iter().chain(stepped).collect()) }
}

fn found(bundle: &Bundle, node: Option<NodeId>) -> i64 {
    let own = node.and_then(|node| bundle.cluster.clock.nodes.get(&node));
    own.map_or(0, |own| [own.zone, own.skew].into_iter().flatten().map(|(offset, _)| offset).sum())
}

/// The first line of a few of the node's logs, journals first.
fn openings(bundle: &Bundle, node: Option<NodeId>) -> Vec<Cite> {
    let catalog = Catalog::of(bundle);
    let mut writers: Vec<usize> = (0..catalog.writers.len()).filter(|&own| catalog.writers[own].node == node).collect();
    writers.sort_by_key(|&own| catalog.writers[own].is_container);
    let opening = |writer: usize| {
        let block = &catalog.blocks[*catalog.blocks_of[writer].first()?];
        let (stream, _) =
            block.index.streams.iter().zip(&block.writers).find(|(own, of)| **of == writer && !own.ticks.is_empty())?;
        Some(block.file.cite(stream.first_line))
    };
    writers.into_iter().filter_map(opening).take(4).collect()
}

fn row(bundle: &Bundle, node: Option<NodeId>, mut claims: Vec<Claim>) -> ClockRow {
    let chosen = chosen(bundle, node);
    let corrected = |cite: Cite| {
        let lines = read_lines(bundle, bundle.store.file(cite.file), cite.line..cite.line.saturating_add(20), 1);
        let mut own = lines.into_iter().filter(|line| line.node == bundle.label(node));
        own.find_map(|line| Some((bundle.spot(Cite { line: line.number, ..cite }), line.written?, line.time?)))
    };
    let example = (!claims.is_empty() || chosen.is_some()).then(|| {
        let stepped = steps(bundle, node).into_iter().map(|step| step.file.cite(step.lines.start));
        stepped.chain(openings(bundle, node)).find_map(corrected)
    });
    if claims.is_empty() {
        let has_logs = node.is_some_and(|node| bundle.cluster.nodes[node].span.is_some());
        claims.push(Claim::new(if has_logs { "Nothing wrong shows." } else { "The bundle has no log of it." }));
    }
    ClockRow {
        name: node.map(|node| bundle.cluster.nodes[node].name.clone()).unwrap_or_default(),
        label: place(bundle, node),
        claims,
        found: found(bundle, node) / SECOND,
        chosen: chosen.map(|chosen| chosen / SECOND),
        example: example.flatten(),
    }
}

const UNITS: [(char, i64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// The seconds in `-4h`, `1h 30m`, `+05:30` or `90`.
pub fn read_offset(text: &str) -> Option<i64> {
    let text = text.replace(' ', "").replace('−', "-").replace("min", "m");
    let (sign, body) = text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(&text)), |body| (-1, body));
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(i64::from);
    let seconds: Option<i64> = match body.matches(':').count() {
        _ if body.is_empty() || body.len() > 40 => None,
        0 => {
            let part = |part: &str| match UNITS.iter().find(|(unit, _)| part.ends_with(*unit)) {
                Some((_, size)) => Some(number(&part[..part.len() - 1])? * size),
                None => number(part).filter(|_| part == body),
            };
            body.split_inclusive(char::is_alphabetic).map(part).sum()
        }
        1 | 2 => body.split(':').zip([3600, 60, 1]).map(|(part, size)| Some(number(part)? * size)).sum(),
        _ => None,
    };
    Some(sign * seconds?)
}

/// As [`read_offset`] reads it.
pub fn write_offset(seconds: i64) -> String {
    let (mut text, mut left) = (["-", "0", "+"][(seconds.signum() + 1) as usize].to_owned(), seconds.saturating_abs());
    for (unit, size) in UNITS {
        if left >= size {
            text += &format!("{}{unit}", left / size);
            left %= size;
        }
    }
    text
}
