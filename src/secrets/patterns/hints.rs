//! One pass over a text that finds the hints of every form of secret.
//!
//! A pass for each form would take longer than all the rest of a load. An automaton waits for memory at each byte, so
//! this one walks several stretches of the text side by side.

use super::{commands, headers, pairs, shapes};
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::{start, syntax};
use regex_automata::{MatchKind, nfa::thompson};
use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

const LANES: usize = 4;
const MOST_CACHED_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub enum Hint {
    Name,
    EscapedName,
    Program,
    Input,
    Authorization,
    Cookie,
    Ellipsis,
    PrivateKey,
    SecretKind,
    Shape(usize),
}

impl Hint {
    fn index(self) -> usize {
        match self {
            Hint::Name => 0,
            Hint::EscapedName => 1,
            Hint::Program => 2,
            Hint::Input => 3,
            Hint::Authorization => 4,
            Hint::Cookie => 5,
            Hint::Ellipsis => 6,
            Hint::PrivateKey => 7,
            Hint::SecretKind => 8,
            Hint::Shape(index) => 9 + index,
        }
    }
}

/// In the order of their indices. None reaches past the end of a line.
fn sources() -> Vec<String> {
    let own = [
        pairs::HINT,
        pairs::ESCAPED_HINT,
        &commands::programs(),
        commands::INPUT_HINT,
        headers::AUTHORIZATION_HINT,
        headers::COOKIE_HINT,
        "…",
        "PRIVATE KEY",
        r#"kind(?:: |\\*": ?\\*")Secret"#,
    ]
    .map(str::to_owned);
    own.into_iter().chain(shapes::hints().map(str::to_owned)).collect()
}

fn automaton(cache_bytes: usize) -> DFA {
    let config = DFA::config().match_kind(MatchKind::All).cache_capacity(cache_bytes).skip_cache_capacity_check(true);
    let mut builder = DFA::builder();
    builder
        .configure(config)
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false));
    builder.build_many(&sources()).expect("the hints are valid constants")
}

static AUTOMATON: LazyLock<DFA> = LazyLock::new(|| automaton(MOST_CACHED_BYTES));

thread_local!(static CACHE: RefCell<Cache> = RefCell::new(AUTOMATON.create_cache()));

pub struct Hints<'a> {
    pub text: &'a [u8],
    /// The index of a hint and the place of its last byte, in that order.
    found: Vec<(usize, usize)>,
}

impl<'a> Hints<'a> {
    pub fn of(text: &'a [u8]) -> Hints<'a> {
        Hints { text, found: CACHE.with_borrow_mut(|cache| find(&AUTOMATON, cache, text)) }
    }

    /// The last byte of each match.
    pub fn places(&self, hint: Hint) -> impl Iterator<Item = usize> {
        let own = &self.found[self.found.partition_point(|(index, _)| *index < hint.index())..];
        own.iter().take_while(move |(index, _)| *index == hint.index()).map(|(_, place)| *place)
    }

    pub fn has(&self, hint: Hint) -> bool {
        self.places(hint).next().is_some()
    }

    /// The lines that hold a match, without their ends.
    pub fn lines(&self, hint: Hint) -> impl Iterator<Item = Range<usize>> {
        super::lines_at(self.text, self.places(hint))
    }
}

fn find(automaton: &DFA, cache: &mut Cache, text: &[u8]) -> Vec<(usize, usize)> {
    let mut walk = Walk { automaton, cache, text, found: Vec::new() };
    if walk.side_by_side().is_none() {
        walk.found.clear();
        let start = walk.start();
        walk.finish(start, 0..text.len());
    }
    walk.found.sort_unstable();
    walk.found
}

/// Only a limit on clearing the cache, or a byte to quit at, makes a lazy automaton fail.
const NEVER_FAILS: &str = "this automaton never gives up";

struct Walk<'a> {
    automaton: &'a DFA,
    cache: &'a mut Cache,
    text: &'a [u8],
    found: Vec<(usize, usize)>,
}

