//! Finds IP and MAC addresses in each notation.

use super::text::words;
use super::{Found, compile};
use regex::Regex;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

/// A find, and the address in one notation for all.
type Address = (Found, String);

static DOTTED: LazyLock<Option<Regex>> = LazyLock::new(|| compile(r"\d+(?:\.\d+){3,}"));
static REVERSED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compile(
        r"((?:\d{1,3}\.){1,3}\d{1,3})\.(?:in-addr\.arpa|bc\.googleusercontent)|((?:[0-9a-f]\.)+[0-9a-f])\.ip6\.arpa",
    )
});
static IPV6: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compile(r"[0-9a-z]*(?::[0-9a-f]*){2,}[0-9a-z]*|\b(?:f[cde][0-9a-f]{2}|2[0-9a-f]{3})(?:-[0-9a-f]{0,4}){2,7}\b")
});
static MAC_IN_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compile(concat!(
        r"\b([0-9a-f]{4}\.[0-9a-f]{4}\.[0-9a-f]{4})\b",
        r#"|\b(?:enx|wlx|(?:mac|hw|ether)[ _-]?(?:addr|address)?["':= ]+(?:0x)?)([0-9a-f]{12}|[0-9a-f]{6}-[0-9a-f]{6})\b"#
    ))
});

/// Finds may overlap, and the better comes first.
pub fn find(text: &str) -> Vec<Address> {
    let words = words(text);
    [reversed(text), macs(text, &words), dotted(text), ipv6(text), dashed(text, &words)].into_iter().flatten().collect()
}

/// Nothing for an address that is the same everywhere.
fn ip(range: Range<usize>, address: IpAddr) -> Option<Address> {
    let is_mask_or_metadata =
        matches!(address, IpAddr::V4(v4) if matches!(v4.octets(), [0 | 255, ..] | [169, 254, 169, 254]));
    let is_own = !address.is_loopback() && !address.is_unspecified() && !is_mask_or_metadata;
    is_own.then(|| (Found { noun: "address", range }, address.to_string()))
}

fn reversed(text: &str) -> Vec<Address> {
    let finds = REVERSED.iter().flat_map(|regex| regex.captures_iter(text));
    let finds = finds.filter_map(|groups| groups.get(1).or(groups.get(2))).map(|written| {
        let parts: Vec<&str> = written.as_str().rsplit('.').collect();
        let whole = u128::from_str_radix(&parts.concat(), 16).ok().filter(|_| parts.len() == 32);
        let address = whole.map_or_else(|| parts.join("."), |bits| Ipv6Addr::from(bits).to_string());
        (Found { noun: "address", range: written.range() }, address)
    });
    finds.collect()
}

fn dotted(text: &str) -> Vec<Address> {
    let finds = DOTTED.iter().flat_map(|regex| regex.find_iter(text)).filter_map(|written| {
        let parts: Vec<&str> = written.as_str().split('.').collect();
        let octets: Vec<u8> = parts[..4].iter().map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let (before, after) = (&text[..written.start()], &text[written.end()..]);
        let follows_label = before.trim_end_matches([' ', ':', '=', '"']).ends_with("ersion");
        let follows_v = before.strip_suffix('v').is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
        let has_release = after.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        // A fifth number is a port, unless the whole is an OID or a version.
        let is_version = follows_label || follows_v || (octets[0] < 10 && (has_release || parts.len() > 4));
        let range = written.start()..written.start() + parts[..4].join(".").len();
        ip(range, IpAddr::from(<[u8; 4]>::try_from(octets).ok()?)).filter(|_| !is_version)
    });
    finds.collect()
}

fn ipv6(text: &str) -> Vec<Address> {
    let finds = IPV6.iter().flat_map(|regex| regex.find_iter(text)).filter_map(|written| {
        // A label may stand before it, and a port or a colon after it.
        let whole = written.as_str();
        let starts = [0, whole.find(':').map_or(0, |at| at + 1)];
        let ends = [whole.len(), whole.rfind(':').unwrap_or(0)];
        let mut ranges = starts.into_iter().flat_map(|start| ends.map(|end| start..end));
        let (range, address) = ranges.find_map(|range| {
            let part = whole.get(range.clone()).filter(|part| part.contains(|c: char| c.is_ascii_digit()))?;
            Some((range, part.replace('-', ":").parse::<Ipv6Addr>().ok()?))
        })?;
        ip(written.start() + range.start..written.start() + range.end, address.into())
    });
    finds.collect()
}

/// The runs of words that all fit, with one of `separators` between each two.
fn runs<'w>(
    text: &str,
    words: &'w [Range<usize>],
    separators: &[&str],
    fits: impl Fn(&str) -> bool,
) -> Vec<&'w [Range<usize>]> {
    let are_joined = |left: &Range<usize>, right: &Range<usize>| {
        separators.contains(&&text[left.end..right.start]) && fits(&text[left.clone()]) && fits(&text[right.clone()])
    };
    words.chunk_by(are_joined).filter(|run| run.len() > 1).collect()
}

/// Addresses inside names, such as `ip-10-0-1-2`.
fn dashed(text: &str, words: &[Range<usize>]) -> Vec<Address> {
    let runs = runs(text, words, &["-", "_"], |word| word.bytes().all(|byte| byte.is_ascii_digit()));
    let is_date = |run: &[Range<usize>]| run[0].len() == 4 && text[run[0].clone()].starts_with("20");
    let finds = runs.into_iter().filter(|run| !is_date(run)).filter_map(|run| {
        run.windows(4).find_map(|four| {
            let range = four[0].start..four[3].end;
            let address: Ipv4Addr = text[range.clone()].replace(['-', '_'], ".").parse().ok()?;
            let is_labelled = ["ip-", "ip_", "ec2-"].iter().any(|label| text[..range.start].ends_with(label));
            let is_likely = is_labelled || address.is_private() || (run.len() == 4 && address.octets()[0] >= 10);
            ip(range, address.into()).filter(|_| is_likely)
        })
    });
    finds.collect()
}

fn macs(text: &str, words: &[Range<usize>]) -> Vec<Address> {
    let mut ranges = Vec::new();
    for separator in [":", "-", "_"] {
        let is_byte = |word: &str| word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        for run in runs(text, words, &[separator], is_byte) {
            // PXE and DHCP put a type first, a firewall logs two and a type, and InfiniBand's are long. Runs of
            // other lengths are fingerprints.
            match run.len() {
                6 | 7 => ranges.push(run[run.len() - 6].start..run[run.len() - 1].end),
                14 => ranges.extend([run[0].start..run[5].end, run[6].start..run[11].end]),
                20 if text[..run[0].start].ends_with("infiniband ") => ranges.push(run[0].start..run[19].end),
                _ => {}
            }
        }
    }
    let others = MAC_IN_WORDS.iter().flat_map(|regex| regex.captures_iter(text));
    ranges.extend(others.filter_map(|groups| Some(groups.get(1).or(groups.get(2))?.range())));
    let finds = ranges.into_iter().map(|range| {
        let digits = text[range.clone()].replace([':', '-', '_', '.'], "").to_ascii_lowercase();
        (Found { noun: "mac", range }, digits)
    });
    finds.filter(|(_, digits)| !matches!(digits.as_str(), "000000000000" | "ffffffffffff")).collect()
}
