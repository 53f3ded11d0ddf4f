//! The JSON of cloud services and of YouTube, and the copies of the words in it.

use super::*;

/// Each word as it comes out, with its time and its speaker.
pub(super) fn described(punctuator: &Punctuator, source: &str, options: Options) -> String {
    let describe = |word: &Word| {
        let millis = |seconds: f64| (seconds * 1e3).round();
        let time = word.time.as_ref().map(|it| format!("@{}-{}", millis(it.start), millis(it.end)));
        let speaker = word.speaker.as_ref().map(|name| format!("/{name}"));
        word.text.clone() + &time.unwrap_or_default() + &speaker.unwrap_or_default()
    };
    let done = punctuator.punctuate_with(source, &options).unwrap();
    assert_eq!(done.advice, [""; 0], "{source}");
    done.words.iter().map(describe).collect::<Vec<_>>().join(" ")
}

/// In each template, `@1` and `@2` stand for two words that each become a sentence.
pub(super) const DIALECTS: &[(&str, &str)] = &[
    (
        r#"{"metadata": {}, "results": {"channels": [{"alternatives": [{"transcript": "@1 @2", "words": [
        {"word": "@1", "punctuated_word": "@1", "start": 0, "end": 0.5, "speaker": 0},
        {"word": "@2", "punctuated_word": "@2", "start": 1, "end": 2, "speaker": 1}],
        "paragraphs": {"transcript": "@1\n\n@2", "paragraphs": [{"sentences": [{"text": "@1"}, {"text": "@2"}]}]}}]}],
        "utterances": [{"channel": 0, "transcript": "@1", "words": [{"word": "@1"}]},
        {"channel": 0, "transcript": "@2", "words": [{"word": "@2"}]}]}}"#,
        "Ready.@0-500/0 Go.@1000-2000/1",
    ),
    (
        r#"{"results": {"channels": [{"alternatives": [{"transcript": "@2", "words": [{"word": "@2", "start": 1, "end": 2}]}]},
        {"alternatives": [{"transcript": "@1", "words": [{"word": "@1", "start": 0, "end": 0.5}]}]}],
        "utterances": [{"channel": 1, "transcript": "@1"}, {"channel": 0, "transcript": "@2"}]}}"#,
        "Ready.@0-500/1 Go.@1000-2000/0",
    ),
    (
        r#"{"jobName": "a", "results": {"transcripts": [{"transcript": "@1 @2"}], "items": [
        {"id": 0, "start_time": "0.0", "end_time": "0.5", "speaker_label": "spk_0", "alternatives": [{"content": "@1"}]},
        {"id": 1, "start_time": "1.0", "end_time": "2.0", "speaker_label": "spk_1", "alternatives": [{"content": "@2"}]}],
        "audio_segments": [{"transcript": "@1", "items": [0]}, {"transcript": "@2", "items": [1]}]}}"#,
        "Ready.@0-500/spk_0 Go.@1000-2000/spk_1",
    ),
    (
        r#"{"results": [{"alternatives": [{"transcript": "@1", "words": [{"word": "@1", "endOffset": "0.500s"}]}]},
        {"alternatives": [{"transcript": " @2", "words": [{"word": "@2", "start_time": {"seconds": "1"}, "end_time": {"seconds": 1, "nanos": 500000000}}]}]}]}"#,
        "Ready.@0-500 Go.@1000-1500",
    ),
    (
        r#"{"results": [{"alternatives": [{"transcript": "@1 @2", "words": [{"word": "@1"}, {"word": "@2"}]}]},
        {"alternatives": [{"words": [{"word": "@1", "startTime": "0s", "endTime": "0.500s", "speakerTag": 1},
        {"word": "@2", "startTime": "1s", "endTime": "2s", "speakerTag": 2}]}]}]}"#,
        "Ready.@0-500/1 Go.@1000-2000/2",
    ),
    (
        r#"{"combinedRecognizedPhrases": [{"channel": 0, "lexical": "@1 @2", "display": "@1 @2"}], "recognizedPhrases": [
        {"channel": 0, "speaker": 1, "offsetInTicks": 0.0, "durationInTicks": 9000000.0, "nBest": [{"lexical": "@1", "itn": "@1",
        "display": "@1", "words": [{"word": "@1", "offsetInTicks": 0, "durationInTicks": 5000000}]}]},
        {"Channel": 0, "Speaker": 2, "OffsetInTicks": 10000000, "DurationInTicks": 10000000, "NBest": [{"MaskedITN": "", "Display": "@2"}]}]}"#,
        "Ready.@0-500/1 Go.@1000-2000/2",
    ),
    (
        r#"{"audio_url": "a.mp3", "text": "@1 @2", "words": [{"text": "@1", "start": 0, "end": 500, "speaker": "A"},
        {"text": "@2", "start": 1000, "end": 2000, "speaker": "B"}], "utterances": [
        {"speaker": "A", "text": "@1", "words": [{"text": "@1"}]}, {"speaker": "B", "text": "@2", "words": [{"text": "@2"}]}]}"#,
        "Ready.@0-500/A Go.@1000-2000/B",
    ),
    (
        r#"{"wireMagic": "pb3", "events": [{"tStartMs": 0, "dDurationMs": 9000, "id": 1},
        {"tStartMs": 0, "dDurationMs": 2000, "segs": [{"utf8": "@1"}, {"utf8": " @2", "tOffsetMs": 500}]},
        {"tStartMs": 1990, "aAppend": 1, "segs": [{"utf8": "\n"}]}]}"#,
        "Ready.@0-500 Go.@500-2000",
    ),
    (
        r#"[[{"text": "@1", "start": 0.0, "duration": 1.5}, {"text": "@2", "start": 1.0, "duration": 1.0}]]"#,
        "Ready.@0-1000 Go.@1000-2000",
    ),
    (r#"{"audio_filepath": "a.wav", "text": "a reference", "pred_text": "@1 @2"}"#, "Ready. Go."),
];

