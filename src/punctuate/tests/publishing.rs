//! Subtitles that are cut anew, speakers' names, and a vocabulary.

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

/// A CTM file with a word every 0.4 seconds.
fn ctm(text: &str) -> String {
    let row = |(index, word)| format!("r A {:.1} 0.4 {word}\n", index as f64 * 0.4);
    text.split(' ').enumerate().map(row).collect()
}

#[test]
fn cues_end_at_sentences_and_lines_at_clauses() {
    let source = ctm(
        "when the rain had finally stopped we walked down to the harbour did you see the boats",
    );
    let punctuator = knowing("stopped, harbour. boats?");
    assert_eq!(
        run(&punctuator, &source, of(Format::Ctm).layout(Layout::Srt)),
        "1\n00:00:00,000 --> 00:00:04,800\nWhen the rain had finally stopped,\nwe walked down to the harbour.\n\n\
         2\n00:00:04,800 --> 00:00:06,800\nDid you see the boats?\n\n"
    );
    let narrow = run(&punctuator, &source, of(Format::Ctm).layout(Layout::WebVtt).cue_lines(1));
    assert!(narrow.starts_with(
        "WEBVTT\n\n00:00:00.000 --> 00:00:02.400\nWhen the rain had finally stopped,\n\n"
    ));
}

#[test]
fn a_cues_time_is_shared_out_and_each_speaker_gets_a_cue() {
    let source = "WEBVTT\n\n00:00.000 --> 00:04.100\n<v Ann>[a bell] ready now &gt;&gt; so &lt;b&gt; --&gt; we go\n\n\
                  00:04.100 --> 00:06.000\n<v Bo>yes\n";
    let options = of(Format::WebVtt).layout(Layout::WebVtt);
    let output = run(&always("0"), source, options.clone());
    let texts: Vec<_> = output.split("\n\n").filter_map(|cue| cue.lines().nth(1)).collect();
    assert_eq!(texts, ["[a bell] Ready now.", "&gt;&gt; So &lt;b&gt; --&gt; we go.", "Yes"]);
    let srt = run(&always("0"), source, options.layout(Layout::Srt).speakers(true));
    assert!(srt.contains("<\u{2060}b> --\u{2060}> we") && srt.contains("\nBo: Yes\n"), "{srt}");
}

#[test]
fn subtitles_hold_every_word_once_and_keep_their_limits() {
    let millis = |clock: &str| {
        let fields = clock.split([':', ',']).map(|field| field.parse::<u64>().unwrap());
        fields.zip([3_600_000, 60_000, 1000, 1]).map(|(count, unit)| count * unit).sum::<u64>()
    };
    for seed in 0..60 {
        let (rng, mut source, mut at) = (&mut StdRng::seed_from_u64(seed), String::new(), 0.);
        for index in 0..rng.random_range(1..150) {
            let (channel, word) =
                (u8::from(rng.random_bool(0.05)), "w".repeat(rng.random_range(1..14)));
            source +=
                &format!("r {channel} {at:.2} {:.2} {word}{index}\n", rng.random_range(0. ..0.9));
            at += [0.01, 0.2, 0.3, 0.5, 0.9, 3.][rng.random_range(0..6)];
        }
        let (length, lines) = (rng.random_range(20..60), rng.random_range(1..4));
        let options = of(Format::Ctm).layout(Layout::Srt).line_length(length).cue_lines(lines);
        let (output, mut words, mut until) = (run(&erratic(), &source, options), Vec::new(), 0);
        for cue in output.split_terminator("\n\n") {
            let rows: Vec<_> = cue.lines().collect();
            let (start, end) = rows[1].split_once(" --> ").unwrap();
            assert!(until <= millis(start) && millis(start) < millis(end), "{cue}");
            assert!(millis(end) - millis(start) <= 7000 && rows.len() - 2 <= lines, "{cue}");
            assert!(rows[2..].iter().all(|row| row.len() <= length), "{cue}");
            until = millis(end);
            let shown = rows[2..].iter().flat_map(|row| row.split(' ')).filter(|&word| word != "-");
            words.extend(
                shown.map(|word| word.trim_end_matches(|c: char| !c.is_numeric()).to_lowercase()),
            );
        }
        // Where the channels overlap, the words of one may wait for those of the other.
        assert_eq!(words.len(), source.lines().count());
        for channel in ["r 0 ", "r 1 "] {
            let rows = source.lines().filter(|row| row.starts_with(channel));
            let spoken: Vec<_> = rows.map(|row| row.rsplit(' ').next().unwrap()).collect();
            assert!(words.iter().filter(|word| spoken.contains(&word.as_str())).eq(&spoken));
        }
    }
}

