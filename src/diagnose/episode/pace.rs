//! Whether something comes back at a steady pace.

use crate::time::{MINUTE, SECOND, Time};

/// So many steady times are no accident, among however many writers.
const CONVINCING: usize = 8;

/// The pace of the busiest writer. Each writer's times are in order.
pub fn period(mut writers: Vec<&[Time]>) -> Option<i64> {
    writers.sort_by_key(|times| times.len());
    let all: usize = writers.iter().map(|times| times.len()).sum();
    let busiest = writers.pop()?;
    // Among hundreds of writers, one has a few evenly spaced times by chance.
    let is_telling = busiest.len() >= CONVINCING || busiest.len() * 20 >= all;
    let is_shared =
        |pace| writers.iter().rev().take(2).all(|times| steady_pace(times).is_some_and(|own| is_near(own, pace)));
    steady_pace(busiest).filter(|pace| is_telling || is_shared(*pace))
}

fn is_near(gap: i64, pace: i64) -> bool {
    (gap - pace).abs() <= (pace / 8).max(SECOND)
}

/// The pace at which bursts come, or else single events, if it is steady.
fn steady_pace(times: &[Time]) -> Option<i64> {
    [2 * MINUTE, SECOND + SECOND / 2].into_iter().find_map(|pause| {
        let starts: Vec<Time> =
            times.chunk_by(|earlier, later| *later - *earlier < pause).map(|burst| burst[0]).collect();
        let mut gaps: Vec<i64> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        let median = *gaps.get(gaps.len() / 2).filter(|_| gaps.len() >= 2)?;
        let steady = gaps.iter().filter(|gap| is_near(**gap, median)).count();
        (steady * 4 >= gaps.len() * 3).then_some((median + SECOND / 2) / SECOND * SECOND)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_steady_writer_among_many_sets_no_pace_unless_others_share_it() {
        let (steady, uneven) = ([0, 18, 36].map(|at| Time(at * MINUTE)), [0, 5, 50].map(|at| Time(at * MINUTE)));
        let among = |others: &[Time], count| period([vec![others; count], vec![&steady[..]]].concat());
        assert_eq!(among(&uneven, 2), Some(18 * MINUTE));
        assert_eq!(among(&uneven, 200), None);
        assert_eq!(among(&steady, 200), Some(18 * MINUTE));
    }
}
