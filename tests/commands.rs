//! The flags that the docs show and that no other file's tests use, and the fields of printed JSON.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
    thread,
    time::SystemTime,
};

use serde_json::{Value, json};

use crate::{corpora::zip, project::ROOT, sandbox::Sandbox, scoring::rows};

/// Words whose marks the stored members have learnt.
pub const BARE: &str = "well the end is why";
pub const PUNCTUATED: &str = "Well, the end. Is why?";

fn ctm(text: &str) -> String {
    let row = |(start, word)| format!("talk A {start}.0 0.5 {word}\n");
    text.split(' ').enumerate().map(row).collect()
}

fn files_under(folder: impl Into<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder.into()).into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

pub fn copy_fixture(sandbox: &Sandbox, fixture: &str, to: &str) {
    let folder = format!("{ROOT}/tests/fixtures/{fixture}");
    for file in files_under(&folder) {
        let name = file.strip_prefix(&folder).unwrap().display();
        sandbox.write(&format!("{to}/{name}"), fs::read(&file).unwrap());
    }
}

/// A tiny project with the finished `run` and the `packed` ensemble that 29ac284 wrote.
/// `two.toml` has the checkpoints of both, and `talk.txt` has words for them.
pub fn trained_project() -> Sandbox {
    let sandbox = Sandbox::new();
    copy_fixture(&sandbox, "formats/project", ".");
    copy_fixture(&sandbox, "formats/sealed/run", "run");
    copy_fixture(&sandbox, "formats/sealed/packed", "packed");
    for file in ["config.json", "model.safetensors", "tokenizer.json"] {
        let bytes = fs::read(format!("{ROOT}/tests/fixtures/models/bert/{file}")).unwrap();
        sandbox.write(&format!("bases/bert/{file}"), bytes);
    }
    let member = |name, path| format!("[[member]]\nname = '{name}'\ncheckpoint = '{path}'\n");
    let members = member("exact", &*sandbox.step("run", "train-a")) + &member("packed", "packed/a");
    sandbox.write("two.toml", format!("[window]\noverlap = 8\n{members}"));
    sandbox.write("talk.txt", BARE);
    sandbox
}

/// The address of a server on loopback, which sends what `answer` gives for a path, or else 404.
pub fn serve(answer: fn(&str) -> Option<Vec<u8>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let body = answer(request[0].split(' ').nth(1).unwrap());
            let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
            let headers = format!("Connection: close\r\nContent-Length: {}", body.len());
            write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n").unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    address
}

