//! Text for a report: one line, without secrets, and with stand-ins for names if the user wants them.

use super::stand_ins::StandIns;
use crate::gate::{Clean, Gate};
use crate::text;

pub struct Redactor<'a> {
    gate: &'a Gate,
    stand_ins: Option<StandIns>,
}

impl<'a> Redactor<'a> {
    pub fn new(gate: &'a Gate, stand_ins: Option<StandIns>) -> Redactor<'a> {
        Redactor { gate, stand_ins }
    }

    /// Remembers the names in `source`, to replace them also where nothing marks them as names.
    pub fn learn(&mut self, source: &str) {
        self.stand_ins.iter_mut().for_each(|stand_ins| stand_ins.learn(source));
    }

    /// The result still needs the escaping of its format.
    pub fn clean(&mut self, source: &str) -> Clean {
        self.gate.clean(source).edited(|clean| {
            let renamed = self.stand_ins.as_mut().map(|stand_ins| stand_ins.apply(clean));
            text::inert(&renamed.as_deref().unwrap_or(clean).replace('\n', " ")).into_owned()
        })
    }

    /// A link is given whole or not at all: with a part removed it would lead nowhere.
    pub fn link(&self, url: &str) -> Option<Clean> {
        let is_odd = |c: char| !c.is_ascii_graphic() || "\"'<>()\\`".contains(c);
        let encode = |c: char| match is_odd(c) {
            true => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
            false => c.to_string(),
        };
        let clean = Some(self.gate.clean(url)).filter(|clean| self.stand_ins.is_none() && **clean == *url)?;
        Some(clean.edited(|url| url.chars().map(encode).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_one_inert_line() {
        let clean = Redactor::new(&Gate::default(), None).clean("password=Tr0ub4dor is\nwrong\u{1b}");
        assert_eq!(&*clean, "password=[password removed] is wrong␛");
    }

    #[test]
    fn a_signed_link_is_left_out() {
        let link = |url| Redactor::new(&Gate::default(), None).link(url);
        assert_eq!(link("g.html#bundle=b.tar%3FX-Amz-Signature%3D0123456789abcdef"), None);
        assert_eq!(link("g (1).html#bundle=b.tar").as_deref(), Some("g%20%281%29.html#bundle=b.tar"));
    }
}
