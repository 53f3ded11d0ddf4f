//! Single messages of live recognisers.

use crate::{LiveResult, Warnings};

#[test]
fn a_message_gives_its_words_with_their_places_and_its_state() {
    let message = r#"{"channel_index": [1, 2], "is_final": true, "speech_final": true, "channel": {"alternatives": [
        {"transcript": "caf\u00e9 open", "words": [{"word": "café", "start": 1, "end": 2, "speaker": 3}, {"word": "open"}]}]}}"#;
    let [result] = &LiveResult::from_json(message, None, 0, &mut Warnings::default()).unwrap()[..]
    else {
        panic!()
    };
    assert!(result.is_final);
    assert_eq!(result.channel.as_deref(), Some("1"));
    let transcript = &result.transcript;
    assert_eq!(transcript.speech.text(), "café open");
    assert_eq!(&message[transcript.speech.locate(0..5)], r"caf\u00e9");
    assert_eq!(transcript.time_of(0..5), Some(1.0..2.));
    assert_eq!(transcript.speaker_at(0).map(|name| &**name), Some("3"));
}

#[test]
fn partial_and_final_results_are_told_apart() {
    let states = |message| -> Vec<_> {
        let results = LiveResult::from_json(message, None, 0, &mut Warnings::default()).unwrap();
        results
            .iter()
            .map(|result| (super::words(&result.transcript).len(), result.is_final))
            .collect()
    };
    assert_eq!(states(r#"{"partial": "so we"}"#), [(2, false)]);
    assert_eq!(states(r#"{"partial": ""}"#), [(0, false)]);
    assert_eq!(
        states(r#"{"turn_order": 4, "end_of_turn": true, "transcript": "so"}"#),
        [(1, true)]
    );
    assert_eq!(states(r#"{"type": "Metadata", "request_id": "r"}"#), []);
    let both = r#"{"results": [{"alternatives": [{"transcript": "so we"}], "isFinal": true}, {"alternatives": [{"transcript": " won"}]}]}"#;
    assert_eq!(states(both), [(2, true), (1, false)]);
    assert!(
        LiveResult::from_json(
            r#"{"type": "Error", "description": "no audio came"}"#,
            None,
            0,
            &mut Warnings::default()
        )
        .is_err()
    );
}

#[test]
fn a_redrawn_line_is_final_at_its_line_feed() {
    let partial = LiveResult::from_line(" so we\x1b[2K\r").unwrap();
    assert!(!partial.is_final);
    assert_eq!(partial.transcript.speech.locate(3..5), 4..6);
    assert!(LiveResult::from_line(" so we won\r\n").unwrap().is_final);
}