#[test]
fn the_program_gives_its_version() {
    assert_eq!(Sandbox::new().run("--version"), format!("virgule {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn each_shell_gets_its_own_script() {
    for (shell, opening) in [
        ("bash", "complete -F _virgule"),
        ("elvish", "edit:completion:arg-completer[virgule]"),
        ("fish", "complete -c virgule"),
        ("powershell", "Register-ArgumentCompleter"),
        ("zsh", "#compdef virgule"),
    ] {
        let script = Sandbox::new().run(&format!("completions {shell}"));
        assert!(script.contains(opening) && script.contains("lookahead"), "{shell}");
    }
}

#[test]
fn punctuate_has_flags_for_the_edits_and_the_layout() {
    let sandbox = trained_project();
    let record = |said: &str| json!({ "said": [said] }).to_string();
    for (source, flags, expected) in [
        (BARE, "", PUNCTUATED),
        (BARE, "--out -", PUNCTUATED),
        (BARE, "--marks .", "Well the end. Is why."),
        (BARE, "--language fr", "Well, the end. Is why\u{a0}?"),
        (BARE, "--sentences", "Well, the end.\nIs why?\n"),
        ("well the\nend\n\nis why", "--to text", "Well, the end.\n\nIs why?\n"),
        ("WELL THE END IS WHY", "--recase", PUNCTUATED),
        ("well. The: end is why", "--repunctuate", PUNCTUATED),
        ("well the\nend is why", "", "Well, the\nend. Is why?"),
        (&record(BARE), "--field said.0", &record(PUNCTUATED)),
    ] {
        sandbox.write("input", source);
        assert_eq!(sandbox.run(&format!("punctuate input --ensemble two.toml {flags}")), expected);
    }
    sandbox.write("input", "well the\nend is why");
    assert!(sandbox.run("punctuate input --ensemble two.toml --lines").contains("\nEnd"));
    let mut piped = sandbox.command("punctuate - --ensemble two.toml");
    piped.stdin(File::open(sandbox.path("talk.txt")).unwrap());
    assert_eq!(piped.output().unwrap().stdout, PUNCTUATED.as_bytes());
}

#[test]
fn punctuate_reads_the_format_that_is_named() {
    let sandbox = trained_project();
    let filled = |format, template: &str| {
        (format, template.replace('@', BARE), template.replace('@', PUNCTUATED))
    };
    for (format, source, expected) in [
        filled("text", "@"),
        filled("srt", "1\n00:00:01,000 --> 00:00:02,000\n@\n"),
        filled("vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n@\n"),
        filled("json", "{\n\"text\": \"@\"\n}"),
        filled("jsonl", "{\"text\": \"@\"}\n"),
        filled("kaldi", "first @\n"),
        ("ctm", ctm(BARE), ctm(PUNCTUATED)),
    ] {
        // A file with this extension is refused unless its format is named.
        sandbox.write("input.csv", source);
        let command = format!("punctuate input.csv --ensemble two.toml --format {format}");
        assert_eq!(sandbox.run(&command), expected, "{format}");
    }
}

#[test]
fn every_command_that_runs_a_model_heeds_the_device_and_the_precision() {
    let sandbox = trained_project();
    sandbox.write("cased.txt", "Well, the End.");
    let commands = [
        "punctuate talk.txt --ensemble two.toml",
        "capitals cased.txt --ensemble two.toml",
        "predict two.toml corpus/en/dev --out predicted",
        "bench two.toml corpus/en/dev",
        "run experiment.toml --out run",
        "train experiment.toml --out run",
        "sweep run --set sweep.grid.window.overlap=[4]",
    ];
    // A sweep with a grid needs the precision of the run before it.
    for command in commands {
        sandbox.run(&format!("{command} --device cpu --precision int8"));
        sandbox.refuses(&format!("{command} --device cpu --precision bf16"), "bf16");
        if cfg!(not(feature = "cuda")) {
            sandbox.refuses(&format!("{command} --device cuda:1"), "cuda:1");
        }
    }
}

#[test]
fn prepare_reads_each_format_by_each_set_of_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("marks.toml", "marks = ['.', '!']\n[[member]]\nname = 'a'\npredictions = '.'");
    let opus = "<document><s>We sail today.</s><s>Go.</s><s>They stay here.</s></document>";
    let prose = "We sail today. Go. They stay here.";
    for (flags, source, expected) in [
        ("--format text", "We sail\ntoday.", "we sail today."),
        ("--format lines", "We sail\nToday", "we sail. today."),
        ("--format transcript", "ANN: We sail (laughs) today.", "we sail today."),
        ("--format srt", "1\n00:00:01,000 --> 00:00:02,000\nWe sail.\n", "we sail."),
        ("--format vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nWe sail.\n", "we sail."),
        ("--format iwslt", "we\tCOMMA\nsail\tQUESTION\n", "we, sail?"),
        ("--format opus", opus, "we sail today. they stay here."),
        ("--format opus --rules all", opus, "we sail today. go. they stay here."),
        ("", prose, "we sail today. go. they stay here."),
        ("--rules task", prose, "we sail today. they stay here."),
        ("", "We sail!", "we sail."),
        ("--marks .!", "We sail!", "we sail!"),
        ("--ensemble marks.toml", "We sail!", "we sail!"),
    ] {
        // The extension claims a format that is refused, so only the flag can name another.
        let input = if flags.contains("--format") { "1.json" } else { "1.txt" };
        sandbox.write(input, source);
        sandbox.run(&format!("corpus prepare {input} --out out --language en --split dev {flags}"));
        let word = |row: &str| {
            let cells: Vec<_> = row.split('\t').collect();
            cells[0].to_owned() + cells[2].trim_start_matches('0')
        };
        let words: Vec<_> = sandbox.read("out/en/dev/1.tsv").lines().map(word).collect();
        assert_eq!(words.join(" "), expected, "{flags}");
        fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}

#[test]
fn prepare_cuts_documents_and_deals_them_in_the_shares_that_are_named() {
    let sandbox = Sandbox::new();
    let sentence = |index| format!("This is sentence {index} and it has just ten words.\n");
    sandbox.write("long.txt", (0..20).map(sentence).collect::<String>());
    let flags = "--language en --document-words 10 --test 0.5 --dev 0.3 --json";
    let sets = &sandbox.json(&format!("corpus prepare long.txt --out out {flags}"))["sets"];
    let documents = ["en/train", "en/dev", "en/test"].map(|set| sets[set]["documents"].clone());
    assert_eq!(documents, [7, 1, 1]);
    assert_eq!(["en/dev", "en/test"].map(|set| sets[set]["words"].clone()), [30, 100]);
}

#[test]
fn fetch_asks_for_each_resource_in_each_language() {
    let (sandbox, mirror) = (Sandbox::new(), serve(|path| Some(zip(&[("asked.txt", path)]))));
    let opus = |name, corpus, language| {
        (format!("zips/{name}-{language}.zip"), format!("/OPUS-{corpus}/xml/{language}.zip"))
    };
    let task = ("zips/sepp_nlg_2021_data.zip", "/index.php/s/g3fMhMZU2uo32mf/download");
    for (arguments, files) in [
        ("task", vec![(task.0.into(), task.1.into())]),
        (
            "europarl",
            ["en", "de", "fr", "it"].map(|code| opus("europarl", "Europarl/v8", code)).into(),
        ),
        ("ted --language it", vec![opus("ted", "TED2020/v1", "it")]),
    ] {
        let listed = sandbox.run(&format!("corpus fetch {arguments} --out zips --mirror {mirror}"));
        assert_eq!(listed.lines().count(), files.len(), "{listed}");
        for (file, asked) in files {
            assert_eq!(fs::read(sandbox.path(&file)).unwrap(), zip(&[("asked.txt", &asked)]));
        }
    }
}

#[test]
fn every_command_that_prints_tables_has_all_five_formats() {
    let sandbox = trained_project();
    for command in [
        "corpus stats corpus",
        "score corpus run/submission.zip",
        "compare corpus run/submission.zip run/submission.zip",
        "leaderboard corpus mine=run/submission.zip",
        "sweep run --corpus corpus",
    ] {
        let [text, csv, json, markdown, latex] = ["text", "csv", "json", "markdown", "latex"]
            .map(|format| sandbox.run(&format!("{command} --format {format}")));
        assert_eq!(text, sandbox.run(command));
        assert_eq!(json, sandbox.run(&format!("{command} --json")));
        assert!(serde_json::from_str::<Value>(&json).unwrap().is_object(), "{json}");
        assert!(csv.lines().count() > 1 && csv.lines().all(|row| row.contains(',')), "{csv}");
        assert!(markdown.contains("--:|") && !text.contains("--:|"), "{markdown}");
        assert!(latex.contains("\\begin{tabular}") && !text.contains("tabular"), "{latex}");
    }
}

#[test]
fn every_command_that_reads_labels_takes_other_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("gold/en/dev/1.tsv", rows("0;0."));
    sandbox.write("guess/en/dev/1.tsv", rows("0;-."));
    let marks = "marks = ['-', ';', '.']\n[[member]]\nname = 'a'\npredictions = 'guess'";
    sandbox.write("marks.toml", marks);
    let scoring = ["score gold guess", "compare gold gold guess", "leaderboard gold a=guess"];
    let others = ["corpus stats gold", "export guess --gold gold --out submission.zip"];
    for command in scoring.into_iter().chain(others) {
        sandbox.refuses(command, ";");
        assert_eq!(
            sandbox.run(&format!("{command} --marks -;.")),
            sandbox.run(&format!("{command} --ensemble marks.toml"))
        );
    }
    // The dash is the guess's only mistake, so its macro F1 is 1 once dashes are read as no mark.
    let figures = ["/macro_f1", "/b/macro_f1", "/rows/1/f1/value"];
    for (command, figure) in scoring.into_iter().zip(figures) {
        let is_perfect = |flag| {
            let scores = sandbox.json(&format!("{command} --marks -;. --json {flag}"));
            scores.pointer(figure).unwrap() == 1.
        };
        assert_eq!(["", "--unlabelled-marks -"].map(is_perfect), [false, true], "{command}");
    }
}

/// The trained project, with a run in `both` of two members on two languages.
fn run_of_two_languages() -> Sandbox {
    let sandbox = trained_project();
    let text = sandbox.read("corpus/en/dev/1.tsv");
    for language in ["de", "en"] {
        for (index, name) in ["dev/1", "dev/2", "dev/3", "dev/4", "test/1"].iter().enumerate() {
            sandbox.write(&format!("wide/{language}/{name}.tsv"), text.repeat(index + 1));
        }
    }
    sandbox.write("wide/en/surprise_test/1.tsv", "well\nthe\nend\n");
    sandbox.write("both.toml", "ensemble = 'two.toml'\ncorpus.path = 'wide'");
    sandbox.run("run both.toml --out both --executor local");
    sandbox
}

#[test]
fn a_sweep_takes_one_language_and_lists_all_rows() {
    let sandbox = run_of_two_languages();
    let (both, german) =
        (sandbox.json("sweep both --json"), sandbox.json("sweep both --language de --json"));
    assert_eq!([&both["words"], &german["words"]], [600, 300]);
    assert_eq!(german["set"], "de/dev");
    let lines = |flags| sandbox.run(&format!("sweep both {flags}")).lines().count();
    assert!(lines("--all") > lines("").max(both["rows"].as_array().unwrap().len()));
}

#[test]
fn capitals_follow_the_language_that_is_named() {
    let sandbox = trained_project();
    sandbox.write("cased.txt", "Well, I end.");
    let command = "capitals cased.txt --ensemble two.toml --language";
    // Only English raises `i`, and these members have no casing head.
    let recall = |language| sandbox.json(&format!("{command} {language} --json"))["recall"].clone();
    assert_eq!([recall("en"), recall("it")], [1., 0.]);
    assert!(sandbox.run(&format!("{command} en")).contains("1.000"));
}

#[test]
fn bench_counts_the_words_of_a_text_or_of_a_training() {
    let sandbox = trained_project();
    assert_eq!(sandbox.json("bench two.toml corpus/en/dev --repeats 1 --json")["words"], 30);
    assert!(sandbox.json("bench packed/ensemble.toml --json")["words"].as_u64() > Some(1000));
    assert!(sandbox.run("bench two.toml corpus/en/dev").contains("30 words"));
    sandbox.refuses("bench two.toml --repeats 0", "--repeats");
    let trained = |words: u32| {
        let command = format!("bench experiment.toml --train --set train.words={words} --json");
        sandbox.json(&command)["words"].as_u64().unwrap()
    };
    assert!(trained(2000) > trained(500));
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_dry_run_of_a_training_lists_it_and_writes_nothing() {
    let sandbox = trained_project();
    let listing = sandbox.run("train experiment.toml --dry-run --set seed=2");
    assert!(listing.contains("train a") && !listing.contains("predict en/dev"), "{listing}");
    assert!(!sandbox.path("runs").exists());
}

/// Runs a command with shell scripts in the place of Slurm's programs, and returns its output.
#[cfg(unix)]
fn with_mock_slurm(sandbox: &Sandbox, programs: &[(&str, &str)], arguments: &str) -> String {
    use std::os::unix::fs::symlink;

    // A program that another thread's child still has open for writing cannot be started. So each
    // is a link to a checked-in script, which reads its commands from a file beside the link.
    for (name, commands) in programs {
        sandbox.write(&format!("bin/{name}.sh"), commands);
        let link = sandbox.path(&format!("bin/{name}"));
        if !link.is_symlink() {
            symlink(format!("{ROOT}/tests/fixtures/mock.sh"), link).unwrap();
        }
    }
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let output = sandbox.command(arguments).env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn slurm_jobs_are_submitted_cancelled_and_waited_for() {
    let sandbox = trained_project();
    let queueing = [
        ("sbatch", "cat > job.sh; echo 7"),
        ("squeue", "echo '7|virgule-member-a|PENDING|None'"),
        ("scancel", "echo \"$@\" > cancelled"),
    ];
    let flags = "experiment.toml --executor slurm --set train.words=300";
    let submitted = with_mock_slurm(&sandbox, &queueing, &format!("train {flags} --out runs/a"));
    assert_eq!(submitted, "member-a\t7\n");
    assert!(sandbox.read("job.sh").contains("--job=member-a"));
    with_mock_slurm(&sandbox, &queueing, "cancel runs/a");
    assert_eq!(sandbox.read("cancelled"), "7\n");

    // This cluster does each job as it is submitted, and then forgets it.
    let working = [("sbatch", "sh >&2 && echo 8"), ("squeue", "true")];
    let trained =
        with_mock_slurm(&sandbox, &working, &format!("train {flags} --out runs/a --wait"));
    assert_eq!(trained, format!("a\t{}\n", sandbox.step("runs/a", "train-a")));
    let scored = with_mock_slurm(&sandbox, &working, &format!("run {flags} --out runs/a --wait"));
    assert!(scored.contains("submission.zip") && sandbox.path("runs/a/submission.zip").exists());
}

/// Adds the path of each field. `[]` stands for an array's items, `LABEL` for any label, and `SET`
/// for any set's name.
fn collect_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) if !object.is_empty() => {
            for (key, value) in object {
                let is_label = |part: &str| part.len() == 1 && "0,.?-:".contains(part);
                let parts = key.split('/').map(|part| if is_label(part) { "LABEL" } else { part });
                let key = if path == ".sets" {
                    "SET".into()
                } else {
                    parts.collect::<Vec<_>>().join("/")
                };
                collect_fields(value, &format!("{path}.{key}"), fields);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| collect_fields(item, &format!("{path}[]"), fields));
        }
        _ => _ = fields.insert(path.into()),
    }
}

