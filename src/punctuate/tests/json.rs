//! Whisper's and Vosk's JSON, and JSON Lines.

use super::*;

#[test]
fn every_copy_in_whispers_file_gets_the_same_edit() {
    let template = r#"{"text": " «\u00e9|\u00c9»h«|,» well-known«|.» «y|Y»es«|?»", "note": "eh yes", "segments": [
      {"start": 0.10, "avg_logprob": NaN, "tokens": [1, 2], "text": " «é|É»h«|,» well-known«|.»", "words": [
        {"word": " «é|É»h«|,»", "end": 1e0}, {"word": " well"}, {"word": "-known«|.»"}]},
      {"text": " «y|Y»es«|?»", "words": [{"text": "«y|Y»es«|?»"}]}],
      "word_segments": [{"word": "«é|É»h«|,»"}, {"word": "well-known«|.»"}, {"word": "«y|Y»es«|?»"}]}"#;
    check(&knowing("éh, well-known. yes?"), of(Format::Json), template);
}

#[test]
fn copies_agree_where_a_segment_opens_like_a_turn() {
    let template = r#"{"text": " «s|S»o«|.» - «y|Y»es", "segments": [{"text": " «s|S»o«|.»"}, {"text": " - «y|Y»es"}]}"#;
    check(&always("0"), of(Format::Json), template);
}

#[test]
fn chunks_may_be_parts_of_words() {
    let template = r#"{"text": " «w|W»ell-known«|,» 3.5«|,»", "chunks": [
      {"text": " «w|W»ell"}, {"text": "-known«|,»", "tokens": [{"text": "-known«|,»"}]}, {"text": " 3"}, {"text": ".5«|,»"}]}"#;
    check(&always(","), of(Format::Json), template);
}

#[test]
fn the_parts_of_a_listed_word_stay_apart() {
    let template =
        r#"{"text": "«w|W»ell-known«|?»", "words": [{"word": "«w|W»ell"}, {"word": "known«|?»"}]}"#;
    check(&closing(), of(Format::Json), template);
    check(&closing(), of(Format::Json).repunctuate(true), template);
}

#[test]
fn each_record_has_its_own_language() {
    let records =
        "{\"language\": \"fr\", \"text\": \"«q|Q»uoi«|\u{a0}?»\"}\n{\"text\": \"«w|W»hat«|?»\"}\n";
    check(&closing(), of(Format::JsonLines), records);
}

#[test]
fn a_copy_keeps_its_own_marks() {
    let template = r#"{"segments": [{"text": "«s|S»o! «y|Y»es«|,»", "words": [{"word": "«s|S»o"}, {"word": "«y|Y»es."}]}]}"#;
    check(&always(","), of(Format::Json), template);
}

#[test]
fn copies_that_differ_get_back_in_step_with_a_warning() {
    let template = r#"{"text": "«w|W»e«|,» sore her uh at«|,» noon«|,»", "segments": [{"text": "«w|W»e«|,» saw«|,» at«|,» noon«|,»"}]}"#;
    check(&always(","), of(Format::Json), template);
    let advice = always(",").punctuate_with(&side(template, 0), &of(Format::Json)).unwrap().advice;
    assert!(advice[0].contains("3 word(s)"), "{advice:?}");
}

#[test]
fn context_runs_across_vosks_results() {
    let results = [
        r#"{"partial": "are"}"#,
        r#"{"result": [{"end": 1, "start": 0, "word": "«a|A»re"}], "text": "«a|A»re"}"#,
        r#"{"text": ""}"#,
        r#"{"alternatives": [{"result": [{"end": 5, "start": 4, "word": "we«|?»"}], "text": "we«|?»"}, {"text": "wee"}]}"#,
    ];
    check(&closing(), of(Format::Json), &results.join("\n"));
    let array = format!("[{}]", results.join(",\n"));
    check(&closing(), of(Format::Json), &array);
    assert_eq!(
        run(&closing(), &side(&array, 0), of(Format::Json).layout(Layout::Paragraphs)),
        "Are we?\n"
    );
}

#[test]
fn whisper_cpp_and_transformers_are_read() {
    let cpp = r#"{"result": {"language": "fr"}, "transcription": [{"text": " «q|Q»uoi«|_?»",
        "tokens": [{"text": "[_BEG_]"}, {"text": " «q|Q»u"}, {"text": "oi«|_?»"}, {"text": "[_TT_50]"}]}]}"#;
    check(&closing(), of(Format::Json), &cpp.replace("|_", "|\u{a0}"));
    let chunks =
        r#"{"text": " «s|S»o«|?»", "chunks": [{"timestamp": [0.0, null], "text": " «s|S»o«|?»"}]}"#;
    check(&closing(), of(Format::Json), chunks);
}

#[test]
fn each_record_is_a_text() {
    let records = "{\"id\": 1.0, \"text\": \"«a|A» \\\"b\\\"«|?»\\n\\ud83d\\ude42\"}\n\n{\"text\": \
        null}\n{\"text\": \"«c|C»«|?»\"}\n";
    check(&closing(), of(Format::JsonLines), records);
    check(&closing(), of(Format::JsonLines).field("text"), records);
    let nested = r#"{"text": "no", "best": [{"said": "«y|Y»es«|?» \ud800"}]}"#;
    check(&closing(), of(Format::JsonLines).field("best.0.said"), nested);
}

#[test]
fn byte_ranges_point_into_the_source() {
    let source = r#"{"text": "a\tcaf\u00e9"}"#;
    let words = always("0").punctuate_with(source, &of(Format::JsonLines)).unwrap().words;
    assert_eq!((&source[words[1].range.clone()], &*words[1].word), (r"caf\u00e9", "café"));
}

#[test]
fn faults_are_refused_with_their_place() {
    let field = || of(Format::JsonLines).field("said");
    assert!(
        refusal("{\"said\": \"a\"}\n{\"said\": \"b", field())
            .starts_with("line 2, column 11: not JSON")
    );
    assert!(
        refusal("{\"said\": \"a\"}\n{\"text\": 1}", field())
            .starts_with("line 2: this record has no \"said\", only \"text\"")
    );
    assert!(refusal("{\"said\": 5}", field()).contains("\"5\" is not a string"));
    assert!(refusal("{\"name\": \"x\"}", of(Format::Json)).contains("in a dialect"));
    assert!(refusal(&"[".repeat(100_000), of(Format::Json)).contains("not JSON"));
    assert!(refusal("words", Options::new().field("said")).contains("as JSON Lines"));
}
