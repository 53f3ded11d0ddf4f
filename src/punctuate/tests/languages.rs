//! Detecting the language, and what follows from it.

use std::sync::Mutex;

use rayon::prelude::*;
use virgule_text::Language;

use super::*;

const FRENCH: &str = "je crois que les enfants vont venir demain avec nous";
const GERMAN: &str = "wir haben noch brot und wurst im kühlschrank";
const ENGLISH: &str = "i think that we should all go home now";

/// A scripted ensemble under another name, trained on other languages.
struct Renamed(Arc<dyn Voters>, String, &'static str);

impl Voters for Renamed {
    fn marks(&self) -> &MarkSet {
        self.0.marks()
    }

    fn names(&self) -> Vec<String> {
        vec![self.1.clone(), "silent".into()]
    }

    fn languages(&self) -> Vec<String> {
        self.2.split(' ').map(String::from).collect()
    }

    fn stream(&self, monitor: &Monitor) -> EnsembleStream {
        self.0.stream(monitor)
    }
}

fn multilingual() -> Punctuator {
    let renamed = Renamed(voters_of(&closing()), "multilingual".into(), "en de fr it es pt nl");
    with_voters(Arc::new(renamed))
}

fn routing(
    quality: Quality,
    load: impl Fn(&str) -> Result<Punctuator> + Send + Sync + 'static,
) -> Punctuator {
    let load = move |name: &str, _: &Options| Ok(voters_of(&load(name)?));
    Punctuator { router: Arc::new(Router::by_language(quality, Box::new(load)).unwrap()) }
}

/// The options of the command, which names the languages that it finds.
fn reporting() -> Options {
    let mut options = Options::new();
    options.reports_detection = true;
    options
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
    (routing(Quality::Standard, load), loaded)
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
    let whole = punctuator.punctuate_with(&source, &reporting()).unwrap();
    assert!(whole.text.ends_with("avec nous\u{a0}?\n"), "{}", whole.text);
    let said = "this looks like French (fr), so the built-in `multilingual` reads it";
    assert!(matches!(&whole.advice[..], [only] if only.starts_with(said)), "{:?}", whole.advice);
    assert_eq!(streamed(&punctuator, &source, &reporting()), (whole.text, whole.advice));
    assert_eq!(*loaded.lock().unwrap(), ["multilingual"]);

    let short = punctuator.punctuate_with("oui i do", &Options::new()).unwrap();
    assert_eq!((&*short.text, short.advice.len()), ("Oui I do.", 0));
}

#[test]
fn each_record_and_line_has_its_own_language() {
    let punctuator = built_ins().0;
    let texts = [GERMAN, "ich auch", ENGLISH, "thank you", FRENCH, GERMAN];
    let ends = |output: &str| output.matches(['.', '?', '\u{a0}']).collect::<String>();
    let records = texts.map(|text| format!("{{\"text\": \"{text}\"}}\n")).concat();
    for (source, options) in [
        (records, reporting().format(Format::JsonLines)),
        (texts.join("\n") + "\n\n", reporting().lines(true)),
    ] {
        let whole = punctuator.punctuate_with(&source, &options).unwrap();
        assert_eq!((&*ends(&whole.text), whole.advice.len()), ("?...\u{a0}??", 2), "{whole:?}");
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
    assert!(advice(&closing(), GERMAN).contains("German (de), but the ensemble is for English (en); expect poor marks, or use the built-in `multilingual` or `multilingual-best`"));
    assert_eq!([advice(&closing(), ENGLISH), advice(&multilingual(), GERMAN)], ["", ""]);
    assert!(crate::built_in::languages().contains(&Language::new("it")));
}

#[test]
fn live_input_does_not_wait_for_its_language() {
    let punctuator = built_ins().0;
    let source = format!("{GERMAN} ").repeat(3);
    let mut stream = punctuator.stream(&Options::new().lookahead(1)).unwrap();
    assert_eq!(stream.push("wir haben ").unwrap(), "Wir ");
    let (_, advice) = streamed(&punctuator, &source, &Options::new().lookahead(1));
    assert!(advice[0].contains("German (de), which its first words did not show"), "{advice:?}");
    let long = source.repeat(5);
    let live = reporting().lookahead(8);
    let mut at_once = punctuator.stream(&live).unwrap();
    at_once.push(&long).unwrap();
    assert!(matches!(at_once.advice(), [only] if only.contains("`multilingual` reads it")));
    assert_eq!(punctuator.punctuate_with(&long, &live).unwrap().advice, at_once.advice());
    let (output, advice) = streamed(&punctuator, &source, &reporting().lookahead(8));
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
fn records_that_are_too_short_to_tell_bring_a_warning() {
    let source = "guten tag\nwie geht es\nich bin müde\nwir auch nicht\nbis morgen früh\n";
    let advice = built_ins().0.punctuate_with(source, &Options::new().lines(true)).unwrap().advice;
    assert!(advice[0].contains("German (de), which its first words did not show"), "{advice:?}");
}

#[test]
fn no_record_line_or_text_depends_on_its_neighbours() {
    let punctuator = built_ins().0;
    let spanish = "bueno y tú qué vas a hacer mañana con los niños";
    let texts =
        [ENGLISH, GERMAN, "ich auch", spanish, "who", "no", FRENCH, "oui merci", "call john"];
    let record = |text: &str| format!("{{\"text\": \"{text}\"}}\n");
    for first in texts {
        for second in texts {
            for (sources, options) in [
                ([first, second].map(record), of(Format::JsonLines)),
                ([first, second].map(|text| format!("{text}\n")), Options::new().lines(true)),
            ] {
                let alone =
                    sources.each_ref().map(|source| run(&punctuator, source, options.clone()));
                assert_eq!(run(&punctuator, &sources.concat(), options.clone()), alone.concat());
                let batch = sources.each_ref().map(|source| (&**source, options.clone()));
                let together = punctuator.punctuate_together(&batch).unwrap();
                assert!(together.iter().map(|done| &done.text).eq(&alone));
            }
        }
    }
}

#[test]
fn the_best_quality_takes_each_languages_best_built_in() {
    let punctuator = routing(Quality::Best, |name| Err(crate::Error::other(format!("<{name}>"))));
    let wanted = |text, options| punctuator.punctuate_with(text, &options).unwrap_err().to_string();
    let other = "<multilingual-best>";
    assert_eq!(wanted(ENGLISH, Options::new()), "<en-best>");
    assert_eq!(wanted(GERMAN, Options::new().language("en-GB")), "<en-best>");
    assert_eq!(wanted(ENGLISH, Options::new().language("fr")), other);
    assert!(wanted(GERMAN, Options::new()).contains(other));
}

#[test]
fn calls_on_one_pool_load_a_built_in_once_and_a_failure_is_not_kept() {
    let attempts = Arc::new(Mutex::new(0));
    let counter = attempts.clone();
    let punctuator = routing(Quality::Standard, move |_| {
        // Loading is parallel work, during which a pool's thread may take up another call.
        (0..10_000).into_par_iter().for_each(|_| std::thread::yield_now());
        let mut count = counter.lock().unwrap();
        *count += 1;
        if *count == 1 { Err(crate::Error::other("no network")) } else { Ok(always(".")) }
    });
    assert!(punctuator.punctuate("so").is_err());
    assert!((0..64).into_par_iter().all(|_| punctuator.punctuate("so").unwrap() == "So."));
    assert_eq!(*attempts.lock().unwrap(), 2);
}

#[test]
fn numbers_stay_words_in_a_detected_language_that_has_no_digits() {
    let greek = "δεν ξέρω αν θα έρθω αύριο";
    let digits = Options::new().digits(true);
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

#[test]
fn a_built_in_that_does_not_load_is_an_error_and_the_file_stays() {
    let load = |name: &str| match name {
        "en" => Ok(always(".")),
        _ => Err(crate::Error::other("no network")),
    };
    let offline = routing(Quality::Standard, load);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("talk");
    let record = |text| format!("{{\"text\": \"{text}\"}}\n");
    for (source, options) in [
        (GERMAN.into(), Options::new()),
        (GERMAN.into(), Options::new().language("de")),
        (GERMAN.into(), Options::new().lookahead(16)),
        (format!("{ENGLISH}\n{FRENCH}\n"), Options::new().lines(true)),
        (record(ENGLISH) + &record(FRENCH), Options::new()),
        (format!("1\n00:00:01,000 --> 00:00:02,000\n{GERMAN}\n"), Options::new()),
    ] {
        std::fs::write(&path, &source).unwrap();
        let monitor = Monitor::default();
        let call = crate::bindings::FileCall {
            input: path.clone(),
            out: None,
            skips_existing: false,
            rejects: None,
        };
        let result = crate::bindings::punctuate_file(&offline, call, None, &options, &monitor);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), source);
        assert!(result.unwrap_err().to_string().contains("no network"));
    }
    assert!(offline.punctuate(ENGLISH).is_ok());
}
