//! Every X.509 certificate in the bundle's objects and files, judged at the time of the gather.

use super::machine_config;
use super::table::{Cell, Row, Table, Tone, age_words};
use super::{CERTIFICATES, Name, Staged, Steps, from_base64};
use crate::cluster::objects::Entry;
use crate::object::Depth;
use crate::query::{Bundle, fits_filter};
use crate::scan::Content;
use crate::store::{Cite, File};
use crate::text;
use crate::time::{SECOND, Time};
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::rc::Rc;
use x509_parser::prelude::{GeneralName, X509Name, parse_x509_certificate};
use xxhash_rust::xxh3::xxh3_64;

pub struct Certificate {
    pub subject: String,
    issuer: String,
    names: Vec<String>,
    serial: String,
    from: Time,
    until: Time,
    is_authority: bool,
    /// It was seen only among the public roots that an operating system trusts.
    is_public_root: bool,
    holders: Vec<Holder>,
}

#[derive(Clone)]
struct Holder {
    object: Option<Name>,
    key: String,
    cite: Cite,
}

#[derive(Default)]
pub struct Certificates {
    /// By a hash of their bytes.
    pub all: BTreeMap<u64, Certificate>,
    /// The certificates in each text, by its hash. Every namespace has a copy of the same few bundles.
    in_text: BTreeMap<u64, Vec<u64>>,
}

/// Which holders count. A certificate is listed under one of them, if it has any.
#[derive(Clone, Copy, Default)]
pub struct Among<'a> {
    pub object: Option<&'a Name>,
    pub namespace: &'a str,
    /// A typed filter, which a holder's name may help a row to fit.
    pub filter: &'a str,
}

const BEGIN: &str = "BEGIN CERTIFICATE-----";
const PERCENT_ENCODED: &str = "BEGIN%20CERTIFICATE";
/// "BEGIN CERTIFICATE" in base64, at each of its three alignments.
const ENCODED: [&str; 3] = ["QkVHSU4gQ0VSVElGSUNBVE", "JFR0lOIENFUlRJRklDQVRF", "CRUdJTiBDRVJUSUZJQ0FUR"];
/// No cluster has a bundle of its own with so many.
const PUBLIC_BUNDLE: usize = 50;
const LARGEST_FILE: u64 = 4 << 20;

pub fn may_be_in(bytes: &[u8]) -> bool {
    [BEGIN, PERCENT_ENCODED]
        .iter()
        .chain(&ENCODED)
        .any(|marker| memchr::memmem::find(bytes, marker.as_bytes()).is_some())
}

pub fn certificates(bundle: &Bundle) -> Staged<Rc<Certificates>> {
    let entries: Vec<&Entry> = bundle.cluster.objects.listed().collect();
    // Logs and events only quote certificates, which may be long gone.
    let is_plain = |file: &&File| {
        let is_data = !matches!(file.content, Content::Binary | Content::Objects(_)) && !file.path.ends_with(".html");
        let is_untimed = file.blocks.iter().all(|block| block.entries == 0);
        is_data && is_untimed && file.size < LARGEST_FILE && !file.place.is_history
    };
    let files: Vec<&File> = bundle.store.files.iter().filter(is_plain).collect();
    bundle.cache::<Steps<Certificates>>().borrow_mut().advance(entries.len() + files.len(), &mut |found, step| {
        let Some(entry) = entries.get(step) else {
            let (file, text) = (files[step - entries.len()], bundle.store.text(files[step - entries.len()]));
            found.add(&text, &|| Holder { object: None, key: file.name().to_owned(), cite: file.cite(1) });
            return text.len();
        };
        if entry.key.kind != machine_config::KIND && !may_be_in(&entry.bytes(&bundle.store)) {
            return entry.size();
        }
        let (tree, _) = entry.read(&bundle.store, Depth::Brief);
        let mut add = |key: &str, text: &str, cite| {
            found.add(text, &|| Holder { object: Some(entry.key.clone()), key: key.to_owned(), cite });
        };
        if entry.key.kind == machine_config::KIND {
            machine_config::parts(tree.root())
                .iter()
                .for_each(|(path, part)| add(path, &part.text, entry.file.cite(part.line)));
        } else {
            tree.root().each_scalar("", &mut |key, scalar| add(key, scalar.scalar(), entry.cite(scalar)));
        }
        4 * entry.size()
    })
}

