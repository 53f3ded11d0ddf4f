//! A program that uses all of the library's public API as release 0.1.0 (commit 29ac284) had it.
//! If this file has to change in order to compile, so do the programs of the library's users.

use std::{
    env,
    fmt::{Debug, Display},
    ops::Range,
    panic::{RefUnwindSafe, UnwindSafe},
    path::{Path, PathBuf},
    process::{Command, ExitCode, Output},
    str::FromStr,
    thread,
};

use virgule::{
    Device, Edit, Error, ErrorKind, Format, Layout, Options, Precision, Punctuated, Punctuator,
    Result, Stream, Word, show_progress,
};

use crate::{
    released_commands::{BARE, PUNCTUATED, copy_fixture, ctm, released_project, serve},
    sandbox::Sandbox,
};

/// Set in a process that a test of this file has started.
const CHILD: &str = "VIRGULE_TEST_CHILD";

/// The sandbox has to outlive the ensemble, whose weights may be mapped from its files.
fn load() -> (Sandbox, Punctuator) {
    let sandbox = released_project();
    let punctuator = Punctuator::load(sandbox.path("two.toml")).unwrap();
    (sandbox, punctuator)
}

/// Runs this test program again, for what changes or reads the state of a whole process.
fn child(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(arguments).env(CHILD, "1");
    command
}

/// The bounds hold the traits that every public type had, other than `Punctuator` and `Stream`.
fn check_clone<T>(value: &T)
where
    T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static,
{
    assert_eq!(format!("{:?}", value.clone()), format!("{value:?}"));
}

/// Checks that each variant equals only itself, and that `Debug` gives its name.
fn check_variants<T>(variants: &[(T, &str)])
where
    T: Copy + Eq + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static,
{
    for &(variant, name) in variants {
        assert_eq!(format!("{variant:?}"), name);
        assert_eq!(variants.iter().filter(|(other, _)| *other == variant).count(), 1);
        check_clone(&variant);
    }
}

fn check_names<T: FromStr<Err = Error> + PartialEq + Debug>(names: &[(T, &str)]) {
    for (value, name) in names {
        assert_eq!(&name.parse::<T>().unwrap(), value);
        assert_eq!(&T::from_str(&name.to_uppercase()).unwrap(), value);
    }
    assert_eq!("unheard-of".parse::<T>().unwrap_err().kind(), ErrorKind::Input);
}

fn check_display<T: Display>(names: &[(T, &str)]) {
    names.iter().for_each(|(value, name)| assert_eq!(value.to_string(), *name));
}

#[test]
fn devices_keep_their_variants_and_names() {
    use Device::{Auto, Cpu, Cuda, Tch, TchCuda, Wgpu};
    let index: usize = 1;
    check_variants(&[
        (Auto, "Auto"),
        (Cpu, "Cpu"),
        (Cuda(0), "Cuda(0)"),
        (Cuda(index), "Cuda(1)"),
        (Wgpu, "Wgpu"),
        (Tch, "Tch"),
        (TchCuda(index), "TchCuda(1)"),
    ]);
    let names = [
        (Auto, "auto"),
        (Cpu, "cpu"),
        (Cuda(1), "cuda:1"),
        (Wgpu, "wgpu"),
        (Tch, "tch"),
        (TchCuda(2), "tch-cuda:2"),
    ];
    check_names(&names);
    check_display(&names);
    check_names(&[(Cuda(0), "cuda"), (TchCuda(0), "tch-cuda"), (Cpu, "cpu:0")]);
    assert_eq!(Device::default(), Auto);
}

#[test]
fn precisions_keep_their_variants_and_names() {
    use Precision::{Bf16, F16, F32, Int8};
    check_variants(&[(F32, "F32"), (Int8, "Int8"), (Bf16, "Bf16"), (F16, "F16")]);
    let names = [(F32, "f32"), (Int8, "int8"), (Bf16, "bf16"), (F16, "f16")];
    check_names(&names);
    check_display(&names);
    assert_eq!(Precision::default(), F32);
}

