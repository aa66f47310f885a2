//! Quotas, limit ranges and disruption budgets.

use super::heading;
use crate::object::Draft;
use crate::object::printed::line::{Field, Line};
use crate::object::printed::values::parts;

pub fn quota(all: Field, draft: &mut Draft) {
    draft.set_each("spec.scopes", all.get("Scopes").line, parts(all.get("Scopes").value));
    usage(heading(all, &["Resource", "Used"]).below, draft);
}

fn usage(rows: &[Line], draft: &mut Draft) {
    for row in rows {
        if let [resource, used, hard] = row.words()[..]
            && used.starts_with(|first: char| first.is_ascii_digit())
        {
            draft.set_quota(row.number, resource, used, hard);
        }
    }
}

/// A namespace prints its quotas, each with its name.
pub fn quotas_of_namespace<'a>(all: Field<'a>) -> impl Iterator<Item = (&'a str, Draft)> {
    let quotas = heading(all, &["Resource", "Quotas"]).below.chunk_by(|_, next| next.key() != "Name");
    quotas.filter_map(|lines| {
        let (line, (_, name)) = (lines[0].number, lines[0].pair()?);
        let mut draft = Draft::at_line(line);
        usage(lines, draft.set("metadata.name", line, name));
        Some((name, draft))
    })
}

pub fn limit_range(all: Field, draft: &mut Draft) {
    let mut previous = "";
    for row in heading(all, &["Type", "Resource"]).below.iter().filter(|row| !row.is_rule()) {
        let (line, words) = (row.number, row.words());
        let [kind, resource, amounts @ ..] = &words[..] else { continue };
        if std::mem::replace(&mut previous, kind) != *kind {
            draft.push("spec.limits", line).set("type", line, kind);
        }
        let Some(limit) = draft.last_item("spec.limits") else { continue };
        let keys = ["min", "max", "defaultRequest", "default", "maxLimitRequestRatio"];
        for (key, amount) in keys.iter().zip(amounts).filter(|(_, amount)| **amount != "-") {
            limit.at(key, line).entry(resource, line).put(amount);
        }
    }
}

pub fn budget(all: Field, draft: &mut Draft) {
    draft.copy(all, &[("Min available", "spec.minAvailable"), ("Max unavailable", "spec.maxUnavailable")]);
    draft.set_selector("spec.selector", all.get("Selector").line, all.get("Selector").value);
    let paths = [
        ("Allowed disruptions", "status.disruptionsAllowed"),
        ("Current", "status.currentHealthy"),
        ("Desired", "status.desiredHealthy"),
        ("Total", "status.expectedPods"),
    ];
    draft.copy(all.get("Status"), &paths);
}