impl Certificates {
    fn add(&mut self, text: &str, holder: &dyn Fn() -> Holder) {
        if text.len() < 200 || !may_be_in(text.as_bytes()) {
            return;
        }
        let ids = self.in_text.entry(xxh3_64(text.as_bytes())).or_insert_with(|| {
            let mut ids = Vec::new();
            each_der(text, 3, &mut |der| {
                let id = xxh3_64(der);
                if let Some(certificate) = Certificate::read(der).filter(|_| !ids.contains(&id)) {
                    self.all.entry(id).or_insert(certificate);
                    ids.push(id);
                }
            });
            ids
        });
        for id in ids.iter() {
            self.all.entry(*id).and_modify(|certificate| {
                certificate.is_public_root &= ids.len() >= PUBLIC_BUNDLE;
                certificate.holders.push(holder());
            });
        }
    }

    /// The first to expire first, and public roots last.
    pub fn table(&self, bundle: &Bundle, among: Among) -> Table {
        let mut all: Vec<(&u64, &Certificate)> = self.all.iter().collect();
        all.sort_by_key(|(_, certificate)| (certificate.is_public_root, certificate.until));
        let rows = all.into_iter().filter_map(|(id, certificate)| {
            let subject = Cell::of(&certificate.subject).to(Name::of(CERTIFICATES, "", &format!("{id:016x}")).link());
            let mut cells = vec![
                certificate.state(bundle),
                Cell::time(Some(certificate.until)),
                subject.noting(&format!("issued by {}", certificate.issuer)),
                Cell::of(&certificate.names.join(", ")).noting(certificate.role()),
            ];
            let own: Vec<&str> = cells.iter().flat_map(|cell| [cell.text.as_str(), &cell.note]).collect();
            let mut holders = certificate.holders.iter().filter(|holder| holder.is_among(among, &own));
            // A Secret is where a certificate is used, and the other copies only trust it.
            let holder = holders.clone().find(|holder| holder.key == "tls.crt").or(holders.next())?;
            let others = certificate.holders.len() - 1;
            let more = if others > 0 { format!(" and {others} more") } else { String::new() };
            let place = if among.object.is_some() {
                Cell::of(&holder.key).citing(bundle, holder.cite)
            } else {
                holder.cell(bundle)
            };
            cells.push(Cell { note: format!("{}{more}", place.note), ..place });
            Some(Row { namespace: holder.namespace().to_owned(), ..Row::of(cells) })
        });
        Table::of("Certificates", "At the gather|Expires|Subject|Names|Found in", rows.collect())
            .noting("The first to expire comes first. A certificate that has many copies is listed once.")
    }

    pub fn namespaces(&self) -> BTreeSet<&str> {
        self.all.values().flat_map(|certificate| &certificate.holders).map(Holder::namespace).collect()
    }
}

/// Calls `each` with the bytes of every PEM certificate in `text`, through some layers of encoding.
fn each_der(text: &str, layers: u32, each: &mut dyn FnMut(&[u8])) {
    for block in text.split(BEGIN).skip(1) {
        let body = block.split("-----").next().unwrap_or_default().replace("\\n", "").replace("\\r", "");
        from_base64(&body).into_iter().for_each(|der| each(&der));
    }
    let Some(layers) = layers.checked_sub(1) else { return };
    let mut inner = |bytes: &[u8]| each_der(&text::decode(bytes), layers, each);
    if text.contains(PERCENT_ENCODED) {
        inner(&percent_encoding::percent_decode_str(text).collect::<Vec<u8>>());
    }
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
    for run in runs.filter(|run| run.len() > 200 && ENCODED.iter().any(|marker| run.contains(marker))) {
        from_base64(run).into_iter().for_each(|bytes| inner(&bytes));
    }
}

