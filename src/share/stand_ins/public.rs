//! What is known to be public: names that say what the software is, not whose it is.

use super::text::words;
use crate::log::shape::is_generated;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

type List = LazyLock<FxHashSet<&'static str>>;

macro_rules! list {
    ($file:literal) => {
        LazyLock::new(|| {
            let lines = include_str!(concat!("public/", $file)).lines().filter(|line| !line.starts_with('#'));
            lines.flat_map(str::split_whitespace).collect()
        })
    };
}

static SOFTWARE_DOMAINS: List = list!("software_domains.txt");
static SHARED_DOMAINS: List = list!("shared_domains.txt");
static STANDARD_WORDS: List = list!("standard_words.txt");
static ORDINARY_WORDS: List = list!("ordinary_words.txt");
static FILE_ENDINGS: List = list!("file_endings.txt");

/// As `velero` of `velero.io`.
static PROJECTS: List =
    LazyLock::new(|| SOFTWARE_DOMAINS.iter().filter_map(|domain| domain.split('.').next()).collect());

const GENERIC_ENDINGS: &str = "com net org io edu gov mil int biz local localdomain lan lab corp internal intra intranet \
    home priv example invalid arpa xyz";
/// Top-level domains that also end fields and settings.
const WORD_ENDINGS: &str = "cloud dev test testing info app tech online site systems services network email group \
    company digital solutions global private prod zone team space store bank cluster domain office";
const COUNTRY_OR_FILE_ENDINGS: &str = "sh py pl md rs cc ml mk ps pm tf am";
const SECOND_LEVELS: &str = "co com org net gov edu ac or ne go gob gouv mil govt ltd";
const CODE_ROOTS: &str = "spec status metadata data items net kernel vm fs sys proc io org com java javax sun runtime main \
    os fmt errors http sync context reflect testing time self this config args labels annotations resources requests \
    limits user system rd systemd ipv4 ipv6 connection envoy plugins grpc rpc json yaml compute iam process cpu memory local";
const COMPASS_POINTS: [&str; 5] = ["north", "south", "east", "west", "central"];

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub enum Domain {
    /// Every name below it is the software's: API groups, label keys, Go packages, a cluster's Services.
    Software,
    /// Customers and their machines have names below it.
    Shared,
}

pub fn domain(name: &str) -> Option<Domain> {
    if SOFTWARE_DOMAINS.contains(name) {
        return Some(Domain::Software);
    }
    SHARED_DOMAINS.contains(name).then_some(Domain::Shared)
}

/// What the last label of a name with dots suggests.
#[derive(PartialEq)]
pub enum Ending {
    Generic,
    Country,
    CountryOrFile,
    Word,
    File,
    Unknown,
}

pub fn ending(label: &str) -> Ending {
    match label.to_ascii_lowercase().as_str() {
        label if is_in(GENERIC_ENDINGS, label) => Ending::Generic,
        label if is_in(WORD_ENDINGS, label) => Ending::Word,
        label if is_in(COUNTRY_OR_FILE_ENDINGS, label) => Ending::CountryOrFile,
        label if FILE_ENDINGS.contains(label) => Ending::File,
        label if label.len() == 2 && label.bytes().all(|byte| byte.is_ascii_alphabetic()) => Ending::Country,
        _ => Ending::Unknown,
    }
}

pub fn is_certain_ending(label: &str) -> bool {
    matches!(ending(label), Ending::Generic | Ending::Country | Ending::CountryOrFile)
}

/// As `co` in `acme.co.uk`.
pub fn is_second_level(label: &str) -> bool {
    is_in(SECOND_LEVELS, label)
}

/// Field paths, sysctls and packages start with it.
pub fn is_code_root(label: &str) -> bool {
    is_in(CODE_ROOTS, label)
}

pub fn is_ssh_algorithm(name: &str) -> bool {
    name.ends_with("@openssh.com") || name.ends_with("@libssh.org")
}

/// Anyone can keep images there.
pub fn is_registry(host: &str) -> bool {
    let ends = ["quay.io", "docker.io", "ghcr.io", "gcr.io", "azurecr.io", "pkg.dev", "ocir.io", "icr.io", "ecr.aws"];
    ends.iter().any(|end| host.ends_with(end)) || host.contains(".dkr.ecr.")
}

/// Only its vendor's images are there.
pub fn is_vendor_registry(host: &str) -> bool {
    is_in("registry.k8s.io k8s.gcr.io registry.redhat.io registry.access.redhat.com mcr.microsoft.com nvcr.io", host)
}

/// A word of the language, which may be a name in one place and is none in the next.
pub fn is_word(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let stems = ["", "s", "es", "ed", "d", "ing"].into_iter().filter_map(|ending| name.strip_suffix(ending));
    stems.into_iter().any(|stem| ORDINARY_WORDS.contains(stem))
}

/// A name that any cluster may have, such as `api-int`, `master-0` or `us-east-1`.
pub fn is_standard(name: &str) -> bool {
    words(name).into_iter().all(|word| is_standard_word(&name[word]))
}

fn is_standard_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_small_number = letters.is_empty() && word.len() <= 5;
    let is_zone = word.len() <= 2 && word.starts_with(|c: char| c.is_ascii_digit()) || word.len() == 1;
    let place = COMPASS_POINTS.iter().fold(letters, |rest, point| rest.strip_prefix(point).unwrap_or(rest));
    let is_region = place.len() < letters.len() && is_in(" us europe asia", place);
    let is_listed = |word: &str| STANDARD_WORDS.contains(word) || PROJECTS.contains(word);
    is_small_number || is_zone || is_region || is_listed(&word) || word.strip_suffix('s').is_some_and(is_listed)
}

/// `name` without the standard words at its ends, and without the suffix that Kubernetes gave it.
pub fn without_standard_ends(name: &str) -> &str {
    let mut own = words(name).into_iter().filter(|word| {
        let is_suffix = word.start > 0 && is_generated(name[word.clone()].as_bytes());
        !is_suffix && !is_standard_word(&name[word.clone()])
    });
    let first = own.next().unwrap_or_default();
    &name[first.start..own.next_back().map_or(first.end, |last| last.end)]
}
