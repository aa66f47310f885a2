//! What each collector writes, by the path below its top folder. Nothing else is packed.

use super::entries::Entry;
use regex::{Regex, RegexBuilder};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    /// What one must-gather image, `oc adm inspect` or HyperShift's dump writes.
    MustGather,
    /// The folder in which `oc adm must-gather` makes one folder for each image.
    MustGatherTop,
    Bootstrap,
    Sosreport,
    GatherExtra,
}

/// Matches a pattern in which spaces mean nothing, and compiles it once.
macro_rules! is_match {
    ($text:expr, $pattern:literal) => {{
        static REGEX: LazyLock<Regex> =
            LazyLock::new(|| RegexBuilder::new(&format!($pattern)).ignore_whitespace(true).build().expect("a pattern"));
        REGEX.is_match($text)
    }};
}

/// A folder that is named for an image's reference.
const IMAGE: &str = r"([^/]*-sha256-[^/]+ | (quay|registry|image-registry|docker|ghcr|gcr)-[^/]+)/";
const COLLECTOR_FILE: &str =
    r"(timestamp | version | event-filter\.html | (must-)?gather[^/]*\.logs? | aggregated-discovery-apis?\.yaml)$";

pub fn is_image_folder(name: &str) -> bool {
    is_match!(name, "^{IMAGE}$")
}

impl Layout {
    /// The top folder and the layout of the bundle that this file gives away. A folder's name alone gives away none.
    pub fn marked_by(entry: &Entry) -> Option<(&str, Layout)> {
        let starts = entry.name.match_indices('/').map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).filter(|_| !entry.is_special).find_map(|start| {
            let (top, path) = entry.name.split_at(start);
            let layout = if is_match!(
                path,
                r"^(cluster-scoped-resources | namespaces/[^/]+)/(pods|core|apps|batch|autoscaling|policy|[^/]+\.[^/]+)/."
            ) {
                Layout::MustGather
            } else if is_match!(path, "^(bootstrap | control-plane/[^/]+)/journals/") {
                Layout::Bootstrap
            } else if path.starts_with("sos_commands/") {
                Layout::Sosreport
            } else if path == "pods.json" && entry.path.with_file_name("nodes.json").exists() {
                Layout::GatherExtra
            } else {
                return None;
            };
            Some((top, layout))
        })
    }

    /// Whether `entry`, at `path` below the top folder, is the collector's.
    pub fn holds(self, path: &str, entry: &Entry) -> bool {
        match self {
            Layout::MustGather => is_match!(
                path,
                r"^({COLLECTOR_FILE} | namespaces/[^/]+/($ | [^/]+\.yaml$ | [^/]+/) | cluster-scoped-resources/($ | [^/]+/)
                | nodes/($ | debug$ | [^/]+/) | monitoring/($ | (prometheus|alertmanager|metrics)/ | alert[^/]*$)
                | (audit_logs | etcd_info | host_service_logs | ingress_controllers | insights-data | istio | static-pods
                  | machine_config_\w+ | network_logs | pod_network_connectivity_check | web_hooks | windows_node_logs
                  | workload_partitioning | hostedcluster-[^/]+ | external-infra-clusters)/)"
            ),
            // Each product's image makes folders of its own choosing.
            Layout::MustGatherTop => is_match!(path, r"^({COLLECTOR_FILE} | {IMAGE}({COLLECTOR_FILE} | [^/]+/))"),
            Layout::Bootstrap => is_match!(
                path,
                r"^((failed-units\.txt | gather\.log | [^/]+-serial\.log)$
                | (bootstrap | control-plane | rendered-assets | resources | unit-status | serial | clusterapi
                  | log-bundle-bootstrap)/)"
            ),
            Layout::Sosreport => is_match!(
                path,
                r"^((version\.txt | environment)$ | (sos_\w+ | boot | etc | lib | lib64 | proc | run | sys | usr | var)/)"
            ),
            Layout::GatherExtra => {
                is_match!(path, r"^((audit_logs|inspect|junit|metrics|network|nodes|oc_cmds|pods)/ | [^/]+\.json\.gz$)")
                    || (is_match!(path, r"^[^/]+\.json$") && !entry.is_special && is_oc_output(&head(&entry.path)))
            }
        }
    }
}

/// `oc get` leaves an empty file when it fails.
fn is_oc_output(text: &str) -> bool {
    text.is_empty() || text.contains("\"apiVersion\"") || text.contains("\"items\"")
}

/// Whether a file is there to hold credentials. People leave these inside a collector's folders too.
pub fn is_credential(path: &str, entry: &Entry) -> bool {
    // A namespace, a pod or an object can be called `auth` or `kubeconfig`, so the extension counts.
    let is_named_so = is_match!(
        path,
        r"(^|/)(\.[^/]+/ | (\.[^/]+ | auth/[^/.]+ | [^/.]*kubeconfig[^/.]* | kubeadmin-password | id_(rsa|dsa|ecdsa|ed25519)
        | pull[-_]?secret(\.json|\.txt)? | install-config\.yaml[^/]* | [^/]+\.(env|key|p12|pfx|kubeconfig|tfstate|tfvars(\.json)?))$)"
    );
    // bootkube marks its finished stages with hidden files.
    (is_named_so && !path.ends_with(".done")) || {
        let text = head(&entry.path);
        is_match!(&text, r"\A\s*-----BEGIN[A-Z\ ]*PRIVATE\ KEY")
            || (is_match!(&text, r#"(?m)^(clusters: | \ {{0,4}}"clusters":)"#)
                && is_match!(&text, r#"(?m)^(users: | contexts: | \ {{0,4}}"(users|contexts)":)"#))
    }
}

fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(32 << 10).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
