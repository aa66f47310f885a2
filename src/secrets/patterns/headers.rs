//! HTTP's authorization and cookies.

use super::super::{Kind, Secret};
use super::{captured, compile, is_among, lines_with, values};

const COOKIE_ATTRIBUTES: &str = "path domain expires max-age samesite priority version comment mstshash";

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let mut add = |range| found.push(Secret { range, kind: Kind::Token });
    for hit in regex!(r"(?i:bearer|authorization)|Basic").find_iter(text) {
        let rest = hit.start()..text.len();
        let labelled = regex!(
            r#"^(?i)authorization["']?(?:[:=]|,| =>?)(?:[ \[{"']|u'|\]string)*(?:bearer|basic|token|negotiate|ntlm|apikey|splunk|ssws|oauth)\s+([\w.~+/=-]+)"#
        );
        let bare = regex!(r"^(?:[Bb]earer|BEARER|Basic)\s+([\w.~+/=-]{8,})");
        captured(labelled, text, rest.clone())
            .take(1)
            .filter(|own| values::is_value(&text[own.clone()]))
            .for_each(&mut add);
        captured(bare, text, rest).take(1).filter(|own| values::is_unlike_words(&text[own.clone()])).for_each(&mut add);
    }
    for line in lines_with(regex!(r"(?i:cookie)|curl "), text) {
        let header = regex!(r#"(?:(?i:cookies?)["']?[:= ]|curl [^|]*? -b )(?:[ \[{"']|\]string)*"#);
        for header in header.find_iter(&text[line.clone()]) {
            let mut at = line.start + header.end();
            while let Some(pair) = regex!(r#"^([\w.-]+)=(?:"([^"\s;]+)"|([^\s;,"'\\\]}]*)(?:, [^;"]* GMT)?)(; ?)?"#)
                .captures(&text[at..line.end])
            {
                let value =
                    pair.get(2).or(pair.get(3)).filter(|value| value.len() >= 8 && values::is_value(value.as_bytes()));
                if let Some(value) = value.filter(|_| !is_among(&pair[1], COOKIE_ATTRIBUTES)) {
                    add(at + value.start()..at + value.end());
                }
                if pair.get(4).is_none() {
                    break;
                }
                at += pair[0].len();
            }
        }
    }
}
