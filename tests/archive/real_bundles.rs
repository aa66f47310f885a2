//! The counts come from Python's archive modules, with nested archives and compressed files unpacked.

use std::path::Path;

use crate::walk::{Walked, walk_bytes};

fn walk_real(name: &str) -> Walked {
    let bytes = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/bundles").join(name)).unwrap();
    let walked = walk_bytes(name.rsplit('/').next().unwrap(), &bytes);
    assert_eq!(walked.consumed, bytes.len() as u64, "{name}");
    walked
}

fn check(name: &str, files: usize, bytes: usize) {
    let walked = walk_real(name);
    assert_eq!(walked.problems, [], "{name}");
    assert_eq!((walked.files.len(), walked.files.iter().map(|file| file.1.len()).sum()), (files, bytes), "{name}");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn real_bundles_give_all_their_files() {
    check("cluster-info-dump.tar.zst", 37, 1_161_003);
    check("kind-logs.zip", 29, 2_870_396);
    check("log-bundle-4.2-upi.tar.gz", 250, 7_981_883);
    check("logs/journal-rhel9-ten-formats.tar.xz", 10, 7_072_884);
    check("logs/kubelet-klog.log.gz", 1, 470_617);
    check("must-gather-4.18-gcp.tar.gz", 9_748, 171_205_765);
    check("must-gather-4.8-vsphere.tar.xz", 3_681, 76_908_058);
    check("sosreport-rhcos-4.2.tar.xz", 847, 5_790_577);
    check("support-bundle.tar.gz", 221, 1_337_696);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_failed_gather_is_called_empty() {
    let walked = walk_real("must-gather-no-entries.tar.gz");
    assert_eq!(walked.entries.len(), 1);
    assert_eq!(walked.problems[0].message, "must-gather-no-entries.tar.gz is a valid archive with nothing in it.");
}