#[test]
fn formats_keep_their_variants_and_names() {
    use Format::{Ctm, Json, JsonLines, Kaldi, Srt, Text, WebVtt};
    check_variants(&[
        (Text, "Text"),
        (Srt, "Srt"),
        (WebVtt, "WebVtt"),
        (Json, "Json"),
        (JsonLines, "JsonLines"),
        (Ctm, "Ctm"),
        (Kaldi, "Kaldi"),
    ]);
    let names = [
        (Text, "text"),
        (Text, "txt"),
        (Srt, "srt"),
        (WebVtt, "vtt"),
        (WebVtt, "webvtt"),
        (Json, "json"),
        (Json, "whisper"),
        (Json, "vosk"),
        (JsonLines, "jsonl"),
        (JsonLines, "ndjson"),
        (Ctm, "ctm"),
        (Kaldi, "kaldi"),
    ];
    check_names(&names);
    for (format, name) in names {
        assert_eq!(Format::from_path(format!("talk.{name}")), (format != Text).then_some(format));
    }
    assert_eq!(Format::from_path(Path::new("data/text")), Some(Kaldi));
    assert_eq!(Format::from_path("talk"), None);
    assert_eq!(Format::default(), Text);
}

#[test]
fn an_ensemble_is_loaded_cloned_and_shared() {
    fn shareable<T: Clone + Send + Sync + Unpin + 'static>(value: &T) -> T {
        value.clone()
    }
    let (sandbox, punctuator) = load();
    let members: Vec<String> = punctuator.members();
    assert_eq!(members, ["exact", "packed"]);
    let debug = format!("{punctuator:?}");
    assert!(debug.starts_with("Punctuator") && debug.contains("packed"), "{debug}");

    let clone = shareable(&punctuator);
    drop(punctuator);
    let text: Result<String> = thread::spawn(move || clone.punctuate(BARE)).join().unwrap();
    assert_eq!(text.unwrap(), PUNCTUATED);

    let path: PathBuf = sandbox.path("run/ensemble.toml");
    assert_eq!(Punctuator::load(path.to_str().unwrap()).unwrap().members(), ["a"]);
}

#[test]
fn load_on_takes_a_device_and_a_precision() {
    let sandbox = released_project();
    let load = |precision| Punctuator::load_on(sandbox.path("two.toml"), Device::Cpu, precision);
    // These layers are too narrow to be quantized. The built-ins' tests show what int8 changes.
    for precision in [Precision::F32, Precision::Int8] {
        assert_eq!(load(precision).unwrap().punctuate(BARE).unwrap(), PUNCTUATED);
    }
    for precision in [Precision::Bf16, Precision::F16] {
        assert_eq!(load(precision).unwrap_err().kind(), ErrorKind::Input);
    }
}

#[test]
fn the_result_has_the_text_its_edits_its_words_and_advice() {
    let (_sandbox, punctuator) = load();
    let done: Punctuated = punctuator.punctuate_with(BARE, &Options::default()).unwrap();
    check_clone(&done);
    assert_eq!(done, punctuator.punctuate_with(BARE, &Options::new()).unwrap());
    let Punctuated { text, edits, words, advice, .. } = done;
    let (text, edits, words, advice): (String, Vec<Edit>, Vec<Word>, Vec<String>) =
        (text, edits, words, advice);
    assert_eq!((&*text, advice.len()), (PUNCTUATED, 0));

    let mut edited = BARE.to_owned();
    for Edit { range, text, .. } in edits.iter().rev().cloned() {
        let (range, text): (Range<usize>, String) = (range, text);
        edited.replace_range(range, &text);
    }
    assert_eq!(edited, PUNCTUATED);
    check_clone(&edits[0]);
    fn equal<T: Eq>(a: &T, b: &T) -> bool {
        a == b
    }
    assert!(equal(&edits[0], &edits[0].clone()) && !equal(&edits[0], &edits[1]));

    check_clone(&words[0]);
    assert!(words.len() == BARE.split(' ').count() && words[0] != words[1]);
    let Word { range, word, text, mark, confidence, ends_sentence, votes, .. } = words[0].clone();
    let first: (Range<usize>, String, String, String, bool, Vec<String>) =
        (range, word, text, mark, ends_sentence, votes);
    assert_eq!(
        first,
        (0..4, "well".into(), "Well,".into(), ",".into(), false, vec![",".into(); 2])
    );
    let confidence: f32 = confidence;
    assert!(confidence > 0.25 && confidence <= 1., "{confidence}");
    assert_eq!((&*words[1].mark, &*words[2].mark, words[2].ends_sentence), ("0", ".", true));

    let advice = punctuator.punctuate_with(BARE, &Options::new().language("de")).unwrap().advice;
    assert!(advice.len() == 1 && advice[0].contains("de"), "{advice:?}");
}