impl Walk<'_> {
    /// Fails if the cache fills, since clearing it keeps the state of one lane only.
    fn side_by_side(&mut self) -> Option<()> {
        let text = self.text;
        let cut = |lane: usize| text.len().min(super::line_end(text, text.len() * lane / LANES) + 1);
        let starts: [usize; LANES] = std::array::from_fn(|lane| if lane == 0 { 0 } else { cut(lane) });
        let lanes: [&[u8]; LANES] = std::array::from_fn(|lane| &text[starts[lane]..cut(lane + 1)]);
        let shared = lanes.iter().map(|lane| lane.len()).min()?;
        let mut states = [self.start(); LANES];
        let clearings = self.cache.clear_count();
        let mut at = 0;
        while at < shared {
            at = self.glide(&mut states, lanes.map(|lane| &lane[..shared]), at);
            // A tagged state is a match, from which no step is quick.
            while at < shared {
                for lane in 0..LANES {
                    states[lane] = self.step(states[lane], starts[lane] + at);
                    (self.cache.clear_count() == clearings).then_some(())?;
                }
                at += 1;
                if !states.iter().any(LazyStateID::is_tagged) {
                    break;
                }
            }
        }
        for ((state, start), lane) in states.into_iter().zip(starts).zip(lanes) {
            (self.cache.clear_count() == clearings).then_some(())?;
            self.finish(state, start + shared..start + lane.len());
        }
        Some(())
    }

    fn start(&mut self) -> LazyStateID {
        self.automaton.start_state(self.cache, &start::Config::new()).expect(NEVER_FAILS)
    }

    fn finish(&mut self, state: LazyStateID, rest: Range<usize>) {
        let state = rest.clone().fold(state, |state, at| self.step(state, at));
        let last = self.automaton.next_eoi_state(self.cache, state).expect(NEVER_FAILS);
        self.note(last, rest.end);
    }

    /// Steps on for as long as every lane's next state is known, and is no match.
    fn glide(&self, states: &mut [LazyStateID; LANES], lanes: [&[u8]; LANES], from: usize) -> usize {
        let next = |state, byte: &u8| self.automaton.next_state_untagged(self.cache, state, *byte);
        let ([a, b, c, d], mut own, mut at) = (lanes.map(|lane| &lane[from..]), *states, from);
        for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
            let after = [next(own[0], a), next(own[1], b), next(own[2], c), next(own[3], d)];
            if after[0].is_tagged() | after[1].is_tagged() | after[2].is_tagged() | after[3].is_tagged() {
                break;
            }
            (own, at) = (after, at + 1);
        }
        *states = own;
        at
    }

    #[inline(always)]
    fn step(&mut self, state: LazyStateID, at: usize) -> LazyStateID {
        let next = self.automaton.next_state(self.cache, state, self.text[at]).expect(NEVER_FAILS);
        if next.is_match() {
            self.note(next, at);
        }
        next
    }

    /// A match shows one byte after its end.
    fn note(&mut self, state: LazyStateID, end: usize) {
        for nth in 0..if state.is_match() { self.automaton.match_len(self.cache, state) } else { 0 } {
            self.found.push((self.automaton.match_pattern(self.cache, state, nth).as_usize(), end - 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_line_is_found_that_each_hint_finds_alone() {
        let lines = [
            "db_password=x",
            "nothing here",
            "",
            "run oc",
            r#"err="{\"token\":1}" Cookie: a"#,
            "abcdef.0123456789abcdef",
            "abcdef.0123456789abcdefg prooc",
            "Authorization: Bearer x | chpasswd",
            "aBcde-fghij-klmno-pqrst",
        ];
        // The small cache is cleared all the time.
        for automaton in [MOST_CACHED_BYTES, 0].map(automaton) {
            let mut cache = automaton.create_cache();
            let alone: Vec<_> = sources().iter().map(|source| super::super::compile(source)).collect();
            for count in 0..30 {
                let text = lines.iter().cycle().skip(count).take(count).copied().collect::<Vec<_>>().join("\n");
                let line_of = |place: usize| text[..place].matches('\n').count();
                let found = find(&automaton, &mut cache, text.as_bytes());
                let found: BTreeSet<_> = found.into_iter().map(|(hint, place)| (hint, line_of(place))).collect();
                let each = alone
                    .iter()
                    .enumerate()
                    .flat_map(|(hint, regex)| regex.find_iter(text.as_bytes()).map(move |own| (hint, own.start())));
                assert_eq!(found, each.map(|(hint, place)| (hint, line_of(place))).collect(), "{text}");
            }
            assert_eq!(cache.clear_count() > 0, automaton.get_config().get_cache_capacity() == 0);
        }
    }
}
