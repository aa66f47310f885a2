//! Says what a file looks like, for the message about something that is no bundle.

use super::binary::is_binary;
use super::decoders::Compression;
use super::sniff::{self, HEAD, Packing};
use crate::text;

/// Enough of a saved page to reach its form behind the style sheets.
const PAGE_HEAD: usize = 64 << 10;

/// What these first bytes look like, as a noun phrase. It looks at 64 KiB at most.
pub fn describe(head: &[u8]) -> &'static str {
    let page = &head[..head.len().min(PAGE_HEAD)];
    let head = &head[..head.len().min(HEAD)];
    match sniff::packing(head) {
        Some(Packing::Tar) => return "a tar archive",
        Some(Packing::Zip) => return "a zip archive",
        Some(Packing::Compressed(Compression::Xz)) => return "xz-compressed data",
        Some(Packing::Compressed(Compression::Zstd)) => return "zstd-compressed data",
        Some(Packing::Compressed(Compression::Bzip2)) => return "bzip2-compressed data",
        Some(Packing::Compressed(_)) => return "gzip-compressed data",
        None => {}
    }
    match head {
        [] => "an empty file",
        _ if is_binary(head) => binary_format(head).unwrap_or("binary data"),
        _ if page.iter().all(|&byte| byte == 0) => "a run of zero bytes",
        _ => describe_text(&text::decode_file(page)),
    }
}

/// Whether a description is of something that a failed download leaves in place of a file.
pub fn is_failed_download(description: &str) -> bool {
    [LOGIN_PAGE, ERROR_PAGE, ERROR_REPLY, LISTING, LFS_POINTER].contains(&description)
}

const LOGIN_PAGE: &str = "a login page";
const ERROR_PAGE: &str = "a web server's error page";
const ERROR_REPLY: &str = "a storage server's error reply";
const LISTING: &str = "a directory listing";
const LFS_POINTER: &str = "a Git LFS pointer";

/// The offset and bytes of each magic. None is a word that a line of text could begin with.
const MAGICS: &[(usize, &[u8], &str)] = &[
    (0, b"\x89PNG\r\n\x1a\n", "a PNG image"),
    (0, b"\xff\xd8\xff", "a JPEG image"),
    (0, b"GIF87a", "a GIF image"),
    (0, b"GIF89a", "a GIF image"),
    (8, b"WEBPVP8", "a WebP image"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an Office document"),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (0, b"Rar!\x1a\x07", "a RAR archive"),
    (0, b"\x04\x22\x4d\x18", "LZ4-compressed data"),
    (0, b"\x1f\x9d\x90", "data packed by compress"),
    (0, b"\xed\xab\xee\xdb", "an RPM package"),
    (0, b"LPKSHHRH", "a binary systemd journal"),
    (0, b"SQLite format 3\0", "an SQLite database"),
    (16, b"\xed\xda\x0c\xed", "an etcd database"),
    (0, b"\xd4\xc3\xb2\xa1", "a packet capture"),
    (0, b"\xa1\xb2\xc3\xd4", "a packet capture"),
    (8, b"\x4d\x3c\x2b\x1a", "a packet capture"),
    (0, b"QFI\xfb", "a disk image"),
    (0, b"Salted__", "data encrypted by OpenSSL"),
    (0, b"\0asm\x01\0\0\0", "an executable"),
    (0, b"\xcf\xfa\xed\xfe", "an executable"),
    (0, b"MZ\x90\0", "an executable"),
    (0, b"MZx\0", "an executable"),
    (0, b"\0\0\0\x01Bud1", "a Finder settings file"),
];

pub(super) fn binary_format(head: &[u8]) -> Option<&'static str> {
    if head.starts_with(b"\x7fELF") {
        return Some(if matches!(head.get(16..18), Some([4, 0] | [0, 4])) { "a core dump" } else { "an executable" });
    }
    let matches = |offset: usize, magic| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    MAGICS.iter().find(|(offset, magic, _)| matches(*offset, magic)).map(|(_, _, name)| *name)
}

fn describe_text(text: &str) -> &'static str {
    let text = text.trim_start().to_ascii_lowercase();
    let holds_any = |needles: &[&str]| needles.iter().any(|needle| text.contains(needle));
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        return LFS_POINTER;
    }
    if text.starts_with("-----begin pgp message") {
        return "an encrypted PGP message";
    }
    if !text.starts_with('<') {
        return "text";
    }
    if !holds_any(&["<!doctype html", "<html", "<head>", "<body", "<title>"]) {
        return match () {
            () if holds_any(&["<listbucketresult"]) => LISTING,
            () if holds_any(&["<error><code>"]) => ERROR_REPLY,
            () if text.starts_with("<?xml") => "an XML document",
            () => "text",
        };
    }
    let title = text.split_once("<title").and_then(|(_, rest)| rest.split('<').next()).unwrap_or("");
    let title_holds_any = |needles: &[&str]| needles.iter().any(|needle| title.contains(needle));
    if title_holds_any(&["index of", "directory listing", "gcs browser"]) {
        LISTING
    } else if title_holds_any(&["log in", "login", "sign in", "sign-in", "single sign"])
        || holds_any(&["type=\"password\"", "type='password'", "type=password", "samlrequest"])
    {
        LOGIN_PAGE
    } else if title_holds_any(&["not found", "forbidden", "unauthorized", "bad gateway", "service unavailable"]) {
        ERROR_PAGE
    } else {
        "an HTML page"
    }
}
