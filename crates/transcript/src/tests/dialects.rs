//! Recognisers' JSON is read whole, or refused.

use std::sync::Arc;

use rand::prelude::*;
use serde_json::{Value, json};
use virgule_core::error::Reason;

use super::{
    fixtures::{WORDS, expand, fixtures},
    *,
};
use crate::Dialect;

#[test]
fn each_dialect_gives_its_words_times_and_speakers_and_has_every_copy_edited() {
    for (template, expected) in fixtures() {
        check(&template, expected);
    }
}

/// The pointer to each object in `value` that has any keys.
fn objects(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(members) if !members.is_empty() => {
            for (key, child) in members {
                objects(child, format!("{pointer}/{}", key.replace('/', "~1")), found);
            }
            found.push(pointer);
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                objects(item, format!("{pointer}/{index}"), found);
            }
        }
        _ => {}
    }
}

fn damage(records: &mut Value, random: &mut StdRng) {
    let mut pointers = Vec::new();
    objects(records, String::new(), &mut pointers);
    let Some(pointer) = pointers.choose(random) else { return };
    let object = records.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
    let key = object.keys().choose(random).unwrap().clone();
    let value = object.shift_remove(&key).unwrap();
    match random.random_range(0..4) {
        0 => None,
        1 => object.insert("renamed".into(), value),
        2 => object.insert("outer".into(), json!({ key: value })),
        _ => object.insert(key, json!({ "inner": value })),
    };
}

