//! URLs, against a loopback server that drops connections.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc,
};

use crate::{
    common::Dir,
    fixtures::{archive, lines, pzstd, read, verdicts},
};

/// Answers each request with what `answer` makes of its number and its range's start, and hangs up. Returns the run, and
/// the starts that were asked for.
fn download(answer: impl Fn(usize, usize) -> Vec<u8> + Send + 'static) -> (crate::common::Ran, Vec<usize>) {
    let (listener, (starts, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/games.pgn.zst", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (number, stream) in listener.incoming().take(100).enumerate() {
            let mut stream = stream.unwrap();
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(|line| line.unwrap().to_lowercase())
                .take_while(|line| !line.is_empty())
                .collect();
            let start = head
                .iter()
                .find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok())
                .unwrap_or(0);
            starts.send(start).unwrap();
            let _ = stream.write_all(&answer(number, start));
        }
    });
    let dir = Dir::new();
    let output = dir.command(&["games", &url, "--include-skipped"]).env("NO_PROXY", "127.0.0.1").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (crate::common::Ran { code: output.status.code(), stdout, stderr }, asked.try_iter().collect())
}

/// A reply that promises the rest of `file` and sends `sent` bytes of it.
fn reply(file: &[u8], start: usize, sent: usize, etag: &str) -> Vec<u8> {
    let size = file.len();
    let status = if start == 0 {
        "200 OK".to_owned()
    } else {
        format!("206 Partial Content\r\nContent-Range: bytes {start}-{}/{size}", size - 1)
    };
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nETag: \"{etag}\"\r\n\r\n", size - start);
    [head.as_bytes(), &file[start..size.min(start + sent)]].concat()
}

#[test]
fn a_dropped_download_resumes() {
    let (dir, file) = (Dir::new(), pzstd(archive(300).as_bytes(), 40_000));
    dir.write("games", &file);
    let (expected, size, served) = (read(&dir, &["games"]), file.len(), file.clone());
    let (ran, starts) = download(move |_, start| reply(&served, start, 7001, "a"));
    assert_eq!(verdicts(&lines(&ran.stdout)), expected, "{}", ran.stderr);
    assert_eq!(starts, (0..size).step_by(7001).collect::<Vec<_>>());

    let (ran, _) = download(move |number, _| match number {
        1 => b"HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n".to_vec(),
        _ => reply(&file, 0, 30_000 * (number + 1), "a"),
    });
    assert_eq!(verdicts(&lines(&ran.stdout)), expected, "a server without ranges: {}", ran.stderr);
}

#[test]
fn a_download_that_cannot_go_on_fails() {
    let file = archive(300).into_bytes();
    let served = file.clone();
    let (ran, starts) = download(move |number, start| reply(&served, start, if number == 0 { 5000 } else { 0 }, "a"));
    assert!(
        ran.code == Some(1) && ran.stderr.contains("failed 6 times in a row") && starts.len() <= 7,
        "{}",
        ran.stderr
    );

    let (ran, _) = download(move |number, start| reply(&file, start, 5000, &number.to_string()));
    assert!(ran.code == Some(1) && ran.stderr.contains("changed on the server"), "{}", ran.stderr);

    let (ran, starts) = download(|_, _| b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".to_vec());
    assert!(ran.code == Some(1) && ran.stderr.contains("404") && starts.len() == 1, "{}", ran.stderr);
}