#[test]
fn subtitles_need_the_times_of_one_recording() {
    let srt = |format| of(format).layout(Layout::Srt);
    assert!(refusal("so we", srt(Format::Text)).contains("need times"));
    assert!(refusal("{\"text\": \"so\"}", srt(Format::Json)).contains("need times"));
    assert!(refusal("a 1 0 1 so\nb 1 0 1 we\n", srt(Format::Ctm)).contains("2 recordings"));
    assert!(refusal("a 1 500 1 so\na 1 0 1 we\n", srt(Format::Ctm)).contains("go back"));
    assert!(refusal("a 1 30 1 so\na 1 0 1 we\n", srt(Format::Ctm)).contains("go back"));
    assert!(refusal("<tt><p>so</p><p>we</p></tt>", srt(Format::Xml)).contains("need times"));
    let record = |name| {
        format!(r#"{{"audio_filepath": "{name}", "offset": 0, "duration": 2, "pred_text": "so"}}"#)
    };
    let manifest = ["a.wav", "b.wav"].map(record).join("\n");
    assert!(refusal(&manifest, srt(Format::JsonLines)).contains("2 recordings"));
}

#[test]
fn names_open_the_turns_of_text() {
    let source = r#"{"segments": [{"speaker": 0, "text": "so"}, {"speaker": 0, "text": "we won"}, {"speaker": "Bo", "text": "yes"}]}"#;
    let options = of(Format::Json).layout(Layout::Paragraphs).speakers(true);
    assert_eq!(run(&always("0"), source, options), "Speaker 0: So we won.\n\nBo: Yes\n");
    let listed =
        run(&always("0"), &(ctm("so") + "r B 1 2 we\n"), of(Format::Ctm).layout(Layout::Json));
    assert!(listed.contains(r#""start_time":1.0,"end_time":3.0,"speaker":"B"}"#), "{listed}");
}

#[test]
fn a_vocabulary_gives_capitals_and_holds_phrases_together() {
    let phrases = ["\u{feff}ZipRecruiter ", "", "Pod Save America", "Pod", "iPhone", "de Gaulle"];
    let options = Options::new().vocabulary(phrases).unwrap();
    let template = "«p|P»od «s|S»ave «a|A»merica«|,» «z|Z»ip«r|R»ecruiter's«|,» «Ip|iP»hone«|,» «p|P»od«|,» save«|,» de «g|G»aulle«|,»\n";
    check(&always(","), options.clone(), template);
    check(&always(","), options.clone().lookahead(1), template);
    check(&always("0"), options, "«p|P»od. «s|S»ave america");
    let error = Options::new().vocabulary(["Ann", "Bo, Cy"]).unwrap_err();
    assert!(error.to_string().starts_with("line 2 of the vocabulary"));
}

#[test]
fn asking_for_speakers_where_there_are_none_gets_a_warning() {
    let advice = |source, format| {
        let options = of(format).layout(Layout::Paragraphs).speakers(true);
        let mut stream = always("0").stream(&options).unwrap();
        stream.push(source).unwrap();
        stream.finish_with_advice().unwrap().1.concat()
    };
    assert!(advice("so we", Format::Text).contains("no speaker"));
    assert!(advice("r A 0 1 so\n", Format::Ctm).contains("no speaker"));
    assert_eq!(advice("Ann: so we", Format::Text), "");
    assert_eq!(advice("r A 0 1 so\nr B 0 1 we\n", Format::Ctm), "");
}

#[test]
fn a_label_that_becomes_a_voice_is_not_written_twice() {
    let source = "1\n00:00:00,000 --> 00:00:02,000\n[SPEAKER_00]: hello there\n\n\
                  2\n00:00:02,000 --> 00:00:04,000\n[SPEAKER_01]: yes\n";
    let output = run(&always("0"), source, of(Format::Srt).layout(Layout::WebVtt).speakers(true));
    let texts: Vec<_> = output.split("\n\n").filter_map(|cue| cue.lines().nth(1)).collect();
    assert_eq!(texts, ["<v SPEAKER_00>Hello there.", "<v SPEAKER_01>Yes"]);
}

#[test]
fn the_channels_of_a_reply_on_one_line_take_turns() {
    let channel = |words: [(&str, u32); 2]| {
        let timed = words.map(
            |(word, start)| serde_json::json!({"word": word, "start": start, "end": start + 1}),
        );
        let transcript = words.map(|(word, _)| word).join(" ");
        serde_json::json!({"alternatives": [{"transcript": transcript, "words": timed}]})
    };
    let channels = [channel([("tea", 0), ("here", 8)]), channel([("yes", 4), ("thanks", 12)])];
    let source = serde_json::json!({"results": {"channels": channels}}).to_string();
    for format in [Format::Json, Format::JsonLines] {
        let output = run(&always("."), &source, of(format).layout(Layout::Srt));
        let texts: Vec<_> = output.split("\n\n").filter_map(|cue| cue.lines().nth(2)).collect();
        assert_eq!(texts, ["Tea.", "Yes.", "Here.", "Thanks."]);
    }
}

#[test]
fn speakers_who_overlap_get_whole_cues_that_can_be_read() {
    let channel = |name: &str, start: f64, text: &str| -> String {
        let row = |(at, word)| format!("r {name} {:.2} 0.3 {word}\n", start + at as f64 * 0.4);
        text.split(' ').enumerate().map(row).collect()
    };
    let cues = |source: String| {
        run(&knowing("tea? lovely."), &source, of(Format::Ctm).layout(Layout::Srt))
    };
    assert_eq!(
        cues(
            channel("A", 0., "would you like some tea it is hot")
                + &channel("B", 0.5, "that sounds lovely")
        ),
        "1\n00:00:00,000 --> 00:00:01,600\nWould you like some tea?\n\n\
         2\n00:00:01,600 --> 00:00:02,075\nThat sounds lovely.\n\n\
         3\n00:00:02,075 --> 00:00:03,100\nIt is hot\n\n"
    );
    // Neither waits for the end of a long sentence, and the cues keep up with the speech.
    let long = cues(
        channel("A", 0., &["one"; 100].join(" ")) + &channel("B", 0.2, &["two"; 100].join(" ")),
    );
    let rows: Vec<Vec<_>> =
        long.split_terminator("\n\n").map(|cue| cue.lines().collect()).collect();
    assert!((10..30).contains(&rows.len()), "{long}");
    assert!(rows.iter().all(|cue| cue[2].contains(' ') && cue[1] < "00:00:42"), "{long}");
}
