//! Bundles that were dropped together may show one cluster at different times. The earlier ones are history.

use crate::layout::{Kind, Purpose};
use crate::rules::Target;
use crate::rules::fact::{Fact, Milestone};
use crate::store::{File, FileFindings, Store};

/// A bootstrap that finished is over, once a later collector has seen the cluster that it made.
/// So is an Insights archive beside such a collection, which holds all that it does and more.
pub fn mark(store: &mut Store, findings: &FileFindings) {
    let files = || store.files.iter().zip(findings);
    let is_collected = |file: &File| {
        matches!(file.place.bundle, Some(Kind::Inspect | Kind::GatherExtra))
            && matches!(&file.place.purpose, Purpose::Objects(kind) if kind == "ClusterOperator")
    };
    if !files().any(|(file, blocks)| is_collected(file) && blocks.iter().any(|block| !block.parsed.objects.is_empty()))
    {
        return;
    }
    let has_finished = files()
        .filter(|(file, _)| file.place.bundle == Some(Kind::Bootstrap))
        .flat_map(|(_, blocks)| blocks.iter().flat_map(|block| &block.series))
        .any(|series| series.target == Target::Fact(Fact::Milestone(Milestone::Complete)));
    for file in &mut store.files {
        file.place.is_history |=
            file.place.bundle == Some(Kind::Insights) || (has_finished && file.place.bundle == Some(Kind::Bootstrap));
    }
}
