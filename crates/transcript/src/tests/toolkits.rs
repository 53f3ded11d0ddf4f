//! What Whisper's variants and the open toolkits write when their options are turned on.

use super::*;

#[test]
fn a_voice_print_of_vosk_is_no_speaker() {
    check(r#"{"spk": [0.1, -0.2], "spk_frames": 40, "text": "we^ sail^"}"#, "we sail");
}

#[test]
fn the_names_in_the_whole_text_of_openai_are_no_speech() {
    check(
        r#"{"task": "transcribe", "text": "Mate: we^ sail^\nA: at^ dawn^", "segments": [
        {"type": "transcript.text.segment", "start": 0, "end": 2, "text": "we^ sail^", "speaker": "mate"},
        {"type": "transcript.text.segment", "start": 2, "end": 4, "text": "at^ dawn^", "speaker": "A"}]}"#,
        "mate: we sail @0-2000 / A: at dawn @2000-4000",
    );
}

#[test]
fn a_word_that_the_server_of_whisper_cpp_cuts_in_two_is_one() {
    let source = r#"{"text": " to zanzi\nbar now\n", "segments": [
        {"text": " to zanzi", "start": 0, "end": 2, "tokens": [7, 8], "words": [
            {"word": " to", "start": 0, "end": 1, "t_dtw": -1},
            {"word": " zanzi", "start": 1, "end": 2, "t_dtw": -1}]},
        {"text": "bar now", "start": 2, "end": 4, "tokens": [9, 10], "words": [
            {"word": "bar", "start": 2, "end": 3, "t_dtw": -1},
            {"word": " now", "start": 3, "end": 4, "t_dtw": -1}]}]}"#;
    assert_eq!(describe(&read(source)), "to zanzibar now @0-4000");
}

#[test]
fn the_characters_of_transformers_make_words() {
    check(
        r#"{"text": "we^ go^", "chunks": [
        {"text": "w", "timestamp": [0.1, 0.2]}, {"text": "e^", "timestamp": [0.2, 0.3]},
        {"text": " ", "timestamp": [0.3, 0.4]},
        {"text": "g", "timestamp": [0.4, 0.5]}, {"text": "o^", "timestamp": [0.5, 0.6]}]}"#,
        "we go @100-600",
    );
}

#[test]
fn the_times_of_sensevoice_count_its_marks() {
    let source = r#"[{"key": "log", "text": "<|en|><|Speech|><|withitn|>We sail, today.",
        "timestamp": [[100, 500], [500, 900], [900, 950], [1000, 1500], [1500, 1600]],
        "words": ["We", "sail", ",", "today", "."]}]"#;
    let transcript = read(source);
    let start = transcript.speech.text().find("today").unwrap();
    assert_eq!(transcript.time_of(start..start + "today.".len()), Some(1.0..1.6));
}

#[test]
fn the_server_of_funasr_times_its_sentences() {
    check(
        r#"{"is_final": false, "mode": "offline", "wav_name": "log", "text": "we^ sail^",
        "timestamp": "[[100,500],[500,900]]", "stamp_sents": [{"start": 100, "end": 900,
        "punc": "", "text_seg": "we^ sail^", "ts_list": [[100, 500], [500, 900]]}]}"#,
        "we sail @100-900",
    );
}

#[test]
fn a_word_that_openai_lists_in_parts_has_their_time() {
    let template = r#"{"text": "A^ two-mast^ boat,^ $7.25^ each^", "words": [
        {"word": "A^", "start": 0, "end": 1}, {"word": "two", "start": 1, "end": 2},
        {"word": "mast^", "start": 2, "end": 3}, {"word": "boat^", "start": 3, "end": 4},
        {"word": "7", "start": 5, "end": 6}, {"word": "25^", "start": 6, "end": 7},
        {"word": "each^", "start": 7, "end": 8}]}"#;
    check(template, "A two-mast boat, $7.25 each @0-8000");
    let transcript = read(&template.replace('^', ""));
    let time = |word: &Range<usize>| transcript.word_time_at(word.start).unwrap();
    let times: Vec<_> = words(&transcript).iter().map(time).collect();
    assert_eq!(times, [0.0..1., 1.0..3., 3.0..4., 5.0..7., 7.0..8.]);
}
