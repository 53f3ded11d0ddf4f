//! Input that arrives bit by bit.

use std::sync::{Mutex, atomic::AtomicBool};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use virgule_core::{batch::InputText, error::Reason, refuse, stream::Voted};

use super::{
    promise::{FORMATS, arbitrary, file},
    *,
};

fn streamed(
    punctuator: &Punctuator,
    mut source: &str,
    options: &Options,
    rng: &mut StdRng,
) -> String {
    let (mut stream, mut output) = (punctuator.stream(options).unwrap(), String::new());
    while !source.is_empty() {
        let chunk;
        (chunk, source) = source.split_at(source.ceil_char_boundary(rng.random_range(0..20)));
        output += &stream.push(chunk).unwrap();
    }
    output + &stream.finish().unwrap()
}

#[test]
fn a_stream_equals_the_whole_however_it_is_cut() {
    let punctuator = erratic();
    let layouts = [Layout::Source, Layout::Sentences, Layout::Paragraphs, Layout::Json];
    for seed in 0..1500 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (format, source) = match FORMATS.get(seed as usize % 24) {
            Some(&format) => (format, file(rng, format)),
            None => (Format::Text, arbitrary(rng, 200)),
        };
        let options = of(format).layout(*layouts.choose(rng).unwrap()).lines(rng.random_bool(0.3));
        let options = options.repunctuate(rng.random_bool(0.3)).digits(rng.random_bool(0.2));
        let options =
            if rng.random() { options.lookahead(rng.random_range(0..10)) } else { options };
        let whole = run(&punctuator, &source, options.clone());
        assert_eq!(streamed(&punctuator, &source, &options, rng), whole, "{source:?} {options:?}");
    }
}

#[test]
fn streams_pushed_together_give_what_they_give_in_turn() {
    let punctuators = [erratic(), closing()];
    for seed in 0..100 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (mut together, mut in_turn, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..5 {
            let format = if rng.random_bool(0.2) { Format::JsonLines } else { Format::Text };
            let options = of(format).lines(rng.random_bool(0.3));
            let options = if rng.random_bool(0.8) {
                options.lookahead(rng.random_range(0..10))
            } else {
                options
            };
            let punctuator = punctuators.choose(rng).unwrap();
            together.push(punctuator.stream(&options).unwrap());
            in_turn.push(punctuator.stream(&options).unwrap());
            sources.push(if format == Format::Text {
                arbitrary(rng, 100)
            } else {
                file(rng, format)
            });
        }
        while sources.iter().any(|source| !source.is_empty()) {
            let take = |source: &mut String| {
                source.drain(..source.ceil_char_boundary(rng.random_range(0..30))).collect()
            };
            let chunks: Vec<String> = sources.iter_mut().map(take).collect();
            let found = Stream::push_all(together.iter_mut().zip(&chunks));
            assert_eq!(found.len(), 5);
            for ((found, stream), chunk) in found.into_iter().zip(&mut in_turn).zip(&chunks) {
                assert_eq!(found.unwrap(), stream.push(chunk).unwrap(), "seed {seed}");
            }
        }
        for (together, in_turn) in together.into_iter().zip(in_turn) {
            assert_eq!(together.finish().unwrap(), in_turn.finish().unwrap(), "seed {seed}");
        }
    }
}

/// An ensemble that notes the size of each batch, and fails on one that has the word `bad`.
struct Counting(Arc<dyn Voters>, Mutex<Vec<usize>>);

impl Voters for Counting {
    fn marks(&self) -> &MarkSet {
        self.0.marks()
    }

    fn names(&self) -> Vec<String> {
        self.0.names()
    }

    fn languages(&self) -> Vec<String> {
        self.0.languages()
    }

    fn stream(&self, monitor: &Monitor) -> EnsembleStream {
        self.0.stream(monitor)
    }

    fn predict_all(&self, texts: &[InputText], monitor: &Monitor) -> Result<Vec<Voted>> {
        monitor.check_cancelled()?;
        self.1.lock().unwrap().push(texts.len());
        if texts.iter().any(|text| text.words.contains(&"bad".into())) {
            refuse!("a bad word");
        }
        self.0.predict_all(texts, monitor)
    }
}

