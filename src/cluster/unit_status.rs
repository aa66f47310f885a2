//! What `systemctl status` says of each unit.

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Running,
    /// It should run all the time, and ended without an error.
    Stopped,
    Failed,
}

#[derive(Debug, PartialEq)]
pub struct UnitStatus {
    /// Without `.service`.
    pub name: String,
    pub activity: Activity,
    /// The `Active:` line.
    pub line: u32,
    /// The host that the journal lines beneath it name.
    pub host: String,
}

/// Any other unit may be dead because its work is done.
const DAEMONS: &str = "kubelet crio containerd docker cri-docker etcd kube-apiserver kube-controller-manager kube-scheduler \
    kube-proxy k3s k3s-agent rke2-server rke2-agent openvswitch ovs-vswitchd ovsdb-server";

pub fn read(printed: &str) -> Vec<UnitStatus> {
    let (mut found, mut heading, mut is_enabled) = (Vec::<UnitStatus>::new(), None, false);
    for (line, number) in printed.lines().map(str::trim).zip(1..) {
        let mut words = line.split_whitespace();
        if let Some(name) = words.clone().take(2).find_map(|word| word.strip_suffix(".service")) {
            heading = Some(name);
        } else if line.starts_with("Loaded: ") {
            is_enabled = line.contains("; enabled");
        } else if let Some((state, name)) = line.strip_prefix("Active: ").zip(heading) {
            let is_daemon = DAEMONS.split_whitespace().any(|own| own == name);
            let activity = match state.split_whitespace().next() {
                Some("active") => Activity::Running,
                Some("failed") => Activity::Failed,
                Some("activating") if state.contains("auto-restart") => Activity::Failed,
                Some("inactive") if is_daemon && (is_enabled || state.contains(" since ")) => Activity::Stopped,
                _ => continue,
            };
            found.push(UnitStatus { name: text::one_line(name), activity, line: number, host: String::new() });
        } else if let Some(last) = found.last_mut().filter(|last| last.host.is_empty())
            && words.nth(2).is_some_and(|time| time.matches(':').count() == 2)
        {
            last.host = words.next().unwrap_or_default().to_owned();
        }
    }
    found
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const PRINTED: &str = "$ systemctl status kubelet crio-wipe docker crio
○ kubelet.service - Kubernetes Kubelet
     Loaded: loaded (/etc/systemd/system/kubelet.service; enabled; preset: disabled)
     Active: inactive (dead) since Tue 2024-03-05 10:00:00 UTC; 2min ago

Mar 05 10:00:00 worker-a systemd[1]: Stopped Kubernetes Kubelet.
○ crio-wipe.service - CRI-O Auto Update Script
     Loaded: loaded (/usr/lib/systemd/system/crio-wipe.service; enabled; preset: disabled)
     Active: inactive (dead) since Tue 2024-03-05 08:00:00 UTC; 2h ago
○ docker.service - Docker
     Loaded: loaded (/usr/lib/systemd/system/docker.service; disabled; preset: enabled)
     Active: inactive (dead)
× crio.service - Container Runtime
     Loaded: loaded (/usr/lib/systemd/system/crio.service; enabled; preset: disabled)
     Active: failed (Result: exit-code) since Tue 2024-03-05 09:59:00 UTC; 3min ago
";

    #[test]
    fn only_a_daemon_that_should_run_is_stopped() {
        let status = |name: &str, activity, line, host: &str| UnitStatus {
            name: name.into(),
            activity,
            line,
            host: host.into(),
        };
        let expected = [status("kubelet", Activity::Stopped, 4, "worker-a"), status("crio", Activity::Failed, 15, "")];
        for saved in [
            PRINTED.to_owned(),
            PRINTED.replace('\n', "\r\n"),
            PRINTED.replace("     ", "\t"),
            PRINTED.replace(['○', '×'], "*"),
        ] {
            assert_eq!(read(&saved), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(14), ..ProptestConfig::default() })]

        #[test]
        fn garbled_output_cites_only_lines_that_give_a_state(cut in 0..PRINTED.len(), at in 0..PRINTED.len(), byte: u8) {
            let mut bytes = PRINTED.as_bytes().to_vec();
            bytes[at] = byte;
            let printed = text::decode(&bytes[..cut]);
            for status in read(&printed) {
                prop_assert!(printed.lines().nth(status.line as usize - 1).unwrap().contains("Active: "));
            }
        }
    }
}
