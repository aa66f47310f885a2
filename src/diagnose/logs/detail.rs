//! How much a message that no rule knows says about why something failed.

/// From the least to the most use to someone who looks for a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// It says that something ended or failed, and leaves the reason to another line.
    Vague,
    Neutral,
    /// It tells of waiting for something else, which is then the better lead.
    Wait,
    Error,
    /// It names what is wrong: a file, a value, a permission.
    Specific,
}

const VAGUE: &str = "exit status|exit code|exited with|exiting|shutting down|usage:|flags:|context canceled|signal sigsegv|\
    failed to complete the change|failed to apply using terraform|failed to read tfstate|errors occurred|error occurred:|\
    error applying plan|see above|for more information|for details|for further details|unknown error|status code: 40|\
    not functioning properly|accessible for troubleshooting|troubleshooting-install|wait-for install-complete|\
    this error usually happens|attempted to gather|failed to gather|failed with result|entered failed state|\
    traceback (most recent call last)|error syncing pod|error: imagepullbackoff|error: errimagepull|\
    installation failed|failed to initialize the cluster|res=failed|is degraded|is failing|unknown desc =|\
    process exited, code=*status=";

const WAITING: &str = "deadline exceeded|timed out|timeout|connection refused|connection reset|no route to host|unexpected eof|\
    : eof|waiting for|waiting on|leader election|leaderelection|not ready|notready|unavailable|not available|not yet available|\
    no endpoints|no subsets|is not healthy|unhealthy|crashloop|crash loop|crashed|is terminated|is waiting|minimum availability|\
    minimumreplicas|pods available|replicas|rollout|not making progress|progress deadline|probe failed|probe error|readiness probe|\
    liveness probe|back-off|stopped posting|unable to handle the request|members are available|bad gateway|status 503|'503|\
    containers with unready|missing operand|missing required resources|missingstaticpod|pods \"*\" not found|node \"*\" not found|\
    are at revision|failing on revision|no status available|not admitted|no admitted|still updating|has not completed|\
    the object has been modified|has not progressed|connection lost|broken pipe|could not find the requested resource";

const SPECIFIC: &str = "no such file|no such device|not a directory|is a directory|file exists|already exists|command not found|\
    executable file not found|permission denied|accessdenied|access denied|not permitted|not authorized|not allowed|read-only file|\
    invalid|illegal|malformed|unsupported|not supported|unrecognized|unknown flag|unknown field|unknown option|undefined|mismatch|\
    incorrect|insufficient|missing |must be|must not|must have|is required|are required|cannot parse|failed to parse|unmarshal|\
    syntax error|nil pointer|out of range|does not exist|does not match|duplicate|too many|too large|too small|exceeds|corrupt";

const ERROR: &str = "error|fail|fatal|cannot|can't|could not|couldn't|unable|denied|not found|no such|refus|exception|abort|\
    unexpected|degraded|rejected|forbidden|panic";

/// Where the last of the phrases ends. A `*` in a phrase is any text.
fn last_end(lower: &str, phrases: &str) -> Option<usize> {
    let end = |phrase: &str| match phrase.split_once('*') {
        Some((head, tail)) => lower.rfind(tail).filter(|&at| lower[..at].contains(head)).map(|at| at + tail.len()),
        // Most phrases are absent, which the search forwards tells far sooner.
        None => crate::text::find(lower.as_bytes(), phrase.as_bytes())
            .and_then(|_| Some(lower.rfind(phrase)? + phrase.len())),
    };
    phrases.split('|').filter_map(end).max()
}

/// Errors are nested, so the phrase that comes last decides.
pub fn detail(text: &str) -> Detail {
    let lower = text.trim().to_lowercase();
    let said = [(WAITING, Detail::Wait), (SPECIFIC, Detail::Specific)];
    let reason = said.into_iter().filter_map(|(phrases, detail)| Some((last_end(&lower, phrases)?, detail))).max();
    let vague = last_end(&lower, VAGUE);
    match (reason, vague) {
        _ if lower.len() < 8
            || ["[signal ", "reason:", "time=", "failed units:", "job for "]
                .iter()
                .any(|start| lower.starts_with(start)) =>
        {
            Detail::Vague
        }
        (_, Some(_)) if lower.contains("tfstate") => Detail::Vague,
        (Some((_, detail)), _) => detail,
        // A wrapper's words may be followed by the reason, or follow a long one.
        (None, Some(end)) if lower.len() - end < 24 && (lower.len() < 90 || is_installer_wrapper(&lower)) => {
            Detail::Vague
        }
        (None, Some(_)) if is_installer_advice(&lower) => Detail::Vague,
        _ if last_end(&lower, ERROR).is_some() => Detail::Error,
        _ => Detail::Neutral,
    }
}

fn is_installer_wrapper(lower: &str) -> bool {
    lower.contains("failed to generate asset")
}

fn is_installer_advice(lower: &str) -> bool {
    last_end(
        lower,
        "troubleshooting|usually happens|wait-for install-complete|not functioning properly|attempted to gather",
    )
    .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_clause_decides() {
        for (text, expected) in [
            ("cannot scale replicas: invalid value -3", Detail::Specific),
            ("invalid answer from the peer: connection refused", Detail::Wait),
            ("helper: exit status 1", Detail::Vague),
            ("cp: cannot stat '/a': No such file or directory: exit status 1", Detail::Specific),
            ("exit status 2: the ledger could not be sealed by its last owner", Detail::Error),
            ("pods \"etcd-m0\" not found", Detail::Wait),
            ("serving on port 8443", Detail::Neutral),
        ] {
            assert_eq!(detail(text), expected, "{text}");
        }
    }
}
