//! The optional fields and messages of the cloud recognisers.

use super::*;

#[test]
fn the_preview_of_azures_fast_transcription_has_times() {
    check(
        r#"{"duration":3000,"combinedPhrases":[{"channel":0,"text":"hot^ tea^"}],"phrases":[
        {"channel":0,"offset":700,"duration":900,"text":"hot^ tea^","words":[
        {"text":"hot^","offset":700,"duration":400},{"text":"tea^","offset":1100,"duration":500}]}]}"#,
        "hot tea @700-1600",
    );
}

#[test]
fn an_azure_result_replaces_its_hypotheses() {
    check(
        r#"{"Id":"a","Text":"hop","Offset":1000000,"Duration":4000000,"Channel":0}
        {"Text":"hot tee","Offset":1000000,"Duration":8000000,"PrimaryLanguage":{"Language":"en-US"},"Channel":0}
        {"Id":"c","RecognitionStatus":"Success","DisplayText":"hot^ tea^","Offset":1000000,"Duration":9000000,"Channel":0}
        {"RecognitionStatus":"Success","Offset":20000000,"Duration":0}"#,
        "hot tea @100-1000",
    );
}

#[test]
fn a_partial_of_rev_ai_may_have_times() {
    check(
        r#"{"type":"connected","id":"a"}
        {"type":"partial","ts":1,"end_ts":1.5,"elements":[{"type":"text","value":"tee"}]}
        {"type":"final","ts":1,"end_ts":2,"elements":[{"type":"text","value":"tea^","ts":1.1,"end_ts":2}]}"#,
        "tea @1100-2000",
    );
}

#[test]
fn deepgrams_metadata_and_translations_are_not_speech() {
    check(
        r#"{"metadata":{"extra":{"text":"a note of ours"}},"results":{"channels":[{"alternatives":[
        {"transcript":"tea^","words":[{"word":"tea^","start":1,"end":2}],
        "translations":[{"language":"fr","translation":"du thé"}]}]}]}}"#,
        "tea @1000-2000",
    );
    check(
        r#"{"metadata":{"warnings":[{"message":"there is too little to summarise"}]},
        "results":{"channels":[{"alternatives":[{"transcript":"","words":[]}]}]}}"#,
        "",
    );
}

#[test]
fn deepgrams_searches_and_control_messages_are_not_speech() {
    check(
        r#"{"type":"KeepAlive"}
        {"type":"Results","start":0,"duration":1,"is_final":true,"channel":{"search":[{"query":"green tea","hits":[]}],"alternatives":[{"transcript":"","words":[]}]}}
        {"type":"Results","start":1,"duration":1,"is_final":true,"metadata":{"extra":{"text":"a note"}},"channel":{"alternatives":[{"transcript":"tea^","words":[{"word":"tea^","start":1,"end":2}]}]}}
        {"type":"Finalize"}
        {"type":"CloseStream"}
        {"transaction_key":"deprecated","sha256":"ab","duration":2,"channels":1,"extra":{"text":"a note"}}"#,
        "tea @1000-2000",
    );
}

#[test]
fn a_phrase_in_which_azure_matched_nothing_has_no_words() {
    check(
        r#"{"recognizedPhrases":[
        {"recognitionStatus":"Success","offsetInTicks":0,"durationInTicks":1e7,"nBest":[{"display":"tea^"}]},
        {"recognitionStatus":"NoMatch","offset":"PT6S","duration":"PT1S","offsetInTicks":6e7,"durationInTicks":1e7,"locale":"en-US","nBest":[]}]}"#,
        "tea @0-1000",
    );
}
