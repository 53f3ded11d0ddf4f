//! `virgule punctuate` and the library, with two tiny members that have learnt a few sentences.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, Output, Stdio},
    sync::LazyLock,
    thread,
};

use virgule::{Options, Punctuator};

use crate::sandbox::Sandbox;

const SENTENCES: [&str; 4] = [
    "Well, we met Anna in Rome.",
    "Did the UN agree?",
    "They left early, so it rained.",
    "Where is the station?",
];

const BARE: &str = "well we met anna in rome did the un agree they left early so it rained";
const PUNCTUATED: &str =
    "Well, we met Anna in Rome. Did the UN agree? They left early, so it rained.";

/// The members differ in tokenizer and window, and only the first has a casing head.
fn project(text: &str, corpus: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let models = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/models");
    let lines = (0..200usize).map(|i| format!("{}\n", SENTENCES[(i * i / 7 + i) % 4]));
    sandbox.write(text, lines.collect::<String>());
    sandbox.write("members.toml", format!(
        "[[member]]\nname = 'bert'\nbase = '{models}/bert'\nwindow = {{ length = 48, overlap = 16 }}\n\
         [[member]]\nname = 'roberta'\nbase = '{models}/roberta'\ntrain = {{ casing = false }}\n"
    ));
    sandbox.write("tiny.toml", format!(
        "ensemble = 'members.toml'\n[corpus]\n{corpus}\n[train]\nwords = 40000\nlearning_rate = 1e-2\nlength = 64\n"
    ));
    sandbox
}

/// Trained once, on a folder of cased text, in a place that outlives the tests.
static ENSEMBLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let out = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("punctuating");
    fs::remove_dir_all(&out).ok();
    let sandbox = project("text/en/train/1.txt", "path = 'text'");
    sandbox.write("text/en/dev/1.txt", PUNCTUATED);
    let output = sandbox.command("run tiny.toml --out").arg(&out).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    out.join("ensemble.toml")
});

