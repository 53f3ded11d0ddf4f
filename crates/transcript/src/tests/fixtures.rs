//! The same short dialogue in the layout of each recogniser.
//!
//! `$A` is the first speaker's text and `$B` the second's. `<A…>` repeats its inside for each word
//! of that text, where `$w` is the word, and `$s` and `$e` are its start and end in seconds. `$S`
//! and `$E` are the same in milliseconds. `$A%` is a text that is not edited.

pub(super) const WORDS: [&str; 5] = ["we", "mend", "clocks", "how", "nice"];

const PLAIN: &str = "we mend clocks how nice @1000-3400";
const UNTIMED: &str = "we mend clocks how nice";
const NUMBERED: &str = "1: we mend clocks @1000-2400 / 2: how nice @2500-3400";
const CHANNELS: &str = "0: we mend clocks @1000-2400 | 1: how nice @2500-3400";

/// Each template with what is read of it.
const FIXTURES: &[(&str, &str)] = &[
    // Amazon, with its speakers in a table, with channels, and streamed.
    (
        r#"{"jobName": "j", "results": {"transcripts": [{"transcript": "$A $B"}],
        "speaker_labels": {"speakers": 2, "segments": [{"start_time": "1.0", "speaker_label": "1"}, {"start_time": "2.5", "speaker_label": "2"}]},
        "items": [<A{"start_time": "$s", "end_time": "$e", "alternatives": [{"content": "$w"}, {"content": "other"}], "type": "pronunciation"}>,
        <B{"start_time": "$s", "end_time": "$e", "alternatives": [{"content": "$w"}], "type": "pronunciation"}>]}}"#,
        NUMBERED,
    ),
    (
        r#"{"results": {"transcripts": [{"transcript": "we^ how^ mend^ nice^ clocks^"}], "channel_labels": {"channels": [
        {"channel_label": "0", "items": [<A{"start_time": "$s", "end_time": "$e", "alternatives": [{"content": "$w"}]}>]},
        {"channel_label": "1", "items": [<B{"start_time": "$s", "end_time": "$e", "alternatives": [{"content": "$w"}]}>]}]}}}"#,
        CHANNELS,
    ),
    (
        r#"{"Transcript": {"Results": [{"IsPartial": true, "Alternatives": [{"Transcript": "wee"}]}]}}
        {"Transcript": {"Results": []}}
        {"Transcript": {"Results": [{"IsPartial": false, "StartTime": 1, "EndTime": 3.4, "Alternatives": [{"Transcript": "$A $B",
        "Items": [<A{"Content": "$w", "StartTime": $s, "EndTime": $e, "Speaker": "1"}>, <B{"Content": "$w", "StartTime": $s, "EndTime": $e, "Speaker": "2"}>]}]}]}}"#,
        NUMBERED,
    ),
    // AssemblyAI.
    (
        r#"{"audio_url": "a.mp3", "text": "$A $B", "chapters": [{"summary": "a talk of other things", "start": 0, "end": 9}],
        "words": [<A{"text": "$w", "start": $S, "end": $E, "speaker": "1"}>, <B{"text": "$w", "start": $S, "end": $E, "speaker": "2"}>],
        "utterances": [{"text": "$A", "speaker": "1"}, {"text": "$B", "speaker": "2"}]}"#,
        NUMBERED,
    ),
    (
        r#"{"id": "i", "confidence": 1, "audio_duration": 4, "paragraphs": [{"text": "$A $B", "start": 1000, "end": 3400}]}"#,
        PLAIN,
    ),
    (
        r#"{"type": "Begin", "id": "i"}
        {"type": "Turn", "turn_order": 0, "end_of_turn": false, "transcript": "", "words": [{"text": "wee", "start": 1000, "end": 1100}]}
        {"type": "Turn", "turn_order": 0, "end_of_turn": true, "turn_is_formatted": false, "transcript": "$A%"}
        {"type": "Turn", "turn_order": 0, "end_of_turn": true, "turn_is_formatted": true, "transcript": "$A", "words": [<A{"text": "$w", "start": $S, "end": $E}>]}
        {"type": "Turn", "turn_order": 1, "end_of_turn": true, "transcript": "$B", "words": [<B{"text": "$w", "start": $S, "end": $E}>]}
        {"type": "Termination", "audio_duration_seconds": 4}"#,
        PLAIN,
    ),
    // Azure.
    (
        r#"{"combinedRecognizedPhrases": [{"channel": 0, "lexical": "$A", "display": "$A"}, {"channel": 1, "display": "$B"}], "recognizedPhrases": [
        {"channel": 0, "offset": "PT1S", "offsetInTicks": 1e7, "durationInTicks": 14000000, "nBest": [{"lexical": "$A", "display": "$A"}, {"display": "wee"}]},
        {"channel": 1, "nBest": [{"display": "$B", "words": [<B{"word": "$w", "offsetInTicks": $S0000, "durationInTicks": 4000000}>]}]}]}"#,
        CHANNELS,
    ),
    (
        r#"{"combinedPhrases": [{"text": "$A $B"}], "phrases": [{"speaker": 1, "offsetMilliseconds": 1000, "durationMilliseconds": 1400, "text": "$A"},
        {"speaker": 2, "text": "$B", "words": [<B{"text": "$w", "offsetMilliseconds": $S, "durationMilliseconds": 400}>]}]}"#,
        NUMBERED,
    ),
    (
        r#"{"RecognitionStatus": "Success", "Offset": 10000000, "Duration": 14000000, "DisplayText": "$A", "SpeakerId": "1"}
        {"RecognitionStatus": "NoMatch", "Offset": 24000000, "Duration": 10}
        {"RecognitionStatus": "Success", "SpeakerId": "2", "NBest": [{"Lexical": "$B", "Display": "$B", "Words": [<B{"Word": "$w", "Offset": $S0000, "Duration": 4000000}>]}]}"#,
        NUMBERED,
    ),
    // Deepgram.
    (
        r#"{"metadata": {"duration": 4}, "results": {"channels": [
        {"alternatives": [{"transcript": "$A", "words": [<A{"word": "$w", "punctuated_word": "$w", "start": $s, "end": $e}>], "paragraphs": {"transcript": "\nSpeaker 0: $A"}}]},
        {"alternatives": [{"transcript": "$B", "words": [<B{"word": "$w", "start": $s, "end": $e}>]}]}]}}"#,
        CHANNELS,
    ),
    (
        r#"{"type": "Connected", "request_id": "r"}
        {"type": "TurnInfo", "event": "EagerEndOfTurn", "turn_index": 0, "transcript": "wee"}
        {"type": "TurnInfo", "event": "EndOfTurn", "turn_index": 0, "audio_window_start": 1, "audio_window_end": 3.4, "transcript": "$A $B", "words": [<A{"word": "$w"}>, <B{"word": "$w"}>]}"#,
        PLAIN,
    ),
    (
        r#"{"type": "Results", "channel_index": [1, 2], "is_final": false, "channel": {"alternatives": [{"transcript": "cow"}]}}
        {"type": "Results", "channel_index": [0, 2], "is_final": true, "start": 1, "duration": 1.4, "channel": {"alternatives": [{"transcript": "$A"}]}}
        {"type": "Results", "channel_index": [1, 2], "is_final": true, "channel": {"alternatives": [{"transcript": "$B", "words": [<B{"word": "$w", "start": $s, "end": $e}>]}]}}"#,
        CHANNELS,
    ),
    // ElevenLabs.
    (
        r#"{"language_code": "eng", "text": "$A $B", "words": [
        <A{"text": "$w", "start": $s, "end": $e, "type": "word", "speaker_id": "1"}, {"text": " ", "start": $e, "end": $e, "type": "spacing", "speaker_id": "1"}>,
        <B{"text": "$w", "start": $s, "end": $e, "type": "word", "speaker_id": "2"}>]}"#,
        NUMBERED,
    ),
    (
        r#"{"transcripts": [{"channel_index": 0, "text": "$A", "words": [<A{"text": "$w", "start": $s, "end": $e}>]},
        {"channel_index": 1, "text": "$B", "words": [<B{"text": "$w", "start": $s, "end": $e}>]}]}"#,
        CHANNELS,
    ),
    // FunASR.
    (
        r#"[{"key": "a", "text": "$A $B", "timestamp": [<A[$S, $E]>, <B[$S, $E]>],
        "sentence_info": [{"text": "$A", "start": 1000, "end": 2400, "spk": 1}, {"text": "$B", "start": 2500, "end": 3400, "spk": 2}]}]"#,
        NUMBERED,
    ),
    (r#"[{"key": "a", "text": "$A"}, {"key": "b", "text": "$B"}]"#, "we mend clocks | how nice"),
    // Google.
    (
        r#"{"done": true, "response": {"results": [
        {"alternatives": [{"transcript": "$A", "words": [<A{"word": "$w", "startTime": "$ss", "endTime": "$es", "speakerTag": 0}>]}, {"transcript": "wee"}]},
        {"alternatives": [{"transcript": " $B"}]},
        {"alternatives": [{"words": [<A{"word": "$w", "startTime": "$ss", "endTime": "$es", "speakerTag": 1}>, <B{"word": "$w", "startTime": "$ss", "endTime": "$es", "speakerTag": 2}>]}]}]}}"#,
        NUMBERED,
    ),
    (
        r#"{"results": {"gs://b/a.wav": {"inlineResult": {"transcript": {"results": [{"alternatives": [{"transcript": "$A", "words": [<A{"word": "$w", "startOffset": "$ss", "endOffset": "$es"}>]}]}]}}},
        "gs://b/b.wav": {"inlineResult": {"transcript": {"results": [{"alternatives": [{"transcript": "$B"}]}]}}}}}"#,
        "we mend clocks @1000-2400 | how nice",
    ),
    (
        r#"{"results": [{"alternatives": [{"transcript": "wee"}], "stability": 0.9}, {"alternatives": [{"transcript": " meant"}], "stability": 0.01}]}
        {"results": [{"alternatives": [{"transcript": "$A"}], "isFinal": true}, {"alternatives": [{"transcript": " cow"}]}]}
        {"results": [{"alternatives": [{"transcript": " $B"}], "is_final": true}]}
        {"totalBilledTime": "15s"}"#,
        UNTIMED,
    ),
    // NeMo.
    (
        r#"{"audio_filepath": "a.wav", "offset": 1, "duration": 2.4, "text": "a reference", "pred_text_tdt": "$A $B"}"#,
        PLAIN,
    ),
    // Rev AI.
    (
        r#"{"monologues": [{"speaker": 1, "elements": [<A{"type": "text", "value": "$w", "ts": $s, "end_ts": $e}, {"type": "punct", "value": " "}>]},
        {"speaker": 2, "elements": [<B{"type": "text", "value": "$w", "ts": $s, "end_ts": $e}>]}]}"#,
        NUMBERED,
    ),
    // sherpa-onnx.
    (
        r#"{"text": "$A $B", "timestamps": [1, 1.5, 2, 2.2, 2.5, 3], "tokens": ["▁we^", "▁mend^", "▁clo", "cks^", "▁how^", "▁nice^"], "words": []}"#,
        PLAIN,
    ),
    (
        r#"{"text": " wee", "tokens": [" wee"], "timestamps": [0], "segment": 0, "start_time": 1, "is_final": false}
        {"text": " $A", "tokens": [<A" $w">], "timestamps": [0, 0.5, 1], "segment": 0, "start_time": 1, "is_final": false}
        {"text": " $B", "tokens": [<B" $w">], "timestamps": [0, 0.5], "segment": 1, "start_time": 2.5, "is_final": true}"#,
        PLAIN,
    ),
    // Speechmatics.
    (
        r#"{"format": "2.9", "metadata": {"transcription_config": {"additional_vocab": [{"content": "horology"}]}}, "results": [
        <A{"type": "word", "start_time": $s, "end_time": $e, "alternatives": [{"content": "$w", "speaker": "1"}]}>,
        <B{"type": "word", "start_time": $s, "end_time": $e, "alternatives": [{"content": "$w", "speaker": "2"}]}>]}"#,
        NUMBERED,
    ),
    (
        r#"{"message": "AddPartialTranscript", "metadata": {"transcript": "wee"}, "results": []}
        {"message": "AddTranscript", "metadata": {"transcript": "$A $B"}, "results": [
        <A{"start_time": $s, "end_time": $e, "alternatives": [{"content": "$w", "speaker": "UU"}]}>, <B{"start_time": $s, "end_time": $e, "alternatives": [{"content": "$w"}]}>]}"#,
        PLAIN,
    ),
    // Vosk.
    (
        r#"{"partial": "wee"}
        {"result": [<A{"word": "$w", "start": $s, "end": $e}>], "text": "$A"}
        {"partial": "cow"}
        {"text": ""}
        {"alternatives": [{"result": [<B{"word": "$w", "start": $s, "end": $e}>], "text": " $B"}, {"text": "cow mice"}]}"#,
        PLAIN,
    ),
    (
        r#"{"partial": "wee"}
        {"text": "$A"}
        {"partial": "$B"}"#,
        UNTIMED,
    ),
    (
        r#"{"monologues": [{"speaker": {"id": "unknown", "name": null}, "terms": [<A{"text": "$w", "start": $s, "end": $e}>]},
        {"speaker": {"id": "unknown", "name": null}, "terms": [<B{"text": "$w", "start": $s, "end": $e}>]}], "text": ["$A", "$B"]}"#,
        PLAIN,
    ),
    // Watson.
    (
        r#"{"result_index": 0, "results": [{"final": true, "alternatives": [{"transcript": "$A $B ", "timestamps": [<A["$w", $s, $e]>, <B["$w", $s, $e]>]}]}],
        "speaker_labels": [<A{"from": $s, "to": $e, "speaker": 1, "final": false}>, <B{"from": $s, "to": $e, "speaker": 2, "final": false}>]}"#,
        NUMBERED,
    ),
    // Whisper and its like.
    (
        r#"{"text": " $A $B", "segments": [{"start": 0, "end": 2.5, "text": " $A", "tokens": [1]}, {"start": 2.5, "end": 9, "text": " $B"}],
        "words": [<A{"word": "$w", "start": $s, "end": $e}>, <B{"word": "$w", "start": $s, "end": $e}>]}"#,
        PLAIN,
    ),
    (
        r#"{"segments": [{"start": 1, "end": 3.4, "text": " $A $B", "words": [
        <A{"word": "$w", "start": $s, "end": $e, "speaker": "1"}>, <B{"word": "$w", "start": $s, "end": $e, "speaker": "2"}>]}]}"#,
        NUMBERED,
    ),
    (
        r#"{"text": " $A $B", "chunks": [{"timestamp": [1, 2], "text": " $A"}, {"timestamp": [2.6, null], "text": " $B"}]}"#,
        PLAIN,
    ),
    (
        r#"{"version": "1.0.0", "segments": [<A{"speaker": "1", "startTime": $s, "endTime": $e, "body": "$w"}>, <B{"speaker": "2", "startTime": $s, "endTime": $e, "body": "$w"}>]}"#,
        NUMBERED,
    ),
    (
        r#"{"output": {"text": "$A $B", "sentences": [{"text": " $A $B", "tokens": [<A{"text": " $w", "start": $s, "end": $e}>, <B{"text": " $w", "start": $s, "end": $e}>]}]}}"#,
        PLAIN,
    ),
    (
        r#"{"transcription": [{"offsets": {"from": 1000, "to": 2400}, "text": " $A", "speaker": "1", "tokens": [{"text": "[_BEG_]"}, <A{"text": " $w"}>]},
        {"offsets": {"from": 2400, "to": 3400}, "text": " $B", "speaker": "?"}]}"#,
        "1: we mend clocks how nice @1000-3400",
    ),
    (
        r#"[<A{"word": "$w", "start": $s, "end": $e}>, <B{"word": "$w", "start": $s, "end": $e}>]"#,
        PLAIN,
    ),
    // YouTube.
    (
        r#"{"wireMagic": "pb3", "events": [{"tStartMs": 0, "id": 1}, {"tStartMs": 1000, "dDurationMs": 1400, "segs": [{"utf8": "we^ mend^ "}, {"utf8": "clo", "pPenId": 1}, {"utf8": "cks^"}]},
        {"tStartMs": 2500, "dDurationMs": 900, "segs": [{"utf8": "how^"}, {"utf8": " nice^", "tOffsetMs": 500}]}]}"#,
        PLAIN,
    ),
    (
        r#"[[{"text": "$A", "start": 1, "duration": 1.4}], [{"text": "how^", "start": 0, "duration": 1}, {"text": "nice^", "start": 1, "duration": 1}]]"#,
        "we mend clocks @1000-2400 | how nice @0-2000",
    ),
];

/// Each fixture with a `^` after every word that is edited, and what is read of it.
pub(super) fn fixtures() -> impl Iterator<Item = (String, &'static str)> {
    FIXTURES.iter().map(|(template, expected)| (expand(template), *expected))
}

pub(super) fn expand(template: &str) -> String {
    let mut parts = template.split('<');
    let mut expanded = parts.next().unwrap().to_string();
    for part in parts {
        let (inside, rest) = part[1..].split_once('>').unwrap();
        let item = |index: usize| {
            let start = 1000 + 500 * index;
            let end = start + 400;
            inside
                .replace("$w", &format!("{}^", WORDS[index]))
                .replace("$s", &(start as f64 / 1e3).to_string())
                .replace("$e", &(end as f64 / 1e3).to_string())
                .replace("$S", &start.to_string())
                .replace("$E", &end.to_string())
        };
        let indices = if part.starts_with('A') { 0..3 } else { 3..5 };
        expanded += &indices.map(item).collect::<Vec<_>>().join(", ");
        expanded += rest;
    }
    expanded
        .replace("$A%", "we mend clocks")
        .replace("$A", "we^ mend^ clocks^")
        .replace("$B", "how^ nice^")
}
