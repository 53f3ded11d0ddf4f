//! A live recogniser's messages, and provisional marks.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use super::*;

/// Ends a sentence only where it can see that the next one opens with `then`.
fn before_then() -> Punctuator {
    scripted(|words, index| {
        (if words.get(index + 1).is_some_and(|next| next == "then") { "." } else { "0" }, None)
    })
}

fn timed(text: &str, start: f64) -> Vec<Value> {
    let word = |(index, word)| {
        let start = start + index as f64 / 4.;
        json!({"word": word, "start": start, "end": start + 0.25})
    };
    text.split(' ').enumerate().map(word).collect()
}

fn vosk(text: &str, start: f64) -> String {
    format!("{}\n", json!({"result": timed(text, start), "text": text}))
}

fn partial(text: &str) -> String {
    format!("{}\n", json!({"partial": text}))
}

fn deepgram(channel: usize, text: &str, start: f64) -> String {
    let alternatives = [json!({"transcript": text, "words": timed(text, start)})];
    let channel_index = [channel, 2];
    let message = json!({
        "channel_index": channel_index, "is_final": true, "channel": {"alternatives": alternatives},
    });
    format!("{message}\n")
}

fn streamed(punctuator: &Punctuator, source: &str, options: &Options) -> String {
    let mut stream = punctuator.stream(options).unwrap();
    stream.push(source).unwrap() + &stream.finish().unwrap()
}

#[test]
fn a_final_waits_for_the_words_that_decide_its_last_mark() {
    for format in [Format::Json, Format::JsonLines] {
        let mut stream = before_then().stream(&of(format)).unwrap();
        let mut push = |message: String| stream.push(&message).unwrap();
        assert_eq!(push(partial("we fed")), partial("We fed"));
        assert_eq!(push(vosk("we fed the", 0.)), "");
        assert_eq!(push(partial("")), "");
        assert_eq!(push(vosk("hens", 2.)), vosk("We fed the", 0.) + &partial(""));
        assert_eq!(push(partial("then")), "");
        let expected = vosk("hens.", 2.) + &partial("Then") + &partial("Then we");
        assert_eq!(push(partial("then we")), expected);
        // The stop has gone out, so the capital follows it whatever the final's words are.
        assert_eq!(push(vosk("when we left", 3.)), "");
        assert_eq!(stream.flush().unwrap(), vosk("When we left", 3.));
        assert_eq!(stream.finish().unwrap(), "");
    }
}

#[test]
fn a_pause_ends_a_sentence_only_where_that_is_likely() {
    // A scripted vote gives the stops a probability of 0.156, and 0.5 more if it is for one.
    for (mark, expected) in [("0", "So "), (",", "So, "), ("?", "So? ")] {
        let mut stream = always(mark).stream(&Options::new().lookahead(4)).unwrap();
        assert_eq!(stream.push("so ").unwrap() + &stream.flush().unwrap(), expected);
    }
}

#[test]
fn fillers_are_removed_at_both_ends_of_a_result() {
    let source = vosk("um are the uh", 0.) + &vosk("uh", 1.5) + &vosk("um hens fed uh", 2.);
    for layout in [Layout::Source, Layout::Sentences] {
        let options = of(Format::Json).clean(true).layout(layout);
        let output = streamed(&knowing("fed?"), &source, &options);
        assert!(output.contains("hens fed?") && !output.contains("uh"), "{output}");
        assert_eq!(output, run(&knowing("fed?"), &source, options));
    }
}

#[test]
fn a_correction_loses_no_word_across_a_pause() {
    let options = of(Format::Json).vocabulary(["ZipRecruiter"]).unwrap();
    let mut stream = always("0").stream(&options).unwrap();
    let early = stream.push(&vosk("ask zip", 0.)).unwrap() + &stream.flush().unwrap();
    let rest = stream.push(&vosk("recruiter now", 1.)).unwrap() + &stream.finish().unwrap();
    assert_eq!(early + &rest, vosk("Ask zip", 0.) + &vosk("recruiter now", 1.));
}

#[test]
fn a_pause_ends_a_paragraph_only_between_sentences() {
    let source = vosk("we fed the", 0.) + &vosk("hens", 3.5) + &vosk("then we left", 6.5);
    let paragraphs = of(Format::Json).layout(Layout::Paragraphs);
    assert_eq!(
        streamed(&before_then(), &source, &paragraphs),
        "We fed the hens.\n\nThen we left\n"
    );
}

#[test]
fn a_partial_has_no_last_mark() {
    assert_eq!(streamed(&always(","), &partial("so we"), &of(Format::Json)), partial("So, we"));
}

#[test]
fn a_long_silence_or_a_new_recording_ends_the_sentence() {
    let source = vosk("we left", 0.) + &vosk("it rained", 6.) + &vosk("a lot", 7.);
    let expected = vosk("We left.", 0.) + &vosk("It rained", 6.) + &vosk("a lot", 7.);
    assert_eq!(streamed(&always("0"), &source, &of(Format::Json)), expected);
    let source = vosk("are we", 3.) + &vosk("am i", 0.);
    let expected = vosk("Are we?", 3.) + &vosk("Am I?", 0.);
    assert_eq!(streamed(&closing(), &source, &of(Format::Json)), expected);
}