fn spawn(sandbox: &Sandbox, arguments: &str) -> Child {
    let mut command = sandbox.command(&format!("punctuate {arguments} --ensemble"));
    command.arg(&*ENSEMBLE).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// The exit code, standard output and standard error.
fn punctuate(sandbox: &Sandbox, arguments: &str, input: &str) -> (i32, String, String) {
    let mut child = spawn(sandbox, arguments);
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[test]
fn marks_and_capitals_are_learnt_from_cased_text() {
    assert_eq!(punctuate(&Sandbox::new(), "", BARE).1, PUNCTUATED);
    assert_eq!(punctuate(&Sandbox::new(), "--no-case", BARE).1, PUNCTUATED.to_lowercase());
}

#[test]
fn a_texts_opening_is_read_again_after_its_end() {
    let sandbox = Sandbox::new();
    sandbox.write("1.tsv", "where\nis\nthe\nstation\n");
    let mut command = sandbox.command("bench --windows windows.json");
    assert!(command.arg(&*ENSEMBLE).arg("1.tsv").output().unwrap().status.success());
    let windows = sandbox.read_json("windows.json");
    let tokens = windows["batches"][0][0].as_array().unwrap();
    let (text, again) = tokens[1..tokens.len() - 1].split_at(tokens.len() / 2 - 1);
    assert_eq!(text, again);
}

#[test]
fn a_tsv_corpus_takes_its_capitals_from_text() {
    let has_head = |sandbox: &Sandbox| {
        sandbox.run("train tiny.toml --member bert --set train.words=100");
        let mut steps = fs::read_dir(sandbox.path("runs/tiny/steps")).unwrap().flatten();
        let step = steps.find(|step| step.path().is_dir()).unwrap();
        let description = fs::read_to_string(step.path().join("member.json")).unwrap();
        fs::remove_dir_all(sandbox.path("runs")).unwrap();
        description.contains("\"casing\": true")
    };
    for (text, key, expected) in [
        ("tsv/en/train/1.txt", "", true),
        ("text/en/train/1.txt", "text = 'text'", true),
        ("text/en/train/1.txt", "", false),
    ] {
        let sandbox = project(text, &format!("path = 'tsv'\n{key}"));
        sandbox.write("tsv/en/train/1.tsv", "ask\t0\t0\nanna\t1\t.\n");
        sandbox.write(text, "Ask Anna.\n");
        assert_eq!(has_head(&sandbox), expected);
        if expected {
            sandbox.write(text, "Another text.\n");
            sandbox.refuses("train tiny.toml", "has only 0 of the 2 words");
        }
    }
}

#[test]
fn punctuate_and_predict_give_the_same_marks() {
    let sandbox = Sandbox::new();
    let bare = BARE.split(' ').collect::<Vec<_>>();
    let words: Vec<_> = (0..3000usize).map(|i| bare[(i + i * i / 50) % bare.len()]).collect();
    sandbox.write("1.tsv", words.join("\n"));
    let status = sandbox
        .command("predict --out predicted")
        .arg(&*ENSEMBLE)
        .arg("1.tsv")
        .output()
        .unwrap()
        .status;
    assert!(status.success());
    let rows = sandbox.read("predicted/1.tsv");
    let listing: serde_json::Value =
        serde_json::from_str(&punctuate(&sandbox, "--json", &words.join(" ")).1).unwrap();
    let marks: Vec<_> = listing["words"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word["mark"].as_str().unwrap())
        .collect();
    assert_eq!(marks, rows.lines().map(|row| row.rsplit('\t').next().unwrap()).collect::<Vec<_>>());
    assert!(marks.contains(&"?"));
}

#[test]
fn long_and_repeated_words_all_come_out() {
    let punctuator = Punctuator::load(&*ENSEMBLE).unwrap();
    for (word, count) in [("pneumonoultramicroscopic", 200), ("la", 457), (&"z".repeat(5000), 3)] {
        let text = punctuator.punctuate(&format!("{word} ").repeat(count)).unwrap().to_lowercase();
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|found| !found.is_empty());
        assert_eq!(words.collect::<Vec<_>>(), vec![word; count]);
    }
}

#[test]
fn threads_and_streams_agree_with_one_call() {
    let punctuator = Punctuator::load(&*ENSEMBLE).unwrap();
    let text = format!("{BARE} ").repeat(20);
    let whole = punctuator.punctuate(&text).unwrap();
    let mut owned = punctuator.stream(&Options::new()).unwrap();
    let moved = thread::spawn(move || owned.push(BARE).unwrap() + &owned.finish().unwrap());
    assert_eq!(moved.join().unwrap(), PUNCTUATED);
    thread::scope(|scope| {
        for size in [1, 7, 500] {
            let punctuator = &punctuator;
            let text = &text;
            let whole = &whole;
            scope.spawn(move || {
                let mut stream = punctuator.stream(&Options::new()).unwrap();
                let chunks =
                    text.as_bytes().chunks(size).map(|chunk| str::from_utf8(chunk).unwrap());
                let start: String = chunks.map(|chunk| stream.push(chunk).unwrap()).collect();
                assert_eq!(&(start + &stream.finish().unwrap()), whole);
            });
        }
    });
}

#[test]
fn a_pipe_gives_what_a_file_gives() {
    let sandbox = Sandbox::new();
    for (name, source) in [
        ("a.txt", format!("{BARE}\n").repeat(30)),
        ("a.srt", format!("1\n00:00:01,000 --> 00:00:02,000\n{BARE}\n")),
        ("a.json", format!("{{\n\"text\": \"{BARE}\"}}")),
        ("a.jsonl", format!("{{\"text\": \"{BARE}\"}}\n").repeat(2)),
        ("b.json", format!("{{\"text\": \"{BARE}\"}}\n").repeat(2)),
        ("a.ctm", BARE.split(' ').map(|word| format!("r A 0.1 0.2 {word}\n")).collect()),
    ] {
        sandbox.write(name, &source);
        let from_file = punctuate(&sandbox, name, "").1;
        assert!(from_file.contains("Rome."), "{from_file}");
        assert_eq!(punctuate(&sandbox, "", &source).1, from_file);
        assert_eq!(
            punctuate(&sandbox, "--lines", &source).1,
            punctuate(&sandbox, &format!("{name} --lines"), "").1
        );
    }
}

#[test]
fn live_words_come_out_before_the_input_ends() {
    let sandbox = Sandbox::new();
    let mut child = spawn(&sandbox, "--lookahead 4");
    let mut input = child.stdin.take().unwrap();
    let mut output = child.stdout.take().unwrap();
    input.write_all(b"well we met anna in rome did the ").unwrap();
    let mut early = [0; "Well, we met Anna ".len()];
    output.read_exact(&mut early).unwrap();
    assert_eq!(&early, b"Well, we met Anna ");
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn only_the_end_of_a_text_is_closed() {
    let punctuator = Punctuator::load(&*ENSEMBLE).unwrap();
    assert!(punctuator.punctuate("well we met").unwrap().ends_with(['.', '?']));
    // Were each word the end of a text when it is read, every one would end a sentence.
    let live = punctuator.punctuate_with(BARE, &Options::new().lookahead(0)).unwrap();
    assert!(live.words.iter().filter(|word| word.ends_sentence).count() < 8, "{}", live.text);
}

#[test]
fn a_bad_file_stops_no_other_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("latin.txt", b"so\ncaf\xe9");
    sandbox.write("prose.srt", BARE);
    sandbox.write("good.txt", BARE);
    let (code, _, log) = punctuate(&sandbox, "latin.txt prose.srt good.txt --out done", "");
    assert_eq!(code, 2);
    assert!(log.contains("2 of 3 files failed:\n  latin.txt: line 2: this is not UTF-8"), "{log}");
    assert!(log.contains("prose.srt: line 1:"), "{log}");
    assert_eq!(sandbox.read("done/good.txt"), PUNCTUATED);
    assert_eq!(fs::read_dir(sandbox.path("done")).unwrap().count(), 1);
}

#[test]
fn an_input_is_overwritten_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", BARE);
    sandbox.write("b/a.txt", BARE);
    for (arguments, message) in [
        ("a.txt --out ./a.txt", "--in-place"),
        ("a.txt --out .", "--in-place"),
        ("a.txt b/a.txt --out c", "two inputs would be written"),
    ] {
        let (code, _, log) = punctuate(&sandbox, arguments, "");
        assert!(code == 2 && log.contains(message), "{log}");
    }
    assert_eq!(sandbox.read("a.txt"), BARE);
    punctuate(&sandbox, "a.txt --in-place", "");
    assert_eq!(sandbox.read("a.txt"), PUNCTUATED);
}

