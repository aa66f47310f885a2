//! Writes made-up bundles: the one behind "Try a sample", what the workers rehearse on, and the building blocks that
//! tests share with them.
//! The engine never imports this module, so it reads the sample like any other upload.

mod bootstrap_host;
mod bundle;
mod gather;
mod install;
mod log;
mod master;
mod moment;
mod passing;
mod pods;
mod vip_taken_early;

pub use bundle::Bundle;
pub use gather::{Container, Gather, Host};
pub use install::Install;
pub use log::{Log, hex_id, uid};
pub use moment::Moment;
pub use pods::pod_list;

/// The file name of [`archive`].
pub const NAME: &str = "log-bundle-20240312094700.tar";

/// The log bundle of an install that never finishes, because a master takes the API VIP too early.
pub fn archive() -> Vec<u8> {
    Install::default().failing().bundle().to_tar()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn occurrences(bundle: &Bundle, text: &str) -> usize {
        bundle.files().map(|(_, bytes)| String::from_utf8_lossy(bytes).matches(text).count()).sum()
    }

    #[test]
    fn the_archive_is_a_small_repeatable_tar_under_its_own_name() {
        let bytes = archive();
        assert!(bytes == archive());
        assert!((1_000_000..2_000_000).contains(&bytes.len()), "{} bytes", bytes.len());
        let mut tar = tar::Archive::new(bytes.as_slice());
        let paths: Vec<_> = tar.entries().unwrap().map(|entry| entry.unwrap().path().unwrap().into_owned()).collect();
        assert!(paths.iter().all(|path| path.starts_with(NAME.trim_end_matches(".tar"))));
        assert!(paths.len() > Install::default().failing().bundle().files().count());
    }

    #[test]
    fn each_story_prints_what_sets_it_apart() {
        let (failing, passing) = (Install::default().failing().bundle(), Install::default().passing().bundle());
        for (text, when_failing, when_passing) in [
            ("Failed to write reload to HAProxy master socket", 54, 54),
            ("Successfully registered node", 3, 3),
            ("_API) Entering MASTER STATE", 2, 2),
            ("is unresponsive as of", 6, 0),
            ("bootkube.service complete", 0, 1),
            ("$", 0, 0),
        ] {
            assert_eq!(
                (occurrences(&failing, text), occurrences(&passing, text)),
                (when_failing, when_passing),
                "{text}"
            );
        }
    }

    #[test]
    fn json_files_parse() {
        for gather in [Install::default().failing(), Install::default().passing()] {
            for (path, bytes) in gather.bundle().files() {
                if (path.ends_with(".json") || path.ends_with(".inspect")) && !bytes.is_empty() {
                    assert!(serde_json::from_slice::<serde_json::Value>(bytes).is_ok(), "{path}");
                }
            }
        }
    }
}
