//! The library as `docs/library.md` shows it, seen from outside the crate.

use std::{
    env,
    process::{Command, Output},
    thread,
};

use virgule::{
    Device, Error, ErrorKind, Format, Layout, Options, Precision, Punctuator, show_progress,
};

use crate::{
    commands::{BARE, PUNCTUATED, copy_fixture, serve, trained_project},
    sandbox::Sandbox,
};

/// Set in a process that a test of this file has started.
const CHILD: &str = "VIRGULE_TEST_CHILD";

/// The sandbox has to outlive the ensemble, whose weights may be mapped from its files.
fn load() -> (Sandbox, Punctuator) {
    let sandbox = trained_project();
    let punctuator = Punctuator::load(sandbox.path("two.toml")).unwrap();
    (sandbox, punctuator)
}

#[test]
fn devices_and_precisions_are_parsed_from_the_names_that_they_print() {
    use Device::{Auto, Cpu, Cuda, Tch, TchCuda, Wgpu};
    for (device, name) in [
        (Auto, "auto"),
        (Cpu, "cpu"),
        (Cuda(1), "cuda:1"),
        (Wgpu, "wgpu"),
        (Tch, "tch"),
        (TchCuda(2), "tch-cuda:2"),
    ] {
        assert_eq!(device.to_string(), name);
        assert_eq!(name.parse::<Device>().unwrap(), device);
    }
    assert_eq!("CUDA".parse::<Device>().unwrap(), Cuda(0));
    assert_eq!("gpu".parse::<Device>().unwrap_err().kind(), ErrorKind::Input);

    use Precision::{Bf16, F16, F32, Int8};
    for (precision, name) in [(F32, "f32"), (Int8, "int8"), (Bf16, "bf16"), (F16, "f16")] {
        assert_eq!(precision.to_string(), name);
        assert_eq!(name.parse::<Precision>().unwrap(), precision);
    }
}

#[test]
fn a_format_is_parsed_from_its_name_or_a_path() {
    assert_eq!("vtt".parse::<Format>().unwrap(), Format::WebVtt);
    assert_eq!(Format::from_path("talk.srt"), Some(Format::Srt));
    assert_eq!(Format::from_path("data/text"), Some(Format::Kaldi));
    assert_eq!(Format::from_path("talk"), None);
}

#[test]
fn an_ensemble_is_shared_between_threads_and_its_clones_outlive_it() {
    let (_sandbox, punctuator) = load();
    assert_eq!(punctuator.members(), ["exact", "packed"]);
    let text = thread::scope(|scope| scope.spawn(|| punctuator.punctuate(BARE)).join());
    assert_eq!(text.unwrap().unwrap(), PUNCTUATED);

    let clone = punctuator.clone();
    drop(punctuator);
    assert_eq!(thread::spawn(move || clone.punctuate(BARE)).join().unwrap().unwrap(), PUNCTUATED);
}