#[cfg(unix)]
#[test]
fn a_private_transcript_stays_private_and_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let sandbox = Sandbox::new();
    sandbox.write("a.txt", BARE);
    fs::set_permissions(sandbox.path("a.txt"), fs::Permissions::from_mode(0o600)).unwrap();
    // Only the superuser can give a file away. Anybody else's stays their own.
    chown(sandbox.path("a.txt"), Some(4321), Some(4321)).ok();
    let access =
        || fs::metadata(sandbox.path("a.txt")).map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = access();
    punctuate(&sandbox, "a.txt --in-place", "");
    assert_eq!((sandbox.read("a.txt"), access()), (PUNCTUATED.into(), before));
}

#[test]
fn a_file_that_plain_text_would_damage_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.TSV", "0\t2000\twhere is the station\n");
    sandbox.write("a.txt", BARE.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for (file, message) in [("a.TSV", "--format text"), ("a.txt", "UTF-16")] {
        let (code, _, log) = punctuate(&sandbox, &format!("{file} --in-place"), "");
        assert!(code == 2 && log.contains(message), "{log}");
    }
    assert_eq!(punctuate(&sandbox, "a.TSV --format text", "").0, 0);
}

#[test]
fn a_file_comes_back_in_its_own_encoding() {
    let sandbox = Sandbox::new();
    let utf16 = |text: &str| -> Vec<_> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    sandbox.write("a.txt", utf16(BARE));
    assert_eq!(punctuate(&sandbox, "a.txt --in-place", "").0, 0);
    assert_eq!(std::fs::read(sandbox.path("a.txt")).unwrap(), utf16(PUNCTUATED));

    sandbox.write("b.txt", [b"[caf\xe9] ", BARE.as_bytes()].concat());
    let (code, _, log) = punctuate(&sandbox, "b.txt --in-place", "");
    assert!(code == 2 && log.contains("--encoding"), "{log}");
    assert_eq!(punctuate(&sandbox, "b.txt --in-place --encoding windows-1252", "").0, 0);
    let expected = [b"[caf\xe9] ", PUNCTUATED.as_bytes()].concat();
    assert_eq!(std::fs::read(sandbox.path("b.txt")).unwrap(), expected);
}

