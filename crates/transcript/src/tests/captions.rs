//! Subtitles, lyrics, columns and what recognisers print.

use super::*;

fn ttml(parameters: &str, content: &str) -> String {
    format!("<tt xmlns=\"http://www.w3.org/ns/ttml\" {parameters}>\n{content}\n</tt>\n")
}

fn ass(events: &[&str]) -> String {
    let events: String = events.iter().map(|event| format!("Dialogue: {event}\n")).collect();
    format!("[Script Info]\nLanguage: fr\n[Events]\nFormat: Start, End, Name, Text\n{events}")
}

#[test]
fn ttml_times_follow_the_parameters() {
    let ntsc = r#"ttp:frameRate="30" ttp:frameRateMultiplier="1000 1001""#;
    for (parameters, times, expected) in [
        (ntsc.to_string(), r#"begin="3000f" dur="30f""#, "100100-101101"),
        (ntsc.to_string(), r#"begin="00:01:40:15" end="101s""#, "100500-101000"),
        (
            format!(r#"{ntsc} ttp:timeBase="smpte""#),
            r#"begin="00:01:40:00" dur="1s""#,
            "100100-101100",
        ),
        (
            format!(r#"{ntsc} ttp:timeBase="smpte" ttp:dropMode="dropNTSC""#),
            r#"begin="00:10:00:00" dur="1s""#,
            "599999-600999",
        ),
        (
            r#"ttp:frameRate="25" ttp:subFrameRate="2""#.into(),
            r#"begin="50t" end="00:00:02:00.1""#,
            "1000-2020",
        ),
        (String::new(), r#"begin="2t" end="9s" dur="1s""#, "2000-3000"),
    ] {
        check(
            &ttml(&parameters, &format!("<body><p {times}>so^</p></body>")),
            &format!("so @{expected}"),
        );
    }
}

#[test]
fn ttml_elements_give_times_speakers_and_languages_to_their_children() {
    for (content, expected) in [
        (
            r#"<div begin="1s" timeContainer="seq"><p dur="2s" ttm:agent="a">so^</p><p begin="4s" end="5s" ttm:agent="b">we^</p></div>"#,
            "a: so @1000-3000 / b: we @7000-8000",
        ),
        (
            r#"<p><span begin="5s" end="6s" ttm:agent="a">so^ we^</span><br/><span begin="7s" end="9s" ttm:agent="b">won^ it^</span></p>"#,
            "a: so we @5000-6000 / b: won it @7000-9000",
        ),
        (
            r#"<head><ttm:agent xml:id="v"><ttm:name>Al &amp; Bo</ttm:name></ttm:agent></head><div ttm:agent="v"><p>so^</p></div>"#,
            "Al & Bo: so",
        ),
        (
            r#"<head><style xml:id="r" tts:ruby="text"/></head><p><ttm:desc>a note</ttm:desc>so^<span style="r">soh</span> we^<span tts:ruby="text">wee</span></p>"#,
            "so we",
        ),
        (
            r#"<div><p begin="8s" end="9s">won^</p></div><div><p begin="7s" end="8s">we^</p></div>"#,
            "we won @7000-9000",
        ),
    ] {
        check(&ttml("", content), expected);
    }
    let two = r#"<div><p begin="1s" end="2s">yes</p></div><div xml:lang="fr"><p begin="1s" end="2s">oui</p></div>"#;
    let transcript = read(&ttml(r#"xml:lang="en""#, two));
    assert_eq!([0, 3].map(|offset| transcript.language_at(offset).unwrap().code()), ["en", "fr"]);
    assert_eq!(transcript.recordings, 2);
    assert!(
        refusal(&ttml("", "<div>so we</div>"), None).contains("\"so we\" is not in a paragraph")
    );
}

#[test]
fn ass_is_read_as_libass_draws_it() {
    assert_eq!(
        describe(&read(&ass(&[r"0:00:01.00,0:00:02.00,,a \{ b \} c{note}"]))),
        "a { b } c @1000-2000"
    );
    check(
        &ass(&[r"0:00:01.00,0:00:02.00,,{\bord4}so^ we^", r"0:00:01.10,0:00:02.00,,so^\Nwe^"]),
        "so we @1000-2000",
    );
    check(
        &ass(&["0:00:01.00,0:00:02.00,Al,no^", "0:00:01.00,0:00:02.00,Bo,no^"]),
        "Al: no @1000-1400 / Bo: no @1600-2000",
    );
    let karaoke = read(&ass(&[
        r"0:00:01.00,0:00:09.00,,{\k50}so {\k100}{\kf25}clo{\K25}cks {\kt400\ko50}run",
    ]));
    let times: Vec<_> =
        words(&karaoke).iter().map(|word| karaoke.word_time_at(word.start).unwrap()).collect();
    assert_eq!(times, [1.0..1.5, 2.5..3., 5.0..5.5]);
    assert_eq!(karaoke.language_at(0).unwrap().code(), "fr");
}

#[test]
fn webvtt_has_voices_ruby_and_timed_words() {
    let cue = |text| format!("WEBVTT\n\n00:01.000 --> 00:03.000 align:start\n{text}\n");
    check(
        &cue("<v Al &amp; Bo>so^</v> <00:02.000><v.loud Cy>we^"),
        "Al & Bo: so @1000-2000 / Cy: we @2000-3000",
    );
    check(
        &cue("<ruby>so^<rp>(</rp><rt>soh</rt><rp>)</rp></ruby> <ruby>we^<rt>wee</ruby> won^"),
        "so we won @1000-3000",
    );
    let tagged = read(&cue("so<00:01.500><c> we won</c>"));
    assert_eq!([0, 3].map(|offset| tagged.word_time_at(offset)), [Some(1.0..1.5), None]);
    assert_eq!(tagged.time_of(3..9), Some(1.5..3.));
}

#[test]
fn cues_are_sorted_unless_they_are_of_two_recordings() {
    check(
        "00:00:02,000 --> 00:00:03,000\nwon^\n\n00:00:01,000 --> 00:00:02,000 we^\n",
        "we won @1000-3000",
    );
    let twice = "00:00:01,000 --> 00:00:02,000\nso\n\n00:00:02,000 --> 00:00:03,000\nwe\n\n";
    assert_eq!(read(&twice.repeat(2)).speech.text(), "so\nwe\nso\nwe");
    check(
        "# a note\n[00:03.00]won^\n# another\n[00:02.00]we^\n[00:04.00]\n[offset:1000]\n",
        "we won @1000-3000",
    );
}

#[test]
fn a_translation_below_the_speech_is_a_text_of_its_own() {
    let srt = |first: &str, second: &str| {
        read(&format!(
            "1\n00:00:01,000 --> 00:00:02,000\nwhen the weather is good\n{first}\n\n\
             2\n00:00:02,000 --> 00:00:03,000\nwe walk to the harbour with them\n{second}\n"
        ))
    };
    assert_eq!(
        describe(&srt("quand il fait beau", "nous allons au port avec eux")),
        "when the weather is good we walk to the harbour with them @1000-3000 | \
         quand il fait beau nous allons au port avec eux @1000-3000"
    );
    assert_eq!(srt("and nobody has to work", "and then we take the boat out").ends.len(), 1);
}

#[test]
fn accents_are_timed_alike_however_they_are_written() {
    let start = |word: &str| {
        let transcript = read(&format!("00:00:00,000 --> 00:00:07,000\n{word} out\n"));
        transcript.time_of(word.len() + 1..word.len() + 4).unwrap().start
    };
    assert_eq!([start("été"), start("e\u{301}te\u{301}")], [4., 4.]);
}

#[test]
fn printed_times_and_labels_are_not_speech() {
    let turns = "0: so we @1000-2000 / 1: won @2000-3000";
    check(
        "1\n00:00:01,000 --> 00:00:02,000\n(speaker 0) so^\n(speaker ?) we^\n\n2\n00:00:02,000 --> 00:00:03,000\n(speaker 1) won^\n",
        turns,
    );
    check(
        "\n[00:00:01.000 --> 00:00:02.000]  (speaker 0) so^ we^\n[00:00:02.000 --> 00:00:03.000]  (speaker 1) won^\n",
        turns,
    );
    check("Detected language: English\n[00:01.000 --> 00:02.000] so^ we^\n", "so we @1000-2000");
    check("[1.00s -> 2.00s] so^ we^\n", "so we @1000-2000");
    check("1.0\t2.0\tso^\n2.0\t3.0\twe^\n", "so we @1000-3000");
    check(
        "1.000 2.000 SPEAKER_00 so^ we^\nstart=2.0s stop=3.0s speaker_1 won^\n",
        "SPEAKER_00: so we @1000-2000 / speaker_1: won @2000-3000",
    );
    check(
        "[Speaker A] so^ we^\n[SPEAKER_01]\nwon^\n(speaker B) it^\n",
        "A: so we / SPEAKER_01: won / B: it",
    );
    for prose in
        ["1.5 2.5 is the range\nwe need\n", "[SPEAKER_00]: so we\n", "speaker 1 is broken\n"]
    {
        assert_eq!(Format::from_start(prose), Format::Text, "{prose}");
    }
}

#[test]
fn a_moving_highlight_times_each_word() {
    let srt = |lines: [&str; 3]| -> String {
        let cue = |(at, line)| format!("00:00:0{at},000 --> 00:00:0{},000\n{line}\n\n", at + 1);
        lines.into_iter().enumerate().map(cue).collect()
    };
    for source in [
        srt(["<u>so^</u> we^ won^", "so^ <u>we^</u> won^", "so^ we^ <u>won^</u>"]),
        srt(["<u>so^</u> we^\nwon^", "so^ <u>we^</u>\nwon^", "so^ we^\n<u>won^</u>"]),
        ass(&[
            r"0:00:00.00,0:00:01.00,,{\an8}{\b1}so^{\r} we^ won^",
            r"0:00:01.00,0:00:02.00,,{\an8}so^ {\b1}we^{\r} won^",
            r"0:00:02.00,0:00:03.00,,{\an8}so^ we^ {\b1}won^{\r}",
        ]),
    ] {
        check(&source, "so we won @0-3000");
        let transcript = read(&source.replace('^', ""));
        let times = [0, 3, 6].map(|offset| transcript.word_time_at(offset).unwrap());
        assert_eq!(times, [0.0..1., 1.0..2., 2.0..3.], "{source}");
    }
    // The repeats leave no pause before the next line.
    let held = srt(["<i>so we</i>", "so we", "so we"]) + "00:00:03,000 --> 00:00:04,000\nwon\n";
    let held = read(&held);
    assert_eq!(held.speech.text(), "so we\nwon");
    assert_eq!(held.time_of(0..5), Some(0.0..3.));
}

#[test]
fn the_text_of_rev_and_speechmatics_is_a_log() {
    check(
        "Speaker 0    00:00:01    so^ we^\nSpeaker 1\t00:00:04\twon^\n",
        "0: so we @1000-4000 / 1: won @4000-4400",
    );
    check("SPEAKER: S1\nso^ we^\nSPEAKER: S2\nwon^\n", "S1: so we / S2: won");
    for prose in [
        "Speaker 1 10:30:00 is when we start\n",
        "Lunch    12:30:00    in the hall\n",
        "SPEAKER: Order\nplease\n",
        "SPEAKER: S1 is the bill before us\n",
        "SPEAKER_00: so we\n",
    ] {
        assert_eq!(Format::from_start(prose), Format::Text, "{prose}");
    }
}

#[test]
fn only_the_last_state_of_a_redrawn_line_is_speech() {
    check(
        "[Start speaking]\n\x1b[2K\r   \x1b[2K\r sow\x1b[2K\r so^ we^\n\x1b[2K\r one\x1b[2K\r won^",
        "so we won",
    );
    assert_eq!(describe(&read("\r\x1b[Ksow\r\x1b[Kso we\n")), "so we");
}

#[test]
fn a_ctm_times_each_word_of_each_channel() {
    let source = "call A 1.0 0.5 so^\ncall B 0.25 0.25 yes^\ncall A * * um^\ncall A 2 1 why^\n";
    check(source, "A: so um why @1000-3000 | B: yes @250-500");
}

#[test]
fn json_below_a_comment_is_not_prose() {
    let name = Format::unreadable_from_start("// a call\n{\"text\": \"so\"}\n");
    assert!(name.unwrap().starts_with("JSON"));
}

#[test]
fn what_python_prints_is_named() {
    for source in [
        "[[{'start': 0.0,\n  'text': 'so'}]]",
        "{'text': ' so we'}",
        "['so we', 'won']",
        "FetchedTranscript(snippets=[])",
    ] {
        assert!(Format::unreadable_from_start(source).unwrap().contains("json.dump"), "{source}");
    }
}

#[test]
fn an_unknown_entity_is_named_with_its_line() {
    let source = ttml("", "<p begin=\"1s\" end=\"2s\">so &amp;\nwe\n&nbsp;won</p>");
    let message = refusal(&source, None);
    assert!(message.starts_with("line 4: the entity \"&nbsp;\""), "{message}");
}
