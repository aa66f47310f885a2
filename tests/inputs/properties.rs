//! Properties that hold for any input. The seed is fixed, so every run tries the same cases.

use gatherscope::sample::Install;
use gatherscope::text;
use gatherscope::time::{DAY, SECOND, Time, stamp};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::pack;
use crate::read::{self, analyze, conclusions, files_of};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

fn install() -> read::Files {
    files_of(&Install::default().failing().bundle(), "")
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn every_form_of_a_time_reads_back(seconds in 1_000_000_000..4_000_000_000_i64, micros in 0..SECOND, wait in 0..364 * DAY) {
        let time = Time(seconds * SECOND + micros);
        let written = |format: &str| time.civil().strftime(format).to_string().into_bytes();
        let stamps = [
            stamp::iso(&written("%Y-%m-%dT%H:%M:%S.%6fZ")).map(|read| read.0),
            stamp::weekday_iso(&written("%a %Y-%m-%d %H:%M:%S.%6f UTC")).map(|read| read.0),
            stamp::syslog(&written("%b %e %H:%M:%S.%6f")).map(|read| read.0),
            stamp::klog(&written("%m%d %H:%M:%S.%6f")).map(|read| read.0),
            stamp::ctime(&written("%a %b %e %H:%M:%S.%6f %Y")).map(|read| read.0),
            stamp::day_first(&written("%d-%m-%Y %H:%M:%S.%6f")).map(|read| read.0),
            stamp::epoch(format!("{seconds}.{micros:06}").as_bytes()).map(|read| read.0),
        ];
        prop_assert_eq!(stamps.map(|stamp| stamp.map(|stamp| stamp.in_year_up_to(time + wait))), [Some(time); 7]);
    }

    #[test]
    fn shown_text_is_inert(characters: Vec<char>, bytes: Vec<u8>) {
        let line = [characters.iter().collect::<String>().as_bytes(), &bytes].concat();
        prop_assert!(!text::display(&line).contains(text::is_unsafe));
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn member_order_changes_nothing(shuffled in Just(install()).prop_shuffle().no_shrink()) {
        prop_assert_eq!(conclusions(&analyze(shuffled)), conclusions(&analyze(install())));
    }

    #[test]
    fn a_cut_at_any_byte_is_reported_and_keeps_what_came_before(share in 0.02..0.98, packing in 0..3) {
        let members = install();
        let archive = match packing {
            0 => read::tar(&members),
            1 => pack::gzip(&read::tar(&members)),
            _ => pack::zip(&read::members(&members)),
        };
        let cut = archive[..(archive.len() as f64 * share) as usize].to_vec();
        let bundle = read::load(vec![("upload".to_owned(), cut)]);
        prop_assert!(bundle.diagnosis.gaps.iter().any(|gap| gap.is_cut_off));
        for file in &bundle.store.files {
            let (_, whole) = members.iter().find(|(path, _)| *path == file.path).unwrap();
            prop_assert!(whole.starts_with(&bundle.store.bytes(file, usize::MAX)), "{}", file.path);
        }
    }
}