#[test]
fn load_on_takes_a_device_and_a_precision() {
    let sandbox = trained_project();
    let load = |precision| Punctuator::load_on(sandbox.path("two.toml"), Device::Cpu, precision);
    assert_eq!(load(Precision::Int8).unwrap().punctuate(BARE).unwrap(), PUNCTUATED);
    assert_eq!(load(Precision::F16).unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn the_result_has_the_text_its_edits_its_words_and_advice() {
    let (_sandbox, punctuator) = load();
    let done = punctuator.punctuate_with(BARE, &Options::new()).unwrap();
    assert_eq!(done.text, PUNCTUATED);
    assert!(done.advice.is_empty());

    let mut edited = BARE.to_owned();
    for edit in done.edits.iter().rev() {
        edited.replace_range(edit.range.clone(), &edit.text);
    }
    assert_eq!(edited, PUNCTUATED);

    let first = &done.words[0];
    assert_eq!(first.range, 0..4);
    assert_eq!([&first.word, &first.text, &first.mark], ["well", "Well,", ","]);
    assert_eq!(first.votes, [",", ","]);
    assert!(first.confidence > 0.25 && first.confidence <= 1., "{first:?}");
    assert!(!first.ends_sentence && done.words[2].ends_sentence);

    let advice = punctuator.punctuate_with(BARE, &Options::new().language("de")).unwrap().advice;
    assert!(advice.len() == 1 && advice[0].contains("de"), "{advice:?}");
}

#[test]
fn each_option_changes_the_output() {
    let (_sandbox, punctuator) = load();
    let new = Options::new;
    let cue = "WEBVTT\n\n00:01.000 --> 00:02.000\nwell the end is why\n";
    let record = r#"{"said": ["well the end is why"]}"#;
    for (source, options, expected) in [
        (BARE, new().no_case(true), "well, the end. is why?"),
        (BARE, new().marks("."), "Well the end. Is why."),
        (BARE, new().language("fr"), "Well, the end. Is why\u{a0}?"),
        ("WELL THE END IS WHY", new().recase(true), PUNCTUATED),
        ("well. The: end is why", new().repunctuate(true), PUNCTUATED),
        (cue, new().format(Format::WebVtt).layout(Layout::Sentences), "Well, the end.\nIs why?\n"),
        (
            record,
            new().format(Format::JsonLines).field("said.0"),
            &record.replace(BARE, PUNCTUATED),
        ),
    ] {
        assert_eq!(punctuator.punctuate_with(source, &options).unwrap().text, expected);
    }
}

#[test]
fn a_stream_gives_words_early_and_outlives_its_ensemble() {
    let (_sandbox, punctuator) = load();
    let mut stream = punctuator.stream(&Options::new().lookahead(2)).unwrap();
    drop(punctuator);
    let early = stream.push(BARE).unwrap();
    assert!(early.starts_with("Well,"), "{early}");
    let rest = thread::spawn(move || stream.finish()).join().unwrap();
    assert_eq!(early + &rest.unwrap(), PUNCTUATED);
}

#[test]
fn an_error_has_a_kind_and_a_message() {
    let (sandbox, punctuator) = load();
    let error = Punctuator::load(sandbox.path("absent.toml")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(boxed.is::<Error>() && boxed.to_string().contains("absent"));

    let new = Options::new;
    for options in [new().marks("!"), new().lookahead(1001), new().field("text")] {
        assert_eq!(punctuator.stream(&options).unwrap_err().kind(), ErrorKind::Input);
        assert_eq!(punctuator.punctuate_with(BARE, &options).unwrap_err().kind(), ErrorKind::Input);
    }
}

/// A model that is cached, but unknown to the hub, is loaded with a note that names it.
#[test]
fn notes_are_printed_only_while_progress_is_shown() {
    const MODELS: [&str; 3] = ["at-first", "turned-on", "turned-off"];
    if env::var_os(CHILD).is_some() {
        for (model, shown) in MODELS.into_iter().zip([None, Some(true), Some(false)]) {
            if let Some(shown) = shown {
                show_progress(shown);
            }
            assert_eq!(Punctuator::load(format!("{model}.toml")).unwrap().members(), ["a"]);
        }
        return;
    }
    let sandbox = Sandbox::new();
    let commit = "0".repeat(40);
    for model in MODELS {
        let snapshot = format!("hub/models--owner--{model}/snapshots/{commit}");
        copy_fixture(&sandbox, "classifiers/vocab-cased", &snapshot);
        let member = format!("name = 'a'\ncheckpoint = 'owner/{model}'\nrevision = '{commit}'");
        sandbox.write(&format!("{model}.toml"), format!("[[member]]\n{member}"));
    }
    let name = "library::notes_are_printed_only_while_progress_is_shown";
    // The setting belongs to a whole process, so this test runs again in one of its own.
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", name, "--nocapture"]).env(CHILD, "1");
    for (variable, _) in env::vars().filter(|(variable, _)| variable.starts_with("HF_")) {
        command.env_remove(variable);
    }
    command.env("HF_HOME", sandbox.path("")).env("HF_ENDPOINT", serve(|_| None));
    let Output { status, stderr, .. } = command.current_dir(sandbox.path("")).output().unwrap();
    let log = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{log}");
    assert_eq!(MODELS.map(|model| log.contains(model)), [false, true, false], "{log}");
}
