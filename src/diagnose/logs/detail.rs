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
    installation failed|failed to initialize the cluster|res=failed|is degraded|is failing|unknown desc =";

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
        None => lower.rfind(phrase).map(|at| at + phrase.len()),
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

/// The message without the level and the wrappers that only say who passed it on.
pub fn core(text: &str) -> &str {
    // The scheduler ends with why evicting other pods would not help.
    let mut rest = text.split(" preemption: ").next().unwrap_or(text).trim();
    for _ in 0..12 {
        let after_level = ["FATAL ", "ERROR ", "ERROR: ", "Error: ", "error: ", "Message: ", "message: ", "* "]
            .iter()
            .find_map(|level| rest.strip_prefix(level));
        let after_wrapper = rest
            .split_once(": ")
            .filter(|(head, _)| {
                ["failed to fetch", "failed to generate asset", "failed to load asset", "command failed"]
                    .iter()
                    .any(|wrapper| head.starts_with(wrapper))
            })
            .map(|(_, inner)| inner);
        match after_header(rest)
            .or(after_level)
            .or(after_wrapper)
            .map(str::trim_start)
            .filter(|inner| inner.len() >= 12)
        {
            Some(inner) => rest = inner,
            None => break,
        }
    }
    rest
}

/// A pasted line that has lost its time still starts with `program[pid]: ` or klog's `file.go:12] `.
fn after_header(text: &str) -> Option<&str> {
    let (head, rest) = text.split_once(']').filter(|(head, _)| head.len() < 90 && !head.contains(": "))?;
    let before_number = head.trim_end_matches(|last: char| last.is_ascii_digit());
    match rest.strip_prefix(": ") {
        _ if before_number.len() == head.len() => None,
        Some(rest) => before_number.strip_suffix('[').filter(|tag| tag.matches('.').count() < 2).map(|_| rest),
        None => before_number.ends_with(".go:").then_some(rest),
    }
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

    #[test]
    fn wrappers_are_peeled() {
        assert_eq!(
            core("FATAL failed to fetch Cluster: failed to generate asset \"X\": no zone has room"),
            "no zone has room"
        );
        assert_eq!(core("sealer[41]: F0305 10:00:07.1 41 main.go:9] no zone has room"), "no zone has room");
        assert_eq!(core("spec.compute.zones[2]: no zone has room"), "spec.compute.zones[2]: no zone has room");
        assert_eq!(core("Error: EOF"), "Error: EOF");
    }
}