impl Certificate {
    fn read(der: &[u8]) -> Option<Certificate> {
        let (_, certificate) = parse_x509_certificate(der).ok()?;
        let alternatives = certificate.subject_alternative_name().ok().flatten();
        let names = alternatives.iter().flat_map(|names| &names.value.general_names).filter_map(|name| match name {
            GeneralName::DNSName(name) | GeneralName::URI(name) | GeneralName::RFC822Name(name) => {
                Some((*name).to_owned())
            }
            GeneralName::IPAddress(bytes) => {
                let long = || <[u8; 16]>::try_from(*bytes).map(IpAddr::from);
                <[u8; 4]>::try_from(*bytes)
                    .map(IpAddr::from)
                    .or_else(|_| long())
                    .ok()
                    .map(|address| address.to_string())
            }
            _ => None,
        });
        let mut seen = BTreeSet::new();
        Some(Certificate {
            subject: name_words(certificate.subject()),
            issuer: name_words(certificate.issuer()),
            names: names.filter(|name| seen.insert(name.clone())).collect(),
            serial: certificate.raw_serial().iter().map(|byte| format!("{byte:02X}")).collect(),
            from: Time(certificate.validity().not_before.timestamp().saturating_mul(SECOND)),
            until: Time(certificate.validity().not_after.timestamp().saturating_mul(SECOND)),
            is_authority: certificate.is_ca(),
            is_public_root: true,
            holders: Vec::new(),
        })
    }

    fn role(&self) -> &'static str {
        match (self.is_public_root, self.is_authority) {
            (true, _) => "in a public trust bundle",
            (_, true) => "certificate authority",
            _ => "",
        }
    }

    fn state(&self, bundle: &Bundle) -> Cell {
        let Some(now) = bundle.cluster.collected() else { return Cell::of("Time unknown") };
        // A certificate may be issued while the gather runs.
        let end = bundle.cluster.clock.gathered.map_or(now, |gathered| gathered.to);
        let (left, life) = (self.until - now, self.until - self.from);
        let (words, tone) = match left {
            ..0 => (format!("Expired {} ago", age_words(-left)), Tone::Bad),
            _ if self.from > end => (format!("Not valid for {}", age_words(self.from - now)), Tone::Bad),
            // OpenShift renews a certificate before four fifths of its life have passed.
            _ => (format!("{} left", age_words(left)), if left < life / 5 { Tone::Warn } else { Tone::Plain }),
        };
        Cell::ranked(&words, left).toned(if self.is_public_root { Tone::Muted } else { tone })
    }

    pub fn facts(&self, bundle: &Bundle) -> Vec<(&'static str, Cell)> {
        vec![
            ("At the gather", self.state(bundle)),
            ("Valid from", Cell::time(Some(self.from))),
            ("Expires", Cell::time(Some(self.until))),
            ("Issuer", Cell::of(&self.issuer)),
            ("Serial", Cell::of(&self.serial)),
            ("Role", Cell::of(self.role())),
            ("Names", Cell::of(&self.names.join(", "))),
        ]
    }

    pub fn places(&self, bundle: &Bundle) -> Table {
        let row =
            |holder: &Holder| Row::of(vec![holder.cell(bundle), Cell::of(&holder.key).citing(bundle, holder.cite)]);
        Table::of("Found in", "Object|Key", self.holders.iter().map(row).collect())
    }
}

impl Holder {
    fn namespace(&self) -> &str {
        self.object.as_ref().map_or("", |object| &object.namespace)
    }

    /// `row` is what the certificate's row says besides.
    fn is_among(&self, among: Among, row: &[&str]) -> bool {
        let names = match &self.object {
            Some(object) => [object.name.as_str(), super::bare(&object.kind), &object.namespace],
            None => [self.key.as_str(), "file", ""],
        };
        (among.object.is_none() || among.object == self.object.as_ref())
            && (among.namespace.is_empty() || among.namespace == self.namespace())
            && (among.filter.is_empty() || fits_filter(among.filter, &[row, &names].concat()))
    }

    fn cell(&self, bundle: &Bundle) -> Cell {
        match &self.object {
            Some(name) => Cell::object(name).noting(&format!("{} {}", super::bare(&name.kind), name.namespace)),
            None => Cell::of(&self.key).noting("file").citing(bundle, self.cite),
        }
    }
}

/// The common name, with the organisations, which Kubernetes reads as groups.
fn name_words(name: &X509Name) -> String {
    let [common, groups, units] = [
        name.iter_common_name().collect::<Vec<_>>(),
        name.iter_organization().collect(),
        name.iter_organizational_unit().collect(),
    ]
    .map(|values| values.iter().filter_map(|value| value.as_str().ok()).collect::<Vec<_>>().join(", "));
    match (common.is_empty(), groups.is_empty()) {
        (false, true) => common,
        (false, false) => format!("{common} ({groups})"),
        (true, false) => groups,
        (true, true) if units.is_empty() => "(no name)".to_owned(),
        (true, true) => units,
    }
}