#[test]
fn outputs_are_kept_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", BARE);
    assert_eq!(punctuate(&sandbox, "a.txt a.txt", "").1, format!("{PUNCTUATED}\n").repeat(2));
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_pipe_or_a_link_stays_one() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("/dev/fd/1", sandbox.path("pipe")).unwrap();
    assert_eq!(punctuate(&sandbox, "--out pipe", BARE).1, PUNCTUATED);
    sandbox.write("a.txt", "old");
    std::os::unix::fs::symlink("a.txt", sandbox.path("link")).unwrap();
    punctuate(&sandbox, "--out link", BARE);
    assert!(sandbox.path("link").is_symlink() && sandbox.read("a.txt") == PUNCTUATED);
}

#[test]
fn the_language_picks_a_built_in_that_needs_only_its_base() {
    let sandbox = Sandbox::new();
    sandbox.refuses("punctuate --ensemble english", "or a built-in one: en");
    sandbox.refuses("punctuate --ensemble en_fast", "did you mean `en-fast`?");
    for (flags, name) in [
        ("", "en"),
        ("--best", "en-best"),
        ("--language English", "en"),
        ("--language fr-CH", "multilingual"),
        ("--language it --best", "multilingual-best"),
        ("--language fr --ensemble en-fast", "en-fast"),
    ] {
        let mut command = sandbox.command(&format!("punctuate {flags}"));
        command.env("HF_HUB_CACHE", sandbox.path("empty")).env("HF_HUB_OFFLINE", "1");
        let log = String::from_utf8(command.output().unwrap().stderr).unwrap();
        let base = format!("the base of built-in:{name}/");
        assert!(log.contains(&base) && log.contains("HF_HUB_OFFLINE"), "{log}");
    }
}

#[test]
fn a_missing_built_in_fails_the_command_and_leaves_the_file() {
    let sandbox = Sandbox::new();
    let german = "gestern habe ich mit maria über die ferien gesprochen";
    sandbox.write("a.txt", german);
    let mut command = sandbox.command("punctuate a.txt --in-place --quiet");
    command.env("HF_HUB_CACHE", sandbox.path("empty")).env("HF_HUB_OFFLINE", "1");
    let output = command.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && log.contains("built-in:multilingual/"), "{log}");
    assert!(log.contains("German (de)") && log.contains("--language"), "{log}");
    assert_eq!(sandbox.read("a.txt"), german);
}

#[test]
fn capitals_are_scored_inside_sentences() {
    let sandbox = Sandbox::new();
    sandbox.write("gold.txt", PUNCTUATED.replace("UN", "Un").replace(". ", ".\n"));
    let mut command = sandbox.command("capitals gold.txt --json --ensemble");
    let output = command.arg(&*ENSEMBLE).output().unwrap();
    let score: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&score["words"], &score["support"]], [13, 3]);
    assert_eq!(score["f1"], 2. / 3.);
}

