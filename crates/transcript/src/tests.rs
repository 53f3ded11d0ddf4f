//! What the readers find in a file. The tests of `virgule` check how edits are carried back.

use super::{Format, Transcript, range_in};

/// Each word of the speech, with its start and end if it has them.
fn timed(source: &str, format: Format) -> String {
    let transcript = Transcript::read(source, format, None, 0).unwrap();
    let speech = transcript.speech.text();
    let describe = |word| match transcript.word_time_at(range_in(speech, word).start) {
        Some(time) => format!("{word}@{time:?}"),
        None => word.to_string(),
    };
    speech.split_whitespace().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_ctm_times_each_word_of_each_channel() {
    let source = "call A 1 0.5 so\ncall B 0.25 0.25 yes\ncall A * * um\ncall A 2 1 why\n";
    let transcript = Transcript::read(source, Format::Ctm, None, 0).unwrap();
    // The second channel's text follows the first with no space between them.
    assert_eq!(transcript.speech.text(), "so um whyyes");
    let times = [0, 3, 6, 9].map(|offset| transcript.word_time_at(offset));
    assert_eq!(times, [Some(1.0..1.5), None, Some(2.0..3.0), Some(0.25..0.5)]);
}

#[test]
fn a_recognisers_timed_words_are_found_in_its_text() {
    let whisper = r#"{"segments":[{"start":0,"end":9,"text":" a well-known 3 été","words":[
        {"word":" a","start":0,"end":1},{"word":" well","start":1,"end":2},
        {"word":"-known","start":2,"end":3},{"word":" 3"},
        {"word":" \u00e9t\u00e9","start":4,"end":5}]}]}"#;
    assert_eq!(timed(whisper, Format::Json), "a@0.0..1.0 well-known@1.0..3.0 3 été@4.0..5.0");
    let edited = whisper.replace(" a well-known", " a famous");
    assert_eq!(timed(&edited, Format::Json), "a@0.0..1.0 famous 3 été@4.0..5.0");
    let vosk = r#"{"result":[{"word":"so","start":0,"end":1},{"word":"we","start":4,"end":5}],
        "text":"so we"}"#;
    assert_eq!(timed(vosk, Format::Json), "so@0.0..1.0 we@4.0..5.0");
    let tokens = r#"{"chunks":[{"text":" it","timestamp":[0,1]},{"text":"'s","timestamp":[1,2]},
        {"text":" late","timestamp":[2,3]}]}"#;
    assert_eq!(timed(tokens, Format::Json), "it's@0.0..2.0 late@2.0..3.0");
}

#[test]
fn subtitles_time_a_word_only_with_a_tag() {
    let source = "WEBVTT\n\n00:01.000 --> 00:03.000\n\
                  so<00:01.500><c> we</c><00:02.000><c> won</c>\n\n\
                  00:04.000 --> 00:05.000\nwhy not\n";
    assert_eq!(timed(source, Format::WebVtt), "so@1.0..1.5 we@1.5..2.0 won@2.0..3.0 why not");
}