#[test]
fn a_key_that_is_deleted_renamed_or_nested_gives_all_the_words_or_an_error() {
    let mut random = StdRng::seed_from_u64(1);
    let mut read_count = 0;
    let mut refused_count = 0;
    let mut faults = Vec::new();
    for (template, _) in fixtures() {
        let values = serde_json::Deserializer::from_str(&template).into_iter::<Value>();
        let sound = Value::Array(values.map(Result::unwrap).collect());
        for _ in 0..60 {
            let mut records = sound.clone();
            damage(&mut records, &mut random);
            let lines: Vec<_> = records.as_array().unwrap().iter().map(Value::to_string).collect();
            let marked = lines.join("\n");
            let Ok(transcript) = Transcript::read(&marked.replace('^', ""), Format::Json, None, 0)
            else {
                refused_count += 1;
                continue;
            };
            read_count += 1;
            // Without its key, a prediction is just another field of a manifest.
            if template.contains("pred_text") && !marked.contains("pred_text") {
                continue;
            }
            let is_lost = |word: &&str| {
                marked.contains(&format!("{word}^")) && !transcript.speech.text().contains(word)
            };
            if let Some(word) = WORDS.into_iter().find(is_lost) {
                faults.push(format!("{word:?} is lost in {marked}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(read_count > 300 && refused_count > 300, "{read_count} read, {refused_count} refused");
}

#[test]
fn what_would_not_be_read_is_named_with_advice_that_works() {
    for (source, found, field) in [
        (r#"{"best": [{"said": "so we won"}]}"#, "no speech was found", Some("best.0.said")),
        (r#"{"parts": [{"said": "so we"}, {"said": "won it"}]}"#, "no speech was found", None),
        (
            r#"{"text": "so we", "more": [{"text": "won it"}, {"text": "all"}]}"#,
            "the speech in \"text\"",
            Some("text"),
        ),
        (
            r#"{"pred_text_a": "so we", "pred_text_b": "sow wee"}"#,
            "the speech in \"pred_text_b\"",
            Some("pred_text_b"),
        ),
        (
            r#"{"text": "so we", "items": [{"w": "so", "t0": 1}, {"w": "we", "t0": 2}]}"#,
            "the times in \"t0\"",
            Some("text"),
        ),
        (
            r#"{"text": "so we", "turns": [{"spk": "ann"}]}"#,
            "the speakers in \"spk\"",
            Some("text"),
        ),
        (
            r#"{"text": "so we won", "segments": [{"text": "so we"}]}"#,
            "\"won\" is not in the other copies",
            Some("text"),
        ),
        (
            r#"{"segments": [{"text": "so we won", "start": 1000, "end": 2500}]}"#,
            "cannot be seconds",
            None,
        ),
        (
            r#"{"text": "so", "words": [<A{"word": "$w", "start": $s}>, <B{"word": "$w", "start": $s}>]}"#,
            "these timed words",
            Some("text"),
        ),
        (r#"{"text": "so we won it", "heard": "so we one it"}"#, "another version", Some("heard")),
        (
            r#"{"file": "a", "text": "So we won.", "out": "so we won"}"#,
            "another version",
            Some("out"),
        ),
        (
            r#"{"file": "a", "text": "so we won", "hyp": "sow wee one"}"#,
            "another version",
            Some("hyp"),
        ),
        (r#"{"name": "operations/1", "error": {"code": 3}}"#, "no speech was found", None),
    ] {
        let source = expand(source);
        let message = refusal(&source, None);
        assert!(message.starts_with("line 1: ") && message.contains(found), "{message}");
        assert_eq!(message.contains("(Field"), field.is_some(), "{message}");
        if let Some(field) = field {
            assert!(message.contains(&format!("{field:?}))")), "{message}");
            let shape = JsonShape::Field(field.into());
            assert!(Transcript::read(&source, Format::Json, Some(&shape), 0).is_ok());
        }
    }
}

#[test]
fn a_title_that_is_much_like_the_text_is_no_version_of_it() {
    let transcript = read(r#"{"video_id": "a", "Title": "We won it", "text": "so we won it"}"#);
    assert_eq!(transcript.speech.text(), "so we won it");
}

#[test]
fn a_silent_recording_is_no_error() {
    for source in
        [r#"{"totalBilledTime": "15s"}"#, r#"{"segments": []}"#, r#"{"text": "", "segments": []}"#]
    {
        check(source, "");
    }
}

#[test]
fn only_the_time_that_is_missing_is_missing() {
    let transcript = read(
        r#"{"segments": [{"start": 60, "end": 63, "text": "a 9 b", "words": [{"word": "a", "start": 60, "end": 61},
        {"word": "9", "start": NaN, "end": NaN}, {"word": "b", "start": 62.5, "end": 63}]}]}"#,
    );
    assert_eq!(
        [0, 2, 4].map(|offset| transcript.word_time_at(offset)),
        [Some(60.0..61.), None, Some(62.5..63.)]
    );
    assert_eq!(transcript.time_of(2..3), Some(61.5..62.));
    let google = r#"{"results": [{"alternatives": [{"words": [{"word": "so", "endTime": {"nanos": 900000000}}]}]}]}"#;
    assert_eq!(describe(&read(google)), "so @0-900");
}

#[test]
fn the_parts_of_a_word_share_one_time() {
    let transcript = read(
        r#"{"chunks": [{"text": " it", "timestamp": [0, 1]}, {"text": "'s", "timestamp": [1, 2]}, {"text": " late", "timestamp": [2, 3]}]}"#,
    );
    assert_eq!(transcript.speech.text(), " it's late");
    assert_eq!(transcript.word_time_at(1), Some(0.0..2.));
}

#[test]
fn a_translation_is_english_whatever_was_spoken() {
    let language = |source: &str| read(source).language_at(0).unwrap().to_string();
    let whisper = |text| format!(r#"{{"language": "es", "segments": [{{"text": "{text}"}}]}}"#);
    assert_eq!(language(&whisper("we have been mending these clocks for years")), "en");
    assert_eq!(language(&whisper("llevamos muchos años arreglando estos relojes")), "es");
    let flagged = r#"{"params": {"translate": true}, "result": {"language": "de"}, "transcription": [{"offsets": {}, "text": "no"}]}"#;
    assert_eq!(language(flagged), "en");
}

#[test]
fn a_number_takes_the_place_and_the_time_of_its_words() {
    for (before, after) in [
        (
            r#"{"language_code": "eng", "words": [{"text": "six", "start": 1, "end": 2, "type": "word"}, {"text": " ", "start": 2, "end": 3}, {"text": "ty", "start": 3, "end": 4}]}"#,
            r#"{"language_code": "eng", "words": [{"text": "60", "start": 1, "end": 4, "type": "word"}]}"#,
        ),
        (
            r#"{"key": "a", "text": "six ty", "timestamp": [[10, 20], [30, 40]]}"#,
            r#"{"key": "a", "text": "60", "timestamp": [[10, 40]]}"#,
        ),
    ] {
        assert_eq!(edited(before, [Edit::new(0..6, "60")]), after);
    }
}

#[test]
fn a_short_turn_inside_another_is_an_interjection() {
    let dialogue = |reply: &str, resumes: f64| {
        read(&format!(
            r#"{{"segments": [{{"text": "and so the", "start": 0, "end": 1, "speaker": "a"}},
            {{"text": "{reply}", "start": 1, "end": 1.5, "speaker": "b"}},
            {{"text": "clock ran", "start": {resumes}, "end": 9, "speaker": "a"}}]}}"#
        ))
    };
    let transcript = dialogue("mm hmm", 1.5);
    let speech = transcript.speech.text();
    assert_eq!(speech[transcript.interjections[0].clone()].trim(), "mm hmm");
    let around = transcript.without_interjections(0..speech.len());
    assert_eq!(around.len(), speech.len());
    assert_eq!(
        around.replace('\u{feff}', " ").split_whitespace().collect::<Vec<_>>(),
        ["and", "so", "the", "clock", "ran"]
    );
    assert!(dialogue("mm hmm", 4.).interjections.is_empty());
    assert!(dialogue("that is not so", 1.5).interjections.is_empty());
}

#[test]
fn a_first_name_after_none_starts_a_turn() {
    check(
        r#"{"segments": [{"text": "so^ we^"}, {"text": "won^ it^", "speaker": "Ann"}]}"#,
        "so we / Ann: won it",
    );
}

#[test]
fn a_user_can_describe_other_json() {
    let source = expand(r#"{"job": {"said": [<A{"w": "$w", "t0": $S, "t1": $E, "who": "ann"}>]}}"#)
        .replace('^', "");
    assert!(refusal(&source, None).contains("(Dialect"));
    let dialect = "version = 1\n[[list]]\npath = 'job.said.*'\ntext = 'w'\nstart = 't0'\nend = 't1'\n\
                   units_per_second = 1000\nspeaker = 'who'\n";
    let shape = |text: &str| JsonShape::Dialect(Arc::new(Dialect::parse(text).unwrap()));
    let transcript = Transcript::read(&source, Format::Json, Some(&shape(dialect)), 0).unwrap();
    assert_eq!(describe(&transcript), "ann: we mend clocks @1000-2400");
    let untimed = shape("version = 1\n[[list]]\npath = 'job.said.*'\ntext = 'w'");
    assert!(refusal(&source, Some(&untimed)).contains("the times in \"t0\""));

    let error = |text: &str| Dialect::parse(text).unwrap_err();
    assert_eq!(error(&dialect.replace("= 1\n", "= 2\nnew = 1\n")).reason(), Reason::NewerFormat);
    assert!(error(&dialect.replace("version = 1", "")).to_string().contains("version = 1"));
    assert!(
        error(&dialect.replace("speaker", "speakr"))
            .to_string()
            .starts_with("line 8: unknown field")
    );
    assert!(error(&dialect.replace("1000", "0")).to_string().contains("above 0"));
    assert!(error("version = 1").to_string().contains("[[list]]"));
}

#[test]
fn the_probabilities_of_tokens_are_no_speech() {
    let source = r#"{"text": "we mended", "logprobs": [{"token": "we", "logprob": -0.1},
        {"token": " mend", "logprob": -0.2}, {"token": "ed", "logprob": -0.3}]}"#;
    assert_eq!(describe(&read(source)), "we mended");
}

#[test]
fn a_turns_number_alone_replaces_no_result() {
    for (first, is_final, second, expected) in [
        ("we mend clocks", false, "how very nice", "we mend clocks | how very nice"),
        ("we mend clocks", true, "we left early", "we mend clocks | we left early"),
        ("we mend clocks", true, "", "we mend clocks"),
        ("we mend clocks", true, "We mend clocks", "We mend clocks"),
        ("wee mend clocks", false, "we mend clocks now", "we mend clocks now"),
        ("wee men", false, "we mend clocks", "we mend clocks"),
    ] {
        let turn = |text: &str, is_final: bool| json!({"turn_order": 0, "end_of_turn": is_final, "transcript": text});
        let source = format!("{}\n{}\n", turn(first, is_final), turn(second, true));
        assert_eq!(describe(&read(&source)), expected);
    }
}

#[test]
fn a_manifest_with_one_text_is_read() {
    check(
        r#"{"audio_filepath": "so we/a.wav", "text": "so^ we^ won^ it^ all^", "title": "how we won", "lang": "en"}"#,
        "so we won it all",
    );
}

#[test]
fn a_script_without_spaces_is_named_whatever_its_times_are_like() {
    for source in [
        r#"{"text": "今天天气很好", "words": [<A{"word": "天", "start": $s}>, <B{"word": "好", "start": $s}>]}"#,
        r#"{"key": "a", "text": "今天天气好", "timestamp": [<A[$S, $E]>, <B[$S, $E]>]}"#,
    ] {
        let message = refusal(&expand(source), None);
        assert!(
            message.starts_with("line 1: ") && message.contains("no spaces between"),
            "{message}"
        );
        assert!(!message.contains("(Dialect") && !message.contains("(Field"), "{message}");
    }
}

#[test]
fn every_language_has_its_usual_code() {
    let mut languages =
        whatlang::Lang::all().iter().map(|&lang| crate::language::language_of(lang));
    assert!(languages.all(|language| language.code().len() == 2));
    assert_eq!(crate::describe_language(&virgule_text::Language::new("sv")), "Swedish (sv)");
}