#[test]
fn a_speaker_who_stops_is_not_kept_waiting() {
    let sandbox = Sandbox::new();
    let mut child = spawn(&sandbox, "--lookahead 16 --flush-after 0.05");
    let mut input = child.stdin.take().unwrap();
    let mut output = child.stdout.take().unwrap();
    input.write_all(b"where is the station\n").unwrap();
    let mut early = [0; "Where is the station?\n".len()];
    output.read_exact(&mut early).unwrap();
    assert!(early.starts_with(b"Where is the station"));
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_hesitation_ends_no_sentence() {
    let punctuator = Punctuator::load(&*ENSEMBLE).unwrap();
    let mut stream = punctuator.stream(&Options::new().lookahead(16)).unwrap();
    let early = stream.push("well we met ").unwrap() + &stream.flush().unwrap();
    assert_eq!(early, "Well, we met ");
    assert_eq!(stream.push("anna in rome").unwrap() + &stream.finish().unwrap(), "Anna in Rome.");
}

#[test]
fn live_results_come_back_before_the_input_ends() {
    let sandbox = Sandbox::new();
    let mut child = spawn(&sandbox, "--flush-after 0.2");
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    input.write_all(b"{\"partial\": \"well we\"}\n").unwrap();
    assert_eq!(lines.next().unwrap(), r#"{"partial": "Well, we"}"#);
    input.write_all(b"{\"text\": \"well we met\"}\n{\"text\": \"anna in rome\"}\n").unwrap();
    assert_eq!(lines.next().unwrap(), r#"{"text": "Well, we met"}"#);
    assert!(lines.next().unwrap().starts_with(r#"{"text": "Anna in Rome"#));
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_child_process_replies_before_its_next_request() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("serve --ensemble");
    command.arg(&*ENSEMBLE).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with(r#"{"ready":true"#));
    writeln!(input, r#"{{"id": 1, "text": "{BARE}"}}"#).unwrap();
    assert_eq!(lines.next().unwrap(), format!(r#"{{"id":1,"text":"{PUNCTUATED}","warnings":[]}}"#));
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn subtitles_are_made_on_request_and_a_misleading_name_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("a.vtt", "WEBVTT\n\n00:01.000 --> 00:03.000\nwell we met anna in rome\n");
    sandbox.write("names.txt", "\u{feff}ANNA\r\n\r\n");
    assert!(punctuate(&sandbox, "a.vtt --to text --out a.srt", "").2.contains("its name says"));
    assert_eq!(punctuate(&sandbox, "a.vtt --to text --out a.srt --quiet", "").2, "");
    assert_eq!(punctuate(&sandbox, "a.vtt --to srt --vocabulary names.txt --out b/", "").2, "");
    let expected = "1\n00:00:01,000 --> 00:00:03,000\nWell, we met ANNA in Rome.\n\n";
    assert_eq!(sandbox.read("b/a.srt"), expected);
}

#[test]
fn structure_in_a_pipe_is_read_or_refused() {
    let sandbox = Sandbox::new();
    for source in ["File type = \"ooTextFile\"\nxmin = 0\n", "<?xml version=\"1.0\"?><a>so</a>"] {
        for flags in ["", "--lookahead 4"] {
            let (code, output, log) = punctuate(&sandbox, flags, source);
            assert!(code == 2 && output.is_empty() && log.contains("--format text"), "{log}");
        }
    }
    let table = "start\tend\ttext\n0\t900\twell we met anna in rome\n";
    sandbox.write("a.tsv", table);
    assert!(punctuate(&sandbox, "a.tsv", "").1.ends_with("900\tWell, we met Anna in Rome.\n"));
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_nothing_beside_the_output() {
    let sandbox = Sandbox::new();
    let mut child = spawn(&sandbox, "--lookahead 4 --language de --out done/a.txt");
    child.stdin.as_mut().unwrap().write_all(BARE.as_bytes()).unwrap();
    // The warning about the language shows that the output is being written.
    child.stderr.as_mut().unwrap().read_exact(&mut [0; 8]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(sandbox.path("done")).unwrap().count(), 0);
}
