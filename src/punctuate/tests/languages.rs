//! Detecting the language, and what follows from it.

use std::sync::Mutex;

use virgule_text::Language;

use super::{super::built_ins::BuiltIns, *};

const FRENCH: &str = "je crois que les enfants vont venir demain avec nous";
const GERMAN: &str = "wir haben noch brot und wurst im kühlschrank";
const ENGLISH: &str = "i think that we should all go home now";

/// A scripted ensemble under another name, trained on other languages.
struct Renamed(Punctuator, String, &'static str);

impl Voters for Renamed {
    fn marks(&self) -> &MarkSet {
        self.0.voters.marks()
    }

    fn names(&self) -> Vec<String> {
        vec![self.1.clone(), "silent".into()]
    }

    fn languages(&self) -> Vec<String> {
        self.2.split(' ').map(String::from).collect()
    }

    fn stream(&self, monitor: &Monitor) -> EnsembleStream {
        self.0.voters.stream(monitor)
    }
}

fn multilingual() -> Punctuator {
    Punctuator {
        voters: Arc::new(Renamed(closing(), "multilingual".into(), "en de fr it es pt nl")),
    }
}

/// Stand-ins for the built-ins, and the names of those that have been loaded. The English one ends
/// a text with `.`, and the other with `?`.
fn built_ins() -> (Punctuator, Arc<Mutex<Vec<String>>>) {
    let loaded = Arc::new(Mutex::new(Vec::new()));
    let log = loaded.clone();
    let load = move |name: &str| {
        log.lock().unwrap().push(name.into());
        let english =
            scripted(|words, index| (if index + 1 == words.len() { "." } else { "0" }, None));
        Ok(if name == "en" { english } else { multilingual() })
    };
    (Punctuator { voters: Arc::new(BuiltIns::new(Box::new(load)).unwrap()) }, loaded)
}

fn streamed(punctuator: &Punctuator, source: &str, options: &Options) -> (String, Vec<String>) {
    let mut stream = punctuator.stream(options).unwrap();
    let start: String = source.chars().map(|c| stream.push(&c.to_string()).unwrap()).collect();
    let (rest, advice) = stream.finish_with_advice().unwrap();
    (start + &rest, advice)
}

#[test]
fn the_words_pick_the_built_in_and_the_typography() {
    let ((punctuator, loaded), source) = (built_ins(), format!("{FRENCH}\n").repeat(30));
    let whole = punctuator.punctuate_with(&source, &Options::new()).unwrap();
    assert!(whole.text.ends_with("avec nous\u{a0}?\n"), "{}", whole.text);
    let said = "this looks like French (fr), so the built-in `multilingual` reads it";
    assert!(matches!(&whole.advice[..], [only] if only.starts_with(said)), "{:?}", whole.advice);
    assert_eq!(streamed(&punctuator, &source, &Options::new()), (whole.text, whole.advice));
    assert_eq!(*loaded.lock().unwrap(), ["multilingual"]);

    let short = punctuator.punctuate_with("oui i do", &Options::new()).unwrap();
    assert_eq!((&*short.text, short.advice.len()), ("Oui I do.", 0));
}

#[test]
fn each_record_and_line_has_its_own_language() {
    let (punctuator, texts) =
        (built_ins().0, [GERMAN, "ich auch", ENGLISH, "thank you", FRENCH, GERMAN]);
    let ends = |output: &str| output.matches(['.', '?', '\u{a0}']).collect::<String>();
    let records = texts.map(|text| format!("{{\"text\": \"{text}\"}}\n")).concat();
    for (source, options) in
        [(records, of(Format::JsonLines)), (texts.join("\n") + "\n\n", Options::new().lines(true))]
    {
        let whole = punctuator.punctuate_with(&source, &options).unwrap();
        assert_eq!((&*ends(&whole.text), whole.advice.len()), ("??..\u{a0}??", 2), "{whole:?}");
        assert_eq!(streamed(&punctuator, &source, &options).0, whole.text);
        assert_eq!(streamed(&punctuator, &source, &options.clone().lookahead(20)).1, whole.advice);

        let listed = run(&punctuator, &source, options.layout(Layout::Json));
        let listed: serde_json::Value = serde_json::from_str(&listed).unwrap();
        assert_eq!(listed["members"][0], "multilingual");
        assert!(
            listed["words"][0]["votes"]["multilingual"] == "0"
                && listed["words"][10]["votes"]["sure"] == "0"
        );
    }
}

#[test]
fn a_header_outweighs_the_words() {
    let (punctuator, loaded) = built_ins();
    let cue = |header| format!("WEBVTT\nLanguage: {header}\n\n00:01.000 --> 00:02.000\n{FRENCH}\n");
    assert!(run(&punctuator, &cue("de"), of(Format::WebVtt)).ends_with("nous?\n"));
    assert!(run(&punctuator, &cue("und"), of(Format::WebVtt)).ends_with("nous\u{a0}?\n"));
    assert_eq!(*loaded.lock().unwrap(), ["multilingual"]);
}

#[test]
fn a_language_that_the_ensemble_lacks_is_named_in_a_warning() {
    let advice = |punctuator: &Punctuator, text| {
        punctuator.punctuate_with(text, &Options::new()).unwrap().advice.join("\n")
    };
    let greek = advice(&built_ins().0, "δεν ξέρω αν θα έρθω αύριο");
    assert!(
        greek.starts_with("warning: this looks like Greek (el)")
            && greek.contains("no built-in knows it"),
        "{greek}"
    );
    assert!(advice(&closing(), GERMAN).contains("German (de), but the ensemble was trained on en; expect poor marks, or use the built-in `multilingual`"));
    assert_eq!([advice(&closing(), ENGLISH), advice(&multilingual(), GERMAN)], ["", ""]);
    assert!(virgule_core::built_in::languages().contains(&Language::new("it")));
}

#[test]
fn live_input_does_not_wait_for_its_language() {
    let (punctuator, source) = (built_ins().0, format!("{GERMAN} ").repeat(3));
    let mut stream = punctuator.stream(&Options::new().lookahead(1)).unwrap();
    assert_eq!(stream.push("wir haben ").unwrap(), "Wir ");
    let (_, advice) = streamed(&punctuator, &source, &Options::new().lookahead(1));
    assert!(advice[0].contains("German (de), which its first words did not show"), "{advice:?}");
    let (long, live) = (source.repeat(5), Options::new().lookahead(8));
    let mut at_once = punctuator.stream(&live).unwrap();
    at_once.push(&long).unwrap();
    assert!(matches!(at_once.advice(), [only] if only.contains("`multilingual` reads it")));
    assert_eq!(punctuator.punctuate_with(&long, &live).unwrap().advice, at_once.advice());
    let (output, advice) = streamed(&punctuator, &source, &Options::new().lookahead(8));
    assert!(
        output.ends_with("? ")
            && advice.len() == 1
            && advice[0].contains("`multilingual` reads it")
    );
}

#[test]
fn a_pause_that_hides_the_language_brings_a_warning() {
    let mut stream = built_ins().0.stream(&Options::new()).unwrap();
    stream.push("guten tag ").unwrap();
    assert_eq!(stream.flush().unwrap(), "Guten tag. ");
    stream.push(&format!("{GERMAN} ").repeat(3)).unwrap();
    let advice = stream.finish_with_advice().unwrap().1;
    assert!(advice[0].contains("German (de), which its first words did not show"), "{advice:?}");
}

#[test]
fn one_line_does_not_take_over_an_english_file() {
    let ends = |lines: &[&str]| {
        let output = run(&built_ins().0, &lines.join("\n"), Options::new().lines(true));
        output.matches(['.', '?']).collect::<String>()
    };
    assert_eq!(ends(&[GERMAN, "ich auch", ENGLISH, "ich auch"]), "??..");
    // The German line has eight words, and the French one ten.
    assert_eq!(ends(&[ENGLISH, GERMAN, FRENCH, GERMAN]), "..??");
}

#[test]
fn a_detected_language_never_fails_a_text() {
    let load = |name: &str| match name {
        "en" => Ok(always("0")),
        _ => Err(crate::Error::other("no network")),
    };
    let offline = Punctuator { voters: Arc::new(BuiltIns::new(Box::new(load)).unwrap()) };
    let source = format!("{GERMAN}\n").repeat(2);
    let whole = offline.punctuate_with(&source, &Options::new().lines(true)).unwrap();
    assert!(whole.text.starts_with("Wir haben"));
    let said = "is read as English, as its built-in did not load: no network";
    assert!(matches!(&whole.advice[..], [only] if only.ends_with(said)), "{:?}", whole.advice);
    assert!(offline.punctuate_with(GERMAN, &Options::new().language("de")).is_err());

    let (greek, digits) = ("δεν ξέρω αν θα έρθω αύριο", Options::new().digits(true));
    let whole = built_ins().0.punctuate_with(greek, &digits).unwrap();
    assert!(whole.text.contains("θα έρθω αύριο"));
    assert!(whole.advice[1].contains("numbers stay words in what looks like Greek (el)"));
}

#[test]
fn dutch_and_french_capitals_follow_their_own_rules() {
    let dutch = run(&knowing("koud."), "ijs is koud 's avonds ook", Options::new().language("nl"));
    assert_eq!(dutch, "IJs is koud. 's Avonds ook");
    let french =
        run(&knowing("Aix-En-Provence"), "à aix-en-provence", Options::new().language("fr"));
    assert_eq!(french, "À Aix-en-Provence");
}
