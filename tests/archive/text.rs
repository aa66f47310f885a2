//! Encodings, and telling text from other things.

use gatherscope::archive::{Entry, Limits, describe};

use crate::pack::*;
use crate::walk::*;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn noise() -> Vec<u8> {
    gzip(&log(2000))[100..].to_vec()
}

#[track_caller]
fn check_content(stored: &[u8], expected: &[u8], expected_binary: bool) {
    for (source_chunk, chunk) in [(1, 1), (3, 1 << 16), (1 << 20, 5), (1 << 20, (16 << 10) + 1)] {
        let walked = walk(vec![awkward_input(stored, source_chunk, u64::MAX).0], Limits::default(), chunk);
        assert_eq!(walked.entries, [Entry::File { path: "input".into(), modified: None, binary: expected_binary }]);
        assert!(walked.files[0].1 == expected, "in chunks of {source_chunk} and {chunk}");
    }
}

#[test]
fn utf16_and_byte_order_marks_become_plain_utf8() {
    let text = "Mär 05 kubelet started 🚀 on 节点\r\n".repeat(1500);
    let marked = format!("\u{feff}{text}");
    check_content(marked.as_bytes(), text.as_bytes(), false);
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        check_content(&utf16(&marked, to_bytes), text.as_bytes(), false);
        check_content(&gzip(&utf16(&marked, to_bytes)), text.as_bytes(), false);
    }
    check_content(b"\xef\xbb\xbfcaf\xe9", b"caf\xe9", false);
    check_content(b"\xff\xfe", b"", false);
    check_content(b"\xff\xfea\0\x3d\xd8b\0\x3d\xd8c", "a\u{fffd}b\u{fffd}".as_bytes(), false);
}

#[test]
fn other_text_is_left_as_it_is() {
    let after_a_crash = [&[0; 20_000][..], &log(10), &[0; 300], &log(10)].concat();
    let export = [&b"__CURSOR=s=1\nMESSAGE\n\x10\0\0\0\0\0\0\0"[..], &noise()].concat();
    let windows_1251 = b"\xee\xf8\xe8\xe1\xea\xe0 \xf1\xe5\xf2\xe8\n";
    for text in [&b"M\xe4r 05\r\n"[..], b"\x1b[31mred\x1b[0m\x07\n", b"a\0\0\0b", windows_1251, &after_a_crash, &export]
    {
        check_content(text, text, false);
    }
}

#[test]
fn binary_data_is_marked_and_left_as_it_is() {
    for bytes in [&noise()[..], b"%PDF-1.7 mostly text", b"LPKSHHRH\0\0\0\0"] {
        check_content(bytes, bytes, true);
    }
}

#[test]
fn a_byte_order_mark_does_not_make_binary_data_text() {
    check_content(&[&b"\xff\xfe"[..], &[1, 0].repeat(99)].concat(), &[1; 99], true);
    check_content(&[&b"\xef\xbb\xbf"[..], &noise()].concat(), &noise(), true);
}

#[test]
fn utf16_without_a_mark_is_reported_and_its_neighbours_are_read() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let walked = walk_bytes("x", &tar(&[("a.log", &utf16("kubelet started\r\n", to_bytes)), ("b.log", b"up\n")]));
        let messages: Vec<_> = walked.problems.iter().map(|problem| &problem.message).collect();
        assert_eq!(messages, ["a.log is UTF-16 without a byte order mark, so it is not read. Save it as UTF-8."]);
        assert_eq!(walked.files, [("b.log".to_owned(), b"up\n".to_vec())]);
    }
}

#[test]
fn first_bytes_are_described() {
    let cases: &[(&[u8], &str)] = &[
        (b"", "an empty file"),
        (b"hello\n", "text"),
        (b"<6>kernel: hello", "text"),
        (b"I0305 got <html><title>Sign in</title>", "text"),
        (&utf16("\u{feff}<html>", u16::to_le_bytes), "an HTML page"),
        (&noise(), "binary data"),
        (&[0; 100], "a run of zero bytes"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a PNG image"),
        (b"%PDF-1.7", "a PDF document"),
        (b"\n<!DOCTYPE html><title>Report</title>", "an HTML page"),
        (b"<html><title>Log in to the portal</title>", "a login page"),
        (b"<html><body><input type=\"password\">", "a login page"),
        (b"<html><title>Index of /artifacts</title>", "a directory listing"),
        (b"<html><title>404 Not Found</title>", "a web server's error page"),
        (b"<?xml version='1.0'?><Error><Code>NoSuchKey</Code>", "a storage server's error reply"),
        (b"7z\xbc\xaf\x27\x1c\0\x04", "a 7z archive"),
        (b"Rar!\x1a\x07\x01\0", "a RAR archive"),
        (b"LPKSHHRH\0\0", "a binary systemd journal"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x04\0", "a core dump"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0", "an executable"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "a Git LFS pointer"),
        (&gzip(b""), "gzip-compressed data"),
        (&tar(&[("a", b"")]), "a tar archive"),
    ];
    for (head, expected) in cases {
        assert_eq!(describe(head), *expected, "{}", head.escape_ascii());
    }
}