#[test]
fn printed_json_keeps_its_fields() {
    let sandbox = run_of_two_languages();
    // Intervals need enough documents to resample.
    let text = sandbox.read("corpus/en/dev/1.tsv");
    for number in 5..=32 {
        sandbox.write(&format!("wide/en/dev/{number}.tsv"), &text);
        sandbox.write(&format!("wide/en/test/{number}.tsv"), &text);
    }
    sandbox.run("run both.toml --out both");
    sandbox.write("cased.txt", "Well, the End. Is why? Go. They stay here.");
    let mut command = "";
    let mut printed = BTreeSet::new();
    let listing = include_str!("fixtures/json-fields.txt").lines();
    for line in listing.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(field) = line.strip_prefix("    ") {
            assert!(printed.contains(field), "{command}: {field}");
        } else {
            command = line;
            printed.clear();
            collect_fields(&sandbox.json(command), "", &mut printed);
        }
    }
}

#[test]
fn a_finished_run_is_left_untouched() {
    let sandbox = trained_project();
    let steps = sandbox.steps("run");
    let files = || steps.iter().flat_map(|step| files_under(sandbox.path("run/steps").join(step)));
    // A step that is done again has the same bytes, so only a file's date shows it.
    for file in files() {
        File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    let stamp = |file: PathBuf| (file.clone(), file.metadata().unwrap().modified().unwrap());
    let stamps: BTreeMap<_, _> = files().map(stamp).collect();
    // An earlier release wrote the run, so its scores are renewed once.
    sandbox.run("run experiment.toml --out run");
    let outcome = sandbox.outcome("run");
    sandbox.run("run experiment.toml --out run");
    assert_eq!(sandbox.steps("run").len(), steps.len());
    assert_eq!(files().map(stamp).collect::<BTreeMap<_, _>>(), stamps);
    assert!(sandbox.outcome("run") == outcome);
    assert!(sandbox.status("run").values().all(|[state, _]| state == "done"));
}

/// A step's folder is named for a digest of its settings, so a run with other names is done again.
/// The quickstart has the kinds of member and of setting that the stored run lacks.
#[test]
fn the_quickstarts_steps_keep_their_keys() {
    let sandbox = trained_project();
    sandbox.run("init");
    let bases = ["bert", "bert-weighted", "electra", "longformer"]
        .map(|name| format!("--set member.{name}.base=bases/bert"))
        .join(" ");
    let small =
        "--set train.words=500 --set window.length=64 --set member.electra.embedding_size=8";
    sandbox.run(&format!("run experiments/quickstart.toml --device cpu {small} {bases}"));
    let mut steps = sandbox.steps("runs/quickstart");
    steps.sort();
    assert_eq!(
        steps,
        [
            "predict-bert-en-dev-c73bd9d5b321e1c2",
            "predict-bert-weighted-en-dev-825d9966557cde32",
            "predict-electra-en-dev-2af18b06da90a489",
            "predict-longformer-en-dev-68115bb4cb1e0518",
            "train-bert-f4d0a8594226d9b1",
            "train-bert-weighted-540288297be0bb2d",
            "train-electra-5445fa8c1d882b0a",
            "train-longformer-ca6880c08da1102a"
        ]
    );
}
