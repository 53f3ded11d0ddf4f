//! Words that are removed or rewritten, in each kind of source and layout.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;
use crate::RewriteKind;

fn clean(format: Format) -> Options {
    of(format).clean(true)
}

fn streamed(punctuator: &Punctuator, source: &str, options: &Options) -> String {
    let mut stream = punctuator.stream(options).unwrap();
    let output: String = source.chars().map(|c| stream.push(&c.to_string()).unwrap()).collect();
    output + &stream.finish().unwrap()
}

#[test]
fn a_clean_read_takes_the_commas_and_leaves_the_lines() {
    let template = "«uh s|S»o«|,» we« um|»\n«the t|t»he farm«|.»« uh|»\n";
    check(&knowing("so, farm."), clean(Format::Text), template);
    let written = "Um, we sold, uh, the farm, uh. Well, um, the, the rest is, er, gone.";
    assert_eq!(
        run(&knowing("well,"), written, clean(Format::Text)),
        "We sold the farm. Well, the rest is gone."
    );
    assert_eq!(run(&knowing("five."), "twenty uh five", clean(Format::Text).digits(true)), "25.");
    assert_eq!(run(&always("0"), "uh we we go", Options::new()), "Uh we we go");
}

#[test]
fn the_other_words_keep_their_rows_items_and_times() {
    let rows = "«r A 0.0 0.2 uh\n|»r A 0.3 0.2 «w|W»e\n«r A 0.6 0.2 um\n|»r A 0.9 0.4 won«|.»\n«r A 1.4 0.1 uh\n|»";
    check(&knowing("won."), clean(Format::Ctm), rows);
    let whisper = r#"{"text": "« uh w| W»e« um|» won«|.»", "segments": [{"text": "« uh w| W»e« um|» won«|.»", "words": [
      «{"word": " uh", "start": 0, "end": 1}, |»{"word": " «w|W»e", "start": 1, "end": 2}«, {"word": " um", "start": 2, "end": 3}|», {"word": " won«|.»", "start": 3, "end": 4}]}]}"#;
    check(&knowing("won."), clean(Format::Json), whisper);
    let cues = "1\n00:00:01,000 --> 00:00:02,000\n«uh\n|»<i>«w|W»e</i>« um|»\n\n\
                2\n00:00:02,000 --> 00:00:03,000\n«uh |»won«|.»\n";
    check(&knowing("won."), clean(Format::Srt), cues);
}

#[test]
fn a_vocabulary_joins_and_replaces_words() {
    let lines = ["ZipRecruiter", "at and t => AT&T", "gonna => going to", "20,000 Leagues"];
    let options = |format| of(format).vocabulary(lines).unwrap();
    let template = "«gonna|Going to» read 20,000 «l|L»eagues at «zip recruiter|ZipRecruiter» or \
                    «at and|AT&T.»\n«t s|S»o\n";
    check(&knowing("at&t."), options(Format::Text), template);
    let rows =
        "r A 0.0 «0.5 zip\nr A 0.5 0.5 recruiter|1.0 ZipRecruiter.»\nr A 1 1 «gonna|Going_to»\n";
    check(&knowing("ziprecruiter."), options(Format::Ctm), rows);
    let cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n«at and t|AT&amp;T»\n";
    check(&always("0"), options(Format::WebVtt), cue);
}

#[test]
fn speakers_are_renamed_and_webvtt_names_them_as_voices() {
    let lines = ["Speaker 0: => Ann Lee", "SPEAKER_01: => B & O"];
    let options = |format| of(format).vocabulary(lines).unwrap();
    let labelled = "«Speaker 0|Ann Lee»: «h|H»i«|.»\n«SPEAKER_01|B & O»: «y|Y»es\n";
    check(&always("0"), options(Format::Text), labelled);
    let text =
        run(&always("0"), &side(labelled, 0), options(Format::Text).layout(Layout::Paragraphs));
    assert_eq!(text, "Ann Lee: Hi.\n\nB & O: Yes\n");
    let source = r#"{"segments": [{"speaker": 0, "start": 0, "end": 1, "text": "hi"},
        {"speaker": "SPEAKER_01", "start": 1, "end": 2, "text": "yes"}]}"#;
    assert_eq!(
        run(&always("0"), source, options(Format::Json).layout(Layout::WebVtt).speakers(true)),
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\n<v Ann Lee>Hi.\n\n\
         00:00:01.000 --> 00:00:02.000\n<v B &amp; O>Yes\n\n"
    );
}

#[test]
fn speakers_are_renamed_in_fields_and_voices() {
    let lines = ["Speaker 0: => Ann \"A\" Lee", "spk_1: => B & O"];
    let options = |format| of(format).vocabulary(lines).unwrap().clean(true);
    let segments = r#"{"segments": [{"id": 0, "speaker": «0|"Ann \"A\" Lee"», "text": "«h|H»i«|.»"},
      {"speaker": "«spk_1|B & O»", "text": "«y|Y»es« uh|»", "words": [
        {"word": "«y|Y»es", "speaker": "«spk_1|B & O»"}«, {"word": "uh", "speaker": "spk_1"}|»]}]}"#;
    check(&always("0"), options(Format::Json), segments);
    let cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v.loud «spk_1|B &amp; O»>«h|H»i\n";
    check(&always("0"), options(Format::WebVtt), cue);
}