#[test]
fn streams_pushed_together_share_a_batch_and_fail_alone() {
    let voters = Arc::new(Counting(voters_of(&always(".")), Mutex::default()));
    let punctuator = with_voters(voters.clone());
    let lines = Options::new().lines(true);
    let cancelled = lines.clone().cancel_on(Arc::new(AtomicBool::new(true)));
    let mut streams =
        [&lines, &cancelled, &lines].map(|options| punctuator.stream(options).unwrap());
    let mut push = |texts: [&str; 3]| -> Vec<_> {
        let results = Stream::push_all(streams.iter_mut().zip(texts));
        results
            .into_iter()
            .map(|result| result.map_err(|e| e.reason() == Reason::Cancelled))
            .collect()
    };
    let [so, no] = ["So.\n", "No.\n"].map(|text| Ok(text.to_string()));
    assert_eq!(push(["so\n", "so\n", "no\n"]), [so, Err(true), no.clone()]);
    assert_eq!(*voters.1.lock().unwrap(), [2]);
    assert_eq!(push(["bad\n", "so\n", "no\n"]), [Err(false), Err(true), no]);
}

#[cfg(feature = "cli")]
#[test]
fn short_sources_share_one_batch_and_an_error_names_its_source() {
    let voters = Arc::new(Counting(voters_of(&erratic()), Mutex::default()));
    let punctuator = with_voters(voters.clone());
    let long = "so we won ".repeat(1000);
    let mut sources = vec![
        ("so we won", Options::new()),
        ("", Options::new()),
        (&long, Options::new()),
        ("1\n00:00:01,000 --> 00:00:02,000\nthey left\n", of(Format::Srt)),
        ("did they\nwe did\n", Options::new().lines(true)),
    ];
    let together = punctuator.punctuate_together(&sources).unwrap();
    assert_eq!(*voters.1.lock().unwrap(), [4]);
    let alone = sources.iter().map(|(source, options)| punctuator.punctuate_with(source, options));
    assert_eq!(together, alone.collect::<Result<Vec<_>>>().unwrap());

    sources.insert(1, ("a bad one", Options::new()));
    assert_eq!(punctuator.punctuate_together(&sources).unwrap_err().0, 1);
}

#[test]
fn a_word_comes_out_once_the_lookahead_has_arrived() {
    let punctuator = always(",");
    for lookahead in [0, 1, 3, 16] {
        let mut stream = punctuator.stream(&Options::new().lookahead(lookahead)).unwrap();
        let mut output = String::new();
        for arrived in 1..100usize {
            output += &(stream.push("wo").unwrap() + &stream.push("rd ").unwrap());
            assert_eq!(output.matches(',').count(), arrived.saturating_sub(lookahead));
        }
        assert_eq!((output + &stream.finish().unwrap()).matches(',').count(), 99);
    }
}

#[test]
fn a_live_word_is_decided_with_context_on_both_sides() {
    let punctuator = scripted(|words, index| {
        let place: usize = words[index].parse().unwrap();
        let has_context = index >= place.min(40) && words.len() - index > (299 - place).min(8);
        (if has_context && words.len() < 60 { "0" } else { "?" }, None)
    });
    let source = (0..300).map(|place| format!("{place} ")).collect::<String>();
    assert_eq!(run(&punctuator, &source, Options::new().lookahead(16)), source);
}

#[test]
fn a_lookahead_of_16_runs_the_members_once_for_9_words() {
    let voters = Arc::new(Counting(voters_of(&always(",")), Mutex::default()));
    let mut stream = with_voters(voters.clone()).stream(&Options::new().lookahead(16)).unwrap();
    stream.push(&"word ".repeat(16 + 9 * 20)).unwrap();
    assert_eq!(voters.1.lock().unwrap().iter().sum::<usize>(), 20);
}

#[test]
fn a_line_of_its_own_comes_out_at_its_end() {
    let punctuator = closing();
    let mut stream = punctuator.stream(&Options::new().lines(true)).unwrap();
    assert_eq!(stream.push("Are You\nare").unwrap(), "Are You?\n");
    let mut stream = punctuator.stream(&of(Format::JsonLines).lookahead(8)).unwrap();
    assert_eq!(stream.push("{\"text\":\"so\"}\n{").unwrap(), "{\"text\":\"So?\"}\n");
    assert!(stream.push("]\n").unwrap_err().to_string().starts_with("line 2, column 2"));
}

#[test]
fn endless_input_without_words_is_not_held() {
    let punctuator = always(".");
    let mut stream = punctuator.stream(&Options::new()).unwrap();
    let mut written = stream.push("So").unwrap().len();
    for _ in 0..30 {
        written += stream.push(&" ♪".repeat(25_000)).unwrap().len();
    }
    assert!(written > 2_900_000, "{written}");
}