#[test]
fn each_channel_is_a_text_and_the_messages_keep_their_order() {
    let call = |[first, second, third, fourth]: [&str; 4]| {
        let messages = [(0, first, 0.), (1, second, 0.5), (1, third, 1.5), (0, fourth, 2.)];
        messages.map(|(channel, text, start)| deepgram(channel, text, start)).concat()
    };
    let source = call(["are the", "is it", "late", "hens fed"]);
    let expected = call(["Are the", "Is it", "late?", "hens fed?"]);
    assert_eq!(streamed(&closing(), &source, &of(Format::Json)), expected);
    let sentences = of(Format::Json).layout(Layout::Sentences);
    assert_eq!(streamed(&closing(), &source, &sentences), "Are the hens fed?\nIs it late?\n");
}

#[test]
fn the_first_speakers_of_two_channels_are_two_people() {
    let source = deepgram(0, "are we", 0.) + &deepgram(1, "we are", 1.);
    let source = source.replace("\"end\"", "\"speaker\":0,\"end\"");
    let options = of(Format::Json).layout(Layout::Sentences).speakers(true);
    let expected = "Speaker 0: Are we?\nSpeaker 0 (channel 1): We are?\n";
    assert_eq!(streamed(&closing(), &source, &options), expected);
    assert_eq!(run(&closing(), &source, options), expected);
}

#[test]
fn a_turn_that_is_sent_again_is_speech_once() {
    let turn = |order: usize, is_over: bool, text: &str| {
        format!("{}\n", json!({"turn_order": order, "end_of_turn": is_over, "transcript": text}))
    };
    let source = turn(0, false, "we") + &turn(0, true, "we left") + &turn(0, true, "we left");
    let source = source + &turn(1, false, "then it rained");
    let sentences = of(Format::Json).layout(Layout::Sentences);
    assert_eq!(streamed(&before_then(), &source, &sentences), "We left.\nThen it rained\n");
}

#[test]
fn vosks_indented_results_without_times_are_one_text() {
    let result = |text: &str| format!("{{\n  \"text\" : \"{text}\"\n}}\n");
    let mut stream = closing().stream(&of(Format::Json)).unwrap();
    assert_eq!(stream.push(&(result("are the") + &result("hens"))).unwrap(), result("Are the"));
    assert_eq!(stream.finish().unwrap(), result("hens?"));
}

#[test]
fn only_a_redrawn_lines_last_state_is_final() {
    for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let template = "^ «a|A»re^   ^ «a|A»re the\n^ hens^ hens fed«|?»\n";
        let saved = |text: String| {
            start.to_string() + &text.replace('\n', newline).replace('^', "\x1b[2K\r")
        };
        let output = streamed(&closing(), &saved(side(template, 0)), &of(Format::Log));
        assert_eq!(output, saved(side(template, 1)));
    }
}

/// The scripted member looks one word to each side, so a whole text is the reference.
#[test]
fn finals_get_the_marks_of_the_whole_text_however_they_are_cut() {
    let punctuator = erratic();
    for seed in 0..8 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut source = String::from(if seed % 2 == 0 { "\u{feff}" } else { "" });
        let mut start = 0.;
        for _ in 0..25 {
            let word = |_| ["so", "we", "café", "left", "hens", "i"][rng.random_range(0..6)];
            let text = (0..1 + start as usize % 13).map(word).collect::<Vec<_>>().join(" ");
            source += &vosk(&text, start).replace('\n', ["\n", "\r\n"][seed as usize % 2]);
            start += text.split(' ').count() as f64 / 4. + [0.6, 2.5, 6.][rng.random_range(0..3)];
        }
        for layout in [Layout::Source, Layout::Sentences] {
            let options = of(Format::Json).layout(layout);
            let mut stream = punctuator.stream(&options).unwrap();
            let mut output = String::new();
            let mut rest = &*source;
            while !rest.is_empty() {
                let (chunk, after) =
                    rest.split_at(rest.ceil_char_boundary(rng.random_range(0..900)));
                output += &stream.push(chunk).unwrap();
                rest = after;
            }
            output += &stream.finish().unwrap();
            assert_eq!(output, run(&punctuator, &source, options), "seed {seed}");
        }
    }
}

#[test]
fn a_spanish_question_keeps_its_pair_across_results() {
    let source = vosk("dónde están", 0.) + &vosk("las gallinas", 1.);
    let expected = vosk("¿Dónde están", 0.) + &vosk("las gallinas?", 1.);
    assert_eq!(streamed(&closing(), &source, &of(Format::Json).language("es")), expected);
}

#[test]
fn a_partial_of_plain_text_follows_the_output_and_leaves_no_trace() {
    let mut stream = before_then().stream(&Options::new().lookahead(2)).unwrap();
    assert_eq!(stream.partial("we").unwrap(), "We");
    let early = stream.push("we left then it ").unwrap();
    let shown = early.clone() + &stream.partial("rained then").unwrap();
    assert!(early.starts_with("We "), "{early}");
    assert_eq!(shown, "We left. Then it rained. Then");
    let rest = stream.push("snowed").unwrap() + &stream.finish().unwrap();
    assert_eq!(early + &rest, "We left. Then it snowed");
}

