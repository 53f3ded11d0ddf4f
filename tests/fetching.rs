//! `corpus fetch`, against a server on loopback that gives scripted answers.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread::{self, JoinHandle},
};

use crate::{corpora::zip, sandbox::Sandbox};

/// A status, more headers, the length that is announced, and the bytes that are sent.
type Answer = (u16, String, usize, Vec<u8>);

/// Its address, and the requests that it got once it has given all its `answers`.
fn serve(answers: Vec<Answer>) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |(status, headers, length, body): Answer| {
        let mut stream = listener.accept().unwrap().0;
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        write!(
            stream,
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
        )
        .unwrap();
        stream.write_all(&body).unwrap();
        request.to_lowercase()
    };
    (address, thread::spawn(move || answers.into_iter().map(answer).collect()))
}

fn whole(body: &[u8], sent: usize) -> Answer {
    (200, "ETag: \"one\"\r\n".into(), body.len(), body[..sent].into())
}

#[test]
fn a_cut_download_goes_on_in_the_next_process() {
    let (sandbox, body) =
        (Sandbox::new(), zip(&[("sepp_nlg_2021_data/en/dev/1.tsv", "a\t1\t.\n")]));
    let range =
        format!("ETag: \"one\"\r\nContent-Range: bytes 50-{}/{}\r\n", body.len() - 1, body.len());
    let rest = (206, range, body.len() - 50, body[50..].into());
    let (address, requests) =
        serve(vec![whole(&body, 50), (404, String::new(), 0, Vec::new()), rest]);
    let fetch = format!("corpus fetch --mirror {address}");
    sandbox.fails(&fetch, "404");
    assert!(!sandbox.path("data/sepp_nlg_2021_data.zip").exists());
    assert!(sandbox.log(&fetch).contains("resuming at 50 B"));
    let last = requests.join().unwrap().pop().unwrap();
    assert!(last.contains("range: bytes=50-") && last.contains("if-range: \"one\""), "{last}");
    assert!(sandbox.log(&fetch).contains("there already"));
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 1);
    assert_eq!(
        sandbox.json("corpus stats data/sepp_nlg_2021_data.zip --json")["sets"]["en/dev"]["words"],
        1
    );
}

#[test]
fn a_file_that_changed_starts_again_and_a_page_is_no_zip() {
    let (sandbox, old, new) =
        (Sandbox::new(), zip(&[("a.xml", "old")]), zip(&[("b.xml", "newer")]));
    let (address, requests) =
        serve(vec![whole(&old, 50), whole(&new, new.len()), whole(b"<html>", 6)]);
    sandbox
        .fails(&format!("corpus fetch ted --language de,fr --mirror {address}"), "no usable zip");
    assert_eq!(fs::read(sandbox.path("data/ted-de.zip")).unwrap(), new);
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 1);
    assert!(requests.join().unwrap()[2].starts_with("get /opus-ted2020/v1/xml/fr.zip"));
    sandbox.refuses(
        &format!("corpus fetch ted --language ../x --mirror {address}"),
        "not a language's code",
    );
}