#[test]
fn each_option_changes_the_output() {
    let (_sandbox, punctuator) = load();
    let text = |source: &str, options: Options| {
        check_clone(&options);
        punctuator.punctuate_with(source, &options).unwrap().text
    };
    let new = Options::new;
    let unchanged = new().lines(false).no_case(false).recase(false).repunctuate(false);
    assert_eq!(text(BARE, unchanged), PUNCTUATED);
    assert_eq!(text(BARE, new().no_case(true)), PUNCTUATED.to_lowercase());
    assert_eq!(text(BARE, new().marks(".")), "Well the end. Is why.");
    assert_eq!(text(BARE, new().marks(String::from(",."))), "Well, the end. Is why.");
    assert_eq!(text(BARE, new().language(String::from("fr"))), "Well, the end. Is why\u{a0}?");
    for (source, options) in [
        ("WELL THE END IS WHY", new().recase(true)),
        ("well. The: end is why", new().repunctuate(true)),
    ] {
        assert_ne!(text(source, new()), PUNCTUATED);
        assert_eq!(text(source, options), PUNCTUATED);
    }
    assert_eq!(text("well the\nend is why", new()), "Well, the\nend. Is why?");
    let apart = ["well the\n", "end is why"].map(|line| text(line, new())).concat();
    assert_eq!(text("well the\nend is why", new().lines(true)), apart);
    let record = |said: &str| format!("{{\"text\": \"well\", \"said\": [\"{said}\"]}}\n");
    let records = || new().format(Format::JsonLines);
    assert_eq!(text(&record(BARE), records().field("said.0")), record(PUNCTUATED));
    assert_eq!(text(&record(BARE), records().field(String::from("said.0"))), record(PUNCTUATED));
}

#[test]
fn each_format_is_read_and_written_back() {
    let (_sandbox, punctuator) = load();
    for (format, template) in [
        (Format::Text, "@"),
        (Format::Srt, "1\n00:00:01,000 --> 00:00:02,000\n@\n"),
        (Format::WebVtt, "WEBVTT\n\n00:01.000 --> 00:02.000\n@\n"),
        (Format::Json, "{\n\"text\": \"@\"\n}"),
        (Format::JsonLines, "{\"text\": \"@\"}\n{\"text\": \"@\"}\n"),
        (Format::Kaldi, "first @\nsecond @\n"),
    ] {
        let options = Options::new().format(format);
        let done = punctuator.punctuate_with(&template.replace('@', BARE), &options).unwrap();
        assert_eq!(done.text, template.replace('@', PUNCTUATED), "{format:?}");
    }
    let done = punctuator.punctuate_with(&ctm(BARE), &Options::new().format(Format::Ctm));
    assert_eq!(done.unwrap().text, ctm(PUNCTUATED));
}

#[test]
fn each_layout_gives_its_shape() {
    use Layout::{Json, Paragraphs, Sentences, Source};
    check_variants(&[
        (Source, "Source"),
        (Sentences, "Sentences"),
        (Paragraphs, "Paragraphs"),
        (Json, "Json"),
    ]);
    assert_eq!(Layout::default(), Source);

    let (_sandbox, punctuator) = load();
    let cues = |first, second| {
        format!("WEBVTT\n\n00:01.000 --> 00:02.000\n{first}\n\n00:09.000 --> 00:10.000\n{second}\n")
    };
    let text = |layout| {
        let options = Options::new().format(Format::WebVtt).layout(layout);
        punctuator.punctuate_with(&cues("well the end", "is why"), &options).unwrap().text
    };
    assert_eq!(text(Source), cues("Well, the end.", "Is why?"));
    assert_eq!(text(Sentences), "Well, the end.\nIs why?\n");
    assert_eq!(text(Paragraphs), "Well, the end.\n\nIs why?\n");
    let listing: serde_json::Value = serde_json::from_str(&text(Json)).unwrap();
    assert_eq!(listing["words"][4]["text"], "why?");
}