pub(super) fn filled(template: &str) -> String {
    template.replace("@1", "«r|R»eady«|.»").replace("@2", "«g|G»o«|.»")
}

#[test]
fn each_dialect_has_every_copy_edited_and_gives_its_times_and_speakers() {
    for (template, words) in DIALECTS {
        let (template, options) = (filled(template), of(Format::Json));
        check(&always("."), options.clone(), &template);
        assert_eq!(described(&always("."), &side(&template, 0), options), *words);
        assert!(matches!(Format::from_start(&template), Format::Json | Format::JsonLines));
    }
}

#[test]
fn amazons_own_marks_are_items_that_belong_to_the_word_before() {
    let template = r#"{"results": {"transcripts": [{"transcript": "«s|S»o? «y|Y»es«|,»"}], "items": [
      {"start_time": "0", "end_time": "1", "alternatives": [{"content": "«s|S»o"}]},
      {"type": "punctuation", "alternatives": [{"content": "?"}]},
      {"start_time": "1", "end_time": "2", "alternatives": [{"content": "«y|Y»es«|,»"}]}]}}"#;
    check(&always(","), of(Format::Json), template);
}

#[test]
fn whisper_cpp_flags_the_end_of_a_turn() {
    let template = r#"{"transcription": [{"text": " «s|S»o we«|.»", "speaker_turn_next": true},
      {"text": " «y|Y»es", "speaker_turn_next": false}, {"text": " sir"}]}"#;
    check(&always("0"), of(Format::Json), template);
}

#[test]
fn a_copy_that_no_dialect_knows_is_named_in_a_warning() {
    let advice = |source| always(".").punctuate_with(source, &of(Format::Json)).unwrap().advice;
    let beside = "[{\"id\": \"a b\",\n\"content\": \"hello there\", \"words\": [{\"word\": \"hello\"}, {\"word\": \"there\"}]}]";
    assert_eq!(
        advice(beside),
        ["warning: line 2: \"content\" has the same words, and was left as it is"]
    );
    let list = r#"{"text": "so we won", "items": [{"w": "so"}, {"w": "we"}, {"w": "won"}]}"#;
    assert!(matches!(&advice(list)[..], [warning] if warning.contains("\"w\"")));
}

