//! URLs, against a loopback server that misbehaves.

use crate::{
    common::{Dir, Ran},
    fixtures::{archive, lines, pzstd, read, verdicts},
    server::{STALL, download, refusal, reply},
};

const ALL: usize = usize::MAX;

fn served() -> &'static [u8] {
    pzstd(archive(300).as_bytes(), 40_000).leak()
}

#[track_caller]
fn assert_whole(ran: &Ran) {
    let dir = Dir::new();
    dir.write("games", served());
    assert!(ran.code == Some(0) && verdicts(&lines(&ran.stdout)) == read(&dir, &["games"]), "{}", ran.stderr);
}

#[track_caller]
fn assert_fails(ran: &Ran, cause: &str) {
    assert!(ran.code == Some(1) && ran.stderr.contains(cause), "{}", ran.stderr);
}

#[test]
fn a_dropped_download_resumes_by_range() {
    let file = served();
    let (ran, asked) = download(&["--header=X-Token: secret"], |asked| reply(file, asked.start, None, 7001, "a"));
    assert_whole(&ran);
    assert!(asked.iter().map(|asked| asked.start).eq((0..file.len()).step_by(7001)));
    for header in ["x-token: secret", "if-range: \"a\"", "authorization: basic bwu6c2vjcmv0"] {
        assert!(asked[1].head.iter().any(|line| line == header), "{header}: {:?}", asked[1]);
    }
}

#[test]
fn a_server_without_ranges_or_versions_is_read_again_from_the_start() {
    let file = served();
    for etag in ["a", ""] {
        let (ran, asked) = download(&[], move |asked| match asked.number {
            1 => refusal("503 Busy"),
            number => reply(file, 0, None, 30_000 * (number + 1), etag),
        });
        assert_whole(&ran);
        assert_eq!(asked[2].start > 0, !etag.is_empty());
    }
}

#[test]
fn a_silent_server_is_asked_again() {
    let file = served();
    let (ran, _) = download(&["--idle-timeout=0.3"], |asked| match asked.number {
        0 => STALL.to_vec(),
        1 => [&reply(file, 0, None, 5000, "a"), STALL].concat(),
        _ => reply(file, asked.start, None, ALL, "a"),
    });
    assert_whole(&ran);
}

#[test]
fn a_request_to_wait_is_honoured() {
    let file = served();
    let (ran, _) = download(&[], |asked| match asked.number {
        0 => refusal("429 Too Many Requests\r\nRetry-After: 1"),
        _ => reply(file, 0, None, ALL, "a"),
    });
    assert_whole(&ran);
    assert!(ran.stderr.contains("trying again in 1 s"), "{}", ran.stderr);
    let (ran, asked) = download(&["--retry-for=30"], |_| refusal("429 Too Many Requests"));
    assert_fails(&ran, "asks for a wait of 60 s");
    assert_eq!(asked.len(), 1);
}

#[test]
fn content_that_changes_is_never_spliced() {
    let [old, new]: [&[u8]; 2] =
        [archive(300), archive(300).replace("Test", "Best")].map(|text| &*text.into_bytes().leak());
    // With a new version, with none, and with the old one from a server that sends it all again.
    for (etags, has_ranges) in [(["a", "b"], true), (["", ""], true), (["a", ""], true), (["a", "a"], false)] {
        let (ran, _) = download(&[], move |asked| match asked.number {
            0 => reply(old, 0, None, 5000, etags[0]),
            _ => reply(new, if has_ranges { asked.start } else { 0 }, None, ALL, etags[1]),
        });
        assert_fails(&ran, "changed on the server");
    }
    let (ran, _) = download(&[], move |asked| {
        let text = if asked.number == 0 { old } else { new };
        [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1000\r\n", &text[..4096], b"\r\n"].concat()
    });
    assert_fails(&ran, "changed on the server");
}

#[test]
fn a_download_that_cannot_go_on_fails() {
    let file = served();
    let sent = |number| if number == 0 { 5000 } else { 0 };
    let (ran, _) = download(&["--retry-for=0.5"], move |asked| reply(file, asked.start, None, sent(asked.number), "a"));
    assert_fails(&ran, "the download failed");
    let (ran, asked) = download(&[], |_| refusal("404 Not Found"));
    assert_fails(&ran, "404");
    assert_eq!(asked.len(), 1);
    let (ran, _) = download(&["--header=secret"], |_| Vec::new());
    assert!(ran.code == Some(2) && ran.stderr.contains("NAME: VALUE"), "{}", ran.stderr);
}