#[test]
fn a_stream_gives_words_early_and_outlives_its_ensemble() {
    fn movable<T: Send + Unpin + 'static>(value: T) -> T {
        value
    }
    let (_sandbox, punctuator) = load();
    let mut waiting: Stream = movable(punctuator.stream(&Options::new()).unwrap());
    let lookahead: usize = 2;
    let mut live = punctuator.stream(&Options::new().lookahead(lookahead)).unwrap();
    let mut warned = punctuator.stream(&Options::new().language("de")).unwrap();
    drop(punctuator);
    assert!(format!("{waiting:?}").starts_with("Stream"));

    let early: String = live.push(BARE).unwrap();
    assert!(early.starts_with("Well,"), "{early}");
    assert_eq!(early + &live.finish().unwrap(), PUNCTUATED);

    assert_eq!(waiting.push(BARE).unwrap(), "");
    assert!(waiting.advice().is_empty());
    let rest: Result<String> = thread::spawn(move || waiting.finish()).join().unwrap();
    assert_eq!(rest.unwrap(), PUNCTUATED);

    warned.push(BARE).unwrap();
    let advice: &[String] = warned.advice();
    assert!(advice.len() == 1 && advice[0].contains("de"), "{advice:?}");
}

#[test]
fn an_error_has_a_kind_and_a_message() {
    check_variants(&[(ErrorKind::Input, "Input"), (ErrorKind::Other, "Other")]);
    let (sandbox, punctuator) = load();
    let error: Error = Punctuator::load(sandbox.path("absent.toml")).unwrap_err();
    check_clone(&error);
    assert_eq!(error.kind(), ErrorKind::Input);
    let boxed: Result<(), Box<dyn std::error::Error + Send + Sync>> = Err(error.into());
    assert!(boxed.is_err_and(|error| error.is::<Error>() && error.to_string().contains("absent")));

    let new = Options::new;
    for options in [new().marks("!"), new().lookahead(1001), new().field("text")] {
        assert_eq!(punctuator.stream(&options).unwrap_err().kind(), ErrorKind::Input);
        assert_eq!(punctuator.punctuate_with(BARE, &options).unwrap_err().kind(), ErrorKind::Input);
    }
    let mut stream = punctuator.stream(&new().format(Format::Json)).unwrap();
    assert_eq!(stream.push("{").unwrap(), "");
    assert_eq!(stream.finish().unwrap_err().kind(), ErrorKind::Input);
}

/// A model that is cached, but unknown to the hub, is loaded with a note that names it.
#[test]
fn notes_are_printed_only_while_progress_is_shown() {
    const MODELS: [&str; 3] = ["at-first", "turned-on", "turned-off"];
    if env::var_os(CHILD).is_some() {
        for (model, shown) in MODELS.into_iter().zip([None, Some(true), Some(false)]) {
            shown.into_iter().for_each(show_progress);
            assert_eq!(Punctuator::load(format!("{model}.toml")).unwrap().members(), ["a"]);
        }
        return;
    }
    let (sandbox, commit) = (Sandbox::new(), "0".repeat(40));
    for model in MODELS {
        let snapshot = format!("hub/models--owner--{model}/snapshots/{commit}");
        copy_fixture(&sandbox, "classifiers/vocab-cased", &snapshot);
        let member = format!("name = 'a'\ncheckpoint = 'owner/{model}'\nrevision = '{commit}'");
        sandbox.write(&format!("{model}.toml"), format!("[[member]]\n{member}"));
    }
    let name = "released_api::notes_are_printed_only_while_progress_is_shown";
    let mut command = child(&["--exact", name, "--nocapture"]);
    for (variable, _) in env::vars().filter(|(variable, _)| variable.starts_with("HF_")) {
        command.env_remove(variable);
    }
    command.env("HF_HOME", sandbox.path("")).env("HF_ENDPOINT", serve(|_| None));
    let Output { status, stderr, .. } = command.current_dir(sandbox.path("")).output().unwrap();
    let log = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{log}");
    assert_eq!(MODELS.map(|model| log.contains(model)), [false, true, false], "{log}");
}

/// `main` reads the process's arguments. The child's are a command for `main`, and for the test
/// harness they are filters, of which the first matches this test's name.
#[cfg(feature = "cli")]
#[test]
fn main_runs_a_command_such_as_completions() {
    let main: fn() -> ExitCode = virgule::main;
    if env::var_os(CHILD).is_some() {
        assert_eq!(main(), ExitCode::SUCCESS);
        return;
    }
    let Output { status, stdout, .. } = child(&["completions", "elvish"]).output().unwrap();
    let printed = String::from_utf8(stdout).unwrap();
    assert!(status.success(), "{printed}");
    assert!(printed.contains(&Sandbox::new().run("completions elvish")), "{printed}");
}
