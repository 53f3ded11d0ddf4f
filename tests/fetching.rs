//! `corpus fetch` and `download`, against servers on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    thread::{self, JoinHandle},
};

use crate::{
    corpora::zip,
    project::{ROOT, project},
    sandbox::Sandbox,
};

/// A status, more headers, the length that is announced, and the bytes that are sent.
type Answer = (u16, String, usize, Vec<u8>);

/// Its address, and the requests that it got once it has given all its `answers`.
fn serve(answers: Vec<Answer>) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |answer| {
        let mut stream = listener.accept().unwrap().0;
        let request = read_request(&stream);
        send(&mut stream, answer);
        request.to_lowercase()
    };
    (address, thread::spawn(move || answers.into_iter().map(answer).collect()))
}

fn read_request(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn send(stream: &mut TcpStream, (status, headers, length, body): Answer) {
    let headers = format!("Connection: close\r\nContent-Length: {length}\r\n{headers}");
    write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n").unwrap();
    stream.write_all(&body).unwrap();
}

/// The address of a mirror that has each family's fixture as the model `tiny/FAMILY`.
fn serve_models() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = |request: &str| {
        let path = request.split(' ').nth(1).unwrap();
        let ["", "tiny", family, "resolve", _, file] = path.split('/').collect::<Vec<_>>()[..]
        else {
            let info = format!(r#"{{"id": "tiny", "sha": "{}"}}"#, "1".repeat(40));
            return whole(info.as_bytes(), info.len());
        };
        let Ok(body) = fs::read(format!("{ROOT}/tests/fixtures/models/{family}/{file}")) else {
            return (404, String::new(), 0, Vec::new());
        };
        let tag = format!("ETag: \"{}\"\r\n", &blake3::hash(&body).to_hex()[..32]);
        (200, tag, body.len(), if request.starts_with("HEAD") { Vec::new() } else { body })
    };
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let request = read_request(&stream);
            send(&mut stream, answer(&request));
        }
    });
    address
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

#[test]
fn the_organisers_share_is_a_zip_of_zips_that_reads_as_one_corpus() {
    let corpus = |sets: &[&str], rows: &str| {
        let names: Vec<_> =
            sets.iter().map(|set| format!("sepp_nlg_2021_data/{set}/1.tsv")).collect();
        zip(&names.iter().map(|name| (name.as_str(), rows)).collect::<Vec<_>>())
    };
    let mut share = vec![
        ("SEPP/sepp_nlg_2021_train_dev_data_v4.zip", corpus(&["en/dev"], "a\t1\t.\n")),
        (
            "SEPP/sepp_nlg_2021_train_dev_data_v5.zip",
            corpus(&["en/train", "en/dev"], "a\t0\t,\nb\t1\t.\n"),
        ),
        (
            "SEPP/sepp_nlg_2021_test_data_unlabeled_v5.zip",
            corpus(&["en/test", "en/surprise_test"], "c\t0\t0\n"),
        ),
        ("SEPP/labelled.zip", corpus(&["en/test"], "c\t1\t?\n")),
    ];
    let (sandbox, body) = (Sandbox::new(), zip(&share));
    sandbox.run(&format!("corpus fetch task --mirror {}", serve(vec![whole(&body, body.len())]).0));
    let stats = sandbox.json("corpus stats data/sepp_nlg_2021_data.zip --json");
    let sizes = ["train", "dev", "test", "surprise_test"].map(|split| {
        ["words", "sentences"].map(|size| stats["sets"][format!("en/{split}")][size].clone())
    });
    assert_eq!(sizes, [[2, 1], [2, 1], [1, 1], [1, 0]]);

    let base = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/models/bert");
    sandbox.write("members.toml", format!("[[member]]\nname = 'a'\nbase = '{base}'\n"));
    let spec =
        "ensemble = 'members.toml'\ncorpus.path = 'data/sepp_nlg_2021_data.zip'\ntrain.words = 50";
    sandbox.write("paper.toml", spec);
    sandbox.run("run paper.toml --out run");
    assert_eq!(
        sandbox.json("corpus stats run/submission.zip --json")["sets"].as_object().unwrap().len(),
        3
    );

    share.push(("SEPP/other.zip", corpus(&["en/test"], "d\t1\t.\n")));
    sandbox.write("twice.zip", zip(&share));
    sandbox.refuses(
        "corpus stats twice.zip",
        "SEPP/other.zip/sepp_nlg_2021_data/en/test, which differ",
    );
    let parts = [
        ("part1.zip", corpus(&["en/dev"], "a\t1\t.\n")),
        ("part2.zip", corpus(&["en/dev"], "b\t1\t.\n")),
    ];
    sandbox.write("parts.zip", zip(&parts));
    sandbox.refuses("corpus stats parts.zip", "part2.zip/sepp_nlg_2021_data/en/dev, which differ");
}

#[test]
fn what_was_downloaded_trains_and_punctuates_with_no_network() {
    let sandbox = project("[[member]]\nname = 'a'\nbase = 'tiny/bert'\n");
    let endpoint = serve_models();
    let run = |arguments: &str, cache: &str, offline: &str| {
        let mut command = sandbox.command(arguments);
        command.env("HF_HOME", sandbox.path("home")).env("HF_HUB_CACHE", sandbox.path(cache));
        command
            .env("HF_ENDPOINT", &endpoint)
            .env("HF_HUB_OFFLINE", offline)
            .env("HF_TOKEN", "none");
        let output = command.output().unwrap();
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let first = run("download ensemble.toml ensemble.toml", "first", "0");
    assert_eq!(first.matches("Downloaded tiny/bert/model.safetensors").count(), 1, "{first}");
    assert_eq!(
        run("download ensemble.toml", "first", "1"),
        first.replace("Downloaded", "Already had")
    );
    run("run experiment.toml --out run --set train.words=50", "first", "1");

    assert!(run("download run", "second", "0").contains("Downloaded tiny/bert/tokenizer.json"));
    sandbox.write("talk.txt", "so we won");
    assert!(run("punctuate talk.txt --ensemble run", "second", "1").contains("won"));
    sandbox.refuses("download no-such", "there is no no-such");
}