#[test]
fn a_speaker_who_cannot_be_renamed_is_reported() {
    let warnings = |source, options: Options| -> Vec<String> {
        let options = options.vocabulary(["spk_1: => Bo"]).unwrap();
        let advice = always("0").punctuate_with(source, &options).unwrap().advice;
        advice.into_iter().filter(|line| line.contains("\"spk_1\" is not renamed")).collect()
    };
    let ctm = "r A 0 1 hi 1 lex spk_1\nr A 1 1 oh 1 lex spk_2\nr A 2 1 so 1 lex spk_1\n";
    assert_eq!(warnings(ctm, of(Format::Ctm)).len(), 1);
    assert!(warnings(ctm, of(Format::Ctm).layout(Layout::Paragraphs)).is_empty());
    assert!(warnings("start\tend\tspeaker\ttext\n0\t9\tspk_1\thi\n", of(Format::Tsv)).is_empty());
}

#[test]
fn a_name_of_the_vocabulary_goes_into_an_address() {
    let lines =
        ["ZipRecruiter", "Twenty One Pilots", "square space => Squarespace", "Dot Com Secrets"];
    let options = |format| of(format).vocabulary(lines).unwrap().digits(true).clean(true);
    for (said, written) in [
        ("try zip uh recruiter dot com slash square space", "Try ziprecruiter.com/squarespace"),
        ("see twenty one pilots dot com", "See twentyonepilots.com"),
        ("read dot com secrets", "Read Dot Com Secrets"),
    ] {
        assert_eq!(run(&always("0"), said, options(Format::Text)), written);
    }
    let listed = Options::new().vocabulary(["Dot Com"]).unwrap().digits(true).language("en");
    assert_eq!(run(&always("0"), "we love dot com", listed), "We love Dot Com");
    let rows = "r A 0 «1 zip\nr A 1 1 uh\nr A 2 1 recruiter|3 ZipRecruiter»\n";
    check(&always("0"), options(Format::Ctm), rows);
}

#[test]
fn dictated_marks_overrule_the_vote() {
    let options = Options::new().dictation(true);
    let said = "dear ann comma new line we won exclamation mark new paragraph open bracket a comma \
                splice close bracket is it question mark";
    let written = "Dear ann,\nwe won!\n\n(A comma splice) is it?";
    assert_eq!(run(&knowing("ann. won,"), said, options.clone()), written);
    let text = run(&knowing("ann. won,"), said, options.clone().layout(Layout::Paragraphs));
    assert_eq!(text.trim_end(), written);
    let french = run(&always("0"), "oui point d'exclamation", options.language("fr"));
    assert_eq!(french, "Oui\u{a0}!");
    let rows = "r A 0 1 «y|Y»es«|,»\n«r A 1 1 comma\n|»r A 2 1 sir\n";
    check(&always("0"), of(Format::Ctm).dictation(true), rows);
}

#[test]
fn each_rewrite_is_listed_with_its_place() {
    let source = "so um the the zip recruiter fee comma sixty six";
    let options = Options::new().clean(true).dictation(true).digits(true);
    let options = options.vocabulary(["ZipRecruiter"]).unwrap().layout(Layout::Json);
    let done = always("0").punctuate_with(source, &options).unwrap();
    let listed: Vec<_> = done
        .rewrites
        .iter()
        .map(|rewrite| (rewrite.kind, &*rewrite.before, &*rewrite.after))
        .collect();
    let expected = [
        (RewriteKind::Filler, "um", ""),
        (RewriteKind::Repeat, "the", ""),
        (RewriteKind::Vocabulary, "zip recruiter", "ZipRecruiter"),
        (RewriteKind::Dictation, "comma", ","),
        (RewriteKind::Number, "sixty six", "66"),
    ];
    assert_eq!(listed, expected);
    assert!(done.rewrites.iter().all(|rewrite| source[rewrite.range.clone()] == rewrite.before));
    let json: serde_json::Value = serde_json::from_str(&done.text).unwrap();
    let filler =
        serde_json::json!({"kind": "filler", "before": "um", "after": "", "start": 3, "end": 5});
    assert_eq!(json["rewrites"][0], filler);
    assert_eq!(streamed(&always("0"), source, &options), done.text);
}

#[test]
fn any_mix_of_revisions_streams_alike_and_keeps_the_other_words() {
    let tokens = "uh|Um,|uh.|um?|the|the,|The|we|we-|zip|recruiter|recruiter.|comma|full stop|\
                  new line|open quote|close quote|twenty|five|\"uh\"|[bell]|\nBo:|\n|\n\n|-|été|été,";
    let tokens: Vec<_> = tokens.split('|').collect();
    for seed in 0..300 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let words: Vec<_> = (0..25).map(|_| *tokens.choose(rng).unwrap()).collect();
        let source = words.join(" ");
        let layouts = [Layout::Source, Layout::Paragraphs, Layout::Json];
        let options = Options::new().clean(true).dictation(rng.random()).digits(rng.random());
        let options =
            options.repunctuate(rng.random_bool(0.2)).layout(*layouts.choose(rng).unwrap());
        let options = options.vocabulary(["ZipRecruiter", "Bo: => Cy"]).unwrap().language("en");
        let output = run(&erratic(), &source, options.clone());
        assert_eq!(streamed(&erratic(), &source, &options), output, "{source:?}");
        if options.layout != Layout::Json {
            let count = |text: &str| text.to_lowercase().matches("été").count();
            assert_eq!(count(&output), count(&source), "{source:?}");
        }
        let items: Vec<_> =
            source.split_whitespace().map(|word| serde_json::json!({"word": word})).collect();
        let record = serde_json::json!({"text": source, "words": items}).to_string();
        let output = run(&erratic(), &record, options.format(Format::Json).layout(Layout::Source));
        assert!(serde_json::from_str::<serde_json::Value>(&output).is_ok(), "{output}");
    }
}
