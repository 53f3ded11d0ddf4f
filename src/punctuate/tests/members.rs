//! What reaches the members, and what a caller gets back besides the text.

use std::sync::Mutex;

use super::*;

/// An ensemble of one member, which writes down the words that it is given.
#[derive(Clone, Default)]
struct Recorder {
    marks: MarkSet,
    seen: Arc<Mutex<Vec<String>>>,
}

impl Voters for Recorder {
    fn marks(&self) -> &MarkSet {
        &self.marks
    }

    fn names(&self) -> Vec<String> {
        vec!["recorder".into()]
    }

    fn languages(&self) -> Vec<String> {
        Vec::new()
    }

    fn stream(&self, _: &Monitor) -> EnsembleStream {
        let vote = Vote::new(&VoteSpec::default(), &self.marks, [("recorder", 1.)], None).unwrap();
        EnsembleStream::new(Arc::new(vote), vec![Box::new(self.clone())])
    }
}

impl MemberStream for Recorder {
    fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
        for InputWord { text, time, changes_speaker, .. } in words {
            let time = time.as_ref().map(|time| format!("@{time:?}")).unwrap_or_default();
            self.seen
                .lock()
                .unwrap()
                .push(format!("{}{text}{time}", ">".repeat(usize::from(*changes_speaker))));
        }
        let mut prediction = Prediction::of_marks(vec![Label::NONE; words.len()]);
        prediction[Head::Mark].probabilities = Some(vec![0.5; words.len() * self.marks.len()]);
        Ok(prediction)
    }

    fn finish(mut self: Box<Self>, words: &[InputWord], _: Ending) -> Result<Prediction> {
        self.push(words)
    }
}

fn seen(source: &str, format: Format) -> String {
    let recorder = Recorder::default();
    run(&with_voters(Arc::new(recorder.clone())), source, of(format));
    recorder.seen.lock().unwrap().join(" ")
}

#[test]
fn members_get_each_words_time_and_change_of_speaker() {
    assert_eq!(seen("ANN: So we\nBOB: won >> yes", Format::Text), "so we >won >yes");
    let ctm = "a 1 0.5 0.5 \"So\na 1 1.0 0.25 <unk>\na 1 9.0 1.0 we\nb 1 2.0 1.0 won\n";
    assert_eq!(seen(ctm, Format::Ctm), "so@0.5..1.0 we@9.0..10.0 won@2.0..3.0");
    let turns = |columns: [&str; 4]| {
        let row = |(at, rest)| format!("a 1 {} 1 so 1 {rest}\n", 2 * at);
        let ctm = columns.into_iter().enumerate().map(row).collect::<String>() + "a 2 0 1 no\n";
        seen(&ctm, Format::Ctm).split(' ').take(4).filter(|word| word.starts_with('>')).count()
    };
    assert_eq!(turns(["lex ann", "LEX bo", "fp bo", "lex ann"]), 2);
    assert_eq!(turns(["lex NA", "lex ann", "lex null", "lex unknown"]), 0);
    assert_eq!(turns(["so cor", "go sub", "so cor", "- ins"]), 0);
    let whisper = r#"{"segments":[{"speaker":"A","text":" so","words":[{"word":" so","start":0,"end":1}]},
        {"speaker":"B","text":" we won","words":[{"word":" we","start":1,"end":2},{"word":" won"}]}]}"#;
    assert_eq!(seen(whisper, Format::Json), "so@0.0..1.0 >we@1.0..2.0 won");
}

#[test]
fn a_finished_stream_gives_the_advice_that_the_whole_text_gets() {
    let srt = "1\n00:00:01,000 --> 00:00:02,000\nSO WE WON\n";
    for (source, format) in [("SO WE WON", Format::Text), (srt, Format::Srt)] {
        let whole = always("0").punctuate_with(source, &of(format)).unwrap();
        assert!(whole.advice[0].contains("ALL CAPS") && !whole.advice[0].contains("--"));
        let mut stream = always("0").stream(&of(format)).unwrap();
        stream.push(source).unwrap();
        assert_eq!(stream.finish_with_advice().unwrap().1, whole.advice);
    }
}
