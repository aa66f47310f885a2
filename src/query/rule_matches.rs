//! What one rule matched in the bundle, for the user who is trying it.

use super::overview::FindingRow;
use super::{Bundle, Query};
use crate::rules::Target;
use serde::{Deserialize, Serialize};

/// Takes the rule's id.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetRuleMatches(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleMatches {
    /// Lines can match and still give no finding, as when the rule asks for an order of events.
    pub lines: u64,
    pub findings: Vec<FindingRow>,
}

impl Query for GetRuleMatches {
    /// Nothing, if the rule is not in use.
    type Reply = Option<RuleMatches>;

    fn answer(&self, bundle: &Bundle) -> Option<RuleMatches> {
        let (own, rule) = bundle.rules.rules.iter().zip(0..).find(|(rule, _)| rule.id == self.0)?;
        let series = (0..own.blocks.len() as u16).flat_map(|block| bundle.cluster.hits.of(Target::Hit { rule, block }));
        let findings = bundle.diagnosis.findings.iter().filter(|finding| finding.rule == own.id);
        Some(RuleMatches {
            lines: series.flat_map(|series| series.marks.iter()).map(|mark| u64::from(mark.count)).sum(),
            findings: findings.map(|finding| FindingRow::of(bundle, finding, 0)).collect(),
        })
    }
}