#[test]
fn limits_hold_everywhere_and_name_the_right_line() {
    let nested = |depth| {
        format!("{{\"text\": \"so\",\n\"skipped\": {}{}}}", "[".repeat(depth), "]".repeat(depth))
    };
    assert!(run(&always("."), &nested(127), of(Format::Json)).contains("So."));
    assert!(refusal(&nested(128), of(Format::Json)).starts_with("line 2: JSON may be nested 128"));
    let long = "a".repeat((1 << 20) + 1);
    let srt = format!("1\r\n00:00:01,000 --> 00:00:02,000\r\nso {long}\r\n");
    assert!(refusal(&srt, of(Format::Srt)).starts_with("line 3: over 1 MiB"));
    let vosk = "{\"result\" : [{\n\"conf\" : 1,000000,\n\"word\" : \"so\"}]}";
    let message = refusal(vosk, of(Format::Json));
    assert!(message.starts_with("line 2") && message.contains("LC_NUMERIC"), "{message}");
}

#[test]
fn a_sentence_goes_on_across_an_interjection() {
    let template = r#"{"segments": [
      {"text": "«s|S»o we sold twenty", "start": 0, "end": 2, "speaker": "Ann"},
      {"text": "«y|Y»eah«|?»", "start": 2, "end": 2.5, "speaker": "Bo"},
      {"text": "five clocks«|?»", "start": 2.5, "end": 4, "speaker": "Ann"}]}"#;
    check(&closing(), of(Format::Json), template);
    let options = of(Format::Json).layout(Layout::Paragraphs).speakers(true).digits(true);
    let text = run(&closing(), &side(template, 0).replace("twenty", "clocks"), options.clone());
    assert_eq!(text, "Ann: So we sold clocks five clocks?\n\nBo: Yeah?\n");
    // No number is joined across it.
    let text = run(&closing(), &side(template, 0), options);
    assert!(text.contains("Bo: Yeah?") && !text.contains("25"), "{text}");
}

#[test]
fn whisper_cpps_token_hands_over_to_another_speaker() {
    let template = " «s|S»o we«|.» [SPEAKER_TURN]\n «y|Y»es\n";
    check(&always("0"), Options::new(), template);
    let text = run(&always("0"), &side(template, 0), Options::new().layout(Layout::Paragraphs));
    assert_eq!(text, "So we.\n\nYes\n");
}

#[test]
fn deepgrams_streamed_records_are_one_recording() {
    let template = r#"{"type": "SpeechStarted", "channel": [0, 1], "timestamp": 0.0}
{"is_final": false, "channel": {"alternatives": [{"transcript": "oh", "words": [{"word": "oh", "start": 0, "end": 1}]}]}}
{"is_final": true, "channel": {"alternatives": [{"transcript": "«a|A»re", "words": [{"word": "«a|A»re", "start": 0, "end": 1, "speaker": 0}]}]}}
{"is_final": true, "channel": {"alternatives": [{"transcript": "", "words": []}]}}
{"is_final": true, "channel": {"alternatives": [{"transcript": "we«|?»", "words": [{"word": "we«|?»", "start": 1, "end": 2, "speaker": 0}]}]}}
{"type": "UtteranceEnd", "channel": [0, 1], "last_word_end": 2.0}
{"type": "Metadata", "request_id": "a", "channels": 1}
"#;
    check(&closing(), of(Format::Json), template);
    let options = of(Format::Json).layout(Layout::Srt).speakers(true);
    let srt = run(&closing(), &side(template, 0), options);
    assert_eq!(srt, "1\n00:00:00,000 --> 00:00:02,000\nSpeaker 0: Are we?\n\n");
}