#[test]
fn a_result_goes_into_a_new_field_on_request() {
    let options = || of(Format::JsonLines).out_field("new");
    let records = "{\"text\": \"so \\\"we\\\"\"«|, \"new\": \"So \\\"we\\\"?\"» }\n\n";
    check(&closing(), options(), records);
    check(&closing(), options().field("a.b"), "{\"a\": {\"b\": \"so\"}«|, \"new\": \"So?\"»}\n");
    let taken = refusal("{\"text\": \"a\"}\n{\"text\": \"b\", \"new\": 1}", options());
    assert!(taken.starts_with("line 2: this record has a field \"new\""), "{taken}");
}

#[test]
fn every_record_whose_copies_differ_gets_a_warning_with_its_line() {
    let odd = "{\"text\": \"we left early\", \"segments\": [{\"text\": \"we went off early\"}]}\n";
    let mut stream = always("0").stream(&of(Format::JsonLines).lookahead(1)).unwrap();
    for record in [odd, "{\"text\": \"so\"}\n", odd] {
        stream.push(record).unwrap();
    }
    let lines: Vec<_> = stream.advice().iter().map(|warning| &warning[..15]).collect();
    assert_eq!(lines, ["warning: line 1", "warning: line 3"]);
}

#[cfg(feature = "cli")]
#[test]
fn the_protocol_answers_every_request_and_outlives_bad_ones() {
    let too_long = "x".repeat(17 << 20);
    let requests = [
        r#"{"id": 123456789012345678901, "text": "we left then", "options": {"no_case": true}}"#,
        "not json",
        &too_long,
        r#"{"id": "b", "text": "so", "options": {"colour": true}}"#,
        r#"{"id": "c", "txet": "so"}"#,
        "",
        r#"{"id": 1, "stream": "a", "text": "we fed the"}"#,
        r#"{"id": 2, "stream": 7, "partial": "so we"}"#,
        r#"{"id": 3, "stream": "a", "options": {"digits": true}}"#,
        r#"{"id": 4, "stream": "a", "text": "hens then we", "end": true}"#,
        r#"{"id": 5, "stream": 7, "text": "so i"}"#,
    ];
    let mut output = Vec::new();
    let write = |line: &[u8]| {
        output.push(String::from_utf8(line.into()).unwrap());
        Ok(())
    };
    protocol::serve(&before_then(), &Options::new(), requests.join("\r\n").as_bytes(), write)
        .unwrap();
    assert!(output[1].starts_with(r#"{"id":123456789012345678901,"text":"we left. then""#));
    let summary = |line: &String| {
        let reply: Value = serde_json::from_str(line).unwrap();
        json!([reply["id"], reply["error"]["reason"], reply["text"], reply["pending"]])
    };
    assert!(output[0].starts_with(r#"{"ready":true,"protocol":1,"#));
    let expected = json!([
        [null, "invalid", null, null],
        [null, "invalid", null, null],
        ["b", "invalid", null, null],
        ["c", "invalid", null, null],
        [1, null, "", "We fed the "],
        [2, null, "", "So we"],
        [3, "invalid", null, null],
        [4, null, "We fed the hens. Then we ", ""],
        [5, null, "", "So I "],
        [null, null, "So I ", ""],
    ]);
    assert_eq!(output[2..].iter().map(summary).collect::<Value>(), expected);
}

#[test]
fn clips_with_the_same_turn_number_are_all_kept() {
    for is_final in [false, true] {
        let clip =
            |text: &str| format!("{}\n", json!({"text": text, "segment": 0, "is_final": is_final}));
        let source = clip("are we late") + &clip("") + &clip("is it far");
        let output = streamed(&closing(), &source, &of(Format::Json).layout(Layout::Sentences));
        assert_eq!(
            output.split_whitespace().collect::<Vec<_>>().join(" "),
            "Are we late? Is it far?"
        );
    }
}

#[test]
fn another_recordings_name_ends_the_text() {
    let row = |name: &str, text: &str, start: f64| {
        format!("{}\n", json!({"audio_filepath": name, "result": timed(text, start), "text": text}))
    };
    let source = row("a.wav", "are we", 0.) + &row("b.wav", "is it", 0.5);
    let expected = row("a.wav", "Are we?", 0.) + &row("b.wav", "Is it?", 0.5);
    assert_eq!(streamed(&closing(), &source, &of(Format::Json)), expected);
}

#[test]
fn an_unknown_copy_in_live_messages_gets_one_warning() {
    let text = "we fed hens";
    let row =
        |start| format!("{}\n", json!({"result": timed(text, start), "text": text, "echo": text}));
    let mut stream = always("0").stream(&of(Format::Json)).unwrap();
    stream.push(&(row(0.) + &row(1.))).unwrap();
    assert_eq!(stream.advice().iter().filter(|warning| warning.contains("echo")).count(), 1);
}
