mod forms;

use super::*;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use std::io::Write;

/// Made-up key material. It is computed, so that no scanner takes this file for a leak.
fn random(seed: u64, bytes: usize) -> String {
    let byte = |index: usize| xxhash_rust::xxh3::xxh3_64(format!("{seed} {index}").as_bytes()) as u8;
    STANDARD.encode((0..bytes).map(byte).collect::<Vec<_>>())
}

/// A text with `§` where the secret stands, the secret, and its kind.
fn cases() -> Vec<(String, String, Kind)> {
    let part = |json: &str| URL_SAFE_NO_PAD.encode(json);
    let web_token = format!("{}.{}.c2lnbmVk", part(r#"{"alg":"RS256"}"#), part(r#"{"sub":"builder"}"#));
    let pem = format!("-----BEGIN EC {0}-----\n§\n-----END EC {0}-----", "PRIVATE KEY");
    [
        (r#"{"auths":{"r.example.com":{"auth":"§"}}}"#, STANDARD.encode("me:open"), Kind::PullSecret),
        (&pem, format!("{}\n{}", random(1, 48), random(2, 7)), Kind::PrivateKey),
        ("request with § failed", web_token, Kind::Token),
        ("oc login with § now", format!("sha256~{}", &random(6, 36).replace(['+', '/'], "_")[..43]), Kind::Token),
        ("Authorization: Bearer §", "opensesame".into(), Kind::Token),
        ("  httpSecret: §", "0a1b".repeat(32), Kind::Token),
        ("secret: §", "Zq8vLm2Xw9".into(), Kind::Token),
        ("proxy http://me:§@proxy.example.com:3128 refused", "p@ss-w0rd".into(), Kind::Password),
        (r#"user: "kubeadmin", and password: "§""#, "two words".into(), Kind::Password),
        ("log in with § soon", "aB3de-Fg4hi-jK5mn-Pq6rs".into(), Kind::Password),
        ("&Login{OldPassword:nil,Password:§ }", "Zq8vLm2Xw9".into(), Kind::Password),
        ("FLAG: --storage-driver-password=\"§\"", "rooted9".into(), Kind::Password),
        ("connect password=§ host=db", "swordfish".into(), Kind::Password),
        ("    auth_pass §", "larch_api_vip".into(), Kind::Password),
        ("- name: DB_PASSWORD\n  value: §", "swordfish".into(), Kind::Password),
        ("\"name\": \"DB_PASSWORD\",\n  \"value\": \"§\"", "swordfish".into(), Kind::Password),
        ("core:§:19000", "$6$salt$0123456789abcdef".into(), Kind::PasswordHash),
        ("the key § is unknown", format!("AKIA{}", "Q7".repeat(8)), Kind::CloudKey),
        ("aws_secret_access_key = §", random(3, 30), Kind::CloudKey),
        ("GET /b?X-Amz-Signature=§&x=1", "0f".repeat(32), Kind::CloudKey),
    ]
    .map(|(text, secret, kind)| (text.to_owned(), secret, kind))
    .into()
}

fn json(text: &str) -> String {
    let quoted = serde_json::to_string(text).unwrap();
    quoted[1..quoted.len() - 1].to_owned()
}

fn percent(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn secret_ranges(line: &str) -> Vec<Range<usize>> {
    find(line).into_iter().map(|secret| secret.range).collect()
}

fn kinds_in_block(text: &str) -> Vec<Kind> {
    let mut kinds = Vec::new();
    each_in_block(format!("before\n{text}\nafter\n").as_bytes(), |_, kind| kinds.push(kind));
    kinds
}

#[test]
fn exactly_the_secret_is_found_however_it_is_escaped() {
    let escapes: [fn(&str) -> String; 5] =
        [str::to_owned, json, |text| json(&json(text)), percent, |text| percent(&json(text))];
    for (template, secret, kind) in cases() {
        for escape in escapes {
            let text = escape(&template.replace('§', &secret));
            let found: Vec<_> = find(&text).into_iter().map(|own| (text[own.range].to_owned(), own.kind)).collect();
            assert_eq!(found, [(escape(&secret), kind)], "{text}");
            assert!(kinds_in_block(&text).contains(&kind), "{text}");
        }
    }
}

#[test]
fn base64_that_holds_a_secret_goes_whole() {
    for (template, secret, kind) in cases() {
        let plain = template.replace('§', &secret);
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(plain.as_bytes()).unwrap();
        let once = STANDARD.encode(&plain);
        for encoded in [STANDARD.encode(&once), STANDARD.encode(gzip.finish().unwrap()), once] {
            let text = format!("source: data:;base64,{encoded} end");
            assert_eq!(find(&text), [Secret { range: 21..21 + encoded.len(), kind }], "{plain} as {encoded}");
            assert!(kinds_in_block(&text).contains(&kind), "{text}");
        }
    }
}

#[test]
fn pieces_of_a_secret_are_found_without_their_label() {
    let pull_secret = STANDARD.encode(format!(r#"{{"auths":{{"r.example.com":{{"auth":"{}"}}}}}}"#, random(4, 60)));
    let tails = (60..64).map(|cut| ("… ", pull_secret[cut..].to_owned(), ""));
    let key_lines = (0..2000).map(|seed| ("    ", random(seed, 48), ""));
    let others = [("http://me:", "swordfi".to_owned(), "…"), ("\"password\":\"", "sword".to_owned(), "")];
    for (before, piece, after) in tails.chain(key_lines).chain(others) {
        let found = secret_ranges(&format!("{before}{piece}{after}"));
        assert_eq!(found.first(), Some(&(before.len()..before.len() + piece.len())), "{piece}");
    }
    assert_eq!(find_after("- name: API_TOKEN", "  value: k3y4Me99"), [Secret { range: 9..17, kind: Kind::Token }]);
}

#[test]
fn what_only_looks_secret_stays() {
    let certificate = format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----", random(5, 48));
    for text in [
        &format!("quay.io/app@sha256:{}", "9f".repeat(32)),
        &format!("cri-o://{}", "c4".repeat(32)),
        "uid: 0b0e7d52-63a4-4a0c-9d6e-2f1f3f0c8a11",
        r#"secret "pull-secret" not found"#,
        r#"secret="openshift-config/pull-secret" secretName: etcd-all-certs"#,
        "automountServiceAccountToken: false",
        "failed to fetch token: connection refused",
        "cannot read password: permission denied",
        "invalid bearer token, Basic authentication is off",
        "password: ${PASSWORD} token=$(cat /run/token) password: <redacted>",
        &format!("password: {}", STANDARD.encode("23 bytes long")),
        "NodeInstallerDegraded_InstallerPodFailed::StaticPodsDegraded",
        "https://[fd00::1]:6443/apis/v1 and https://api.example.com:6443/x@y",
        "operator.openshift.io/dep-apiserver.etcd-client.secret: 7Fq5Rg==",
        "&Pod{AutomountServiceAccountToken:nil,Tolerations:[]Toleration{},Token:*false,Host:a1}",
        "\"dockerPullSecret\": map[string]any{",
        "reason: RouterCerts_NoRouterCertSecret::WellKnownReadyController_SyncError",
        "ns/cookie-secret: object \"ns\"/\"cookie-secret\" not registered",
        "FLAG: --storage-driver-password=\"root\"",
        "Bearer sha256~REDACTED",
        "Truncating auth_pass to 8 characters",
        &format!("pullSecret: {}", STANDARD.encode("REDACTED")),
        &format!("continueToken: {}", STANDARD.encode(r#"{"v":"meta.k8s.io/v1","rv":45,"start":"/a"}"#)),
        &format!("-----BEGIN CERTIFICATE REQUEST-----\n{}\n", STANDARD.encode("shift-apiserver:authenticator0Y")),
        "pod/larch-x7k2p-infra-bcdfg",
        &json(&certificate),
        &format!("ca.crt: {}", STANDARD.encode(&certificate)),
    ] {
        assert_eq!(find(text), [], "{text}");
    }
}

#[cfg(not(target_arch = "wasm32"))]
proptest::proptest! {
    #[test]
    fn ranges_are_ordered_and_cut_no_character(text in r#"(password|token|://|[:=@"\\%… \n]|é|%C3|H4sI|[A-Za-z0-9]{1,20}){0,30}"#) {
        let ranges = secret_ranges(&text);
        assert!(ranges.iter().all(|range| text.get(range.clone()).is_some_and(|secret| !secret.is_empty())));
        assert!(ranges.windows(2).all(|pair| pair[0].end < pair[1].start));
        kinds_in_block(&text);
    }
}
