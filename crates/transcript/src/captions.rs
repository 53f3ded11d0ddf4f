//! Turns the cues of any caption format into speech.

use std::{mem, ops::Range};

use virgule_core::{error::Result, refuse};
use virgule_text::Language;

use super::{PassageContext, Transcript, markup::CueLine, rolling};

const MAX_CUE_LINES: usize = 100_000;

#[derive(Default)]
pub(super) struct Cue {
    pub time: Range<f64>,
    pub lines: Vec<CueLine>,
    /// Whether the source gives the cue no time, so that `time` means nothing.
    pub is_untimed: bool,
}

impl Cue {
    pub(super) fn new(time: Range<f64>, lines: Vec<CueLine>) -> Self {
        Self { time, lines, is_untimed: false }
    }

    /// Adds `line`, which has this `number` in its file.
    pub(super) fn add(&mut self, line: CueLine, number: usize) -> Result<()> {
        if self.lines.len() == MAX_CUE_LINES {
            refuse!("line {number}: a cue has at most 100,000 lines; give these lines their times");
        }
        self.lines.push(line);
        Ok(())
    }
}

/// Takes each cue as it is read.
pub(super) type Emit<'a> = &'a mut dyn FnMut(Cue) -> Result<()>;

/// Emits each cue of a source, and returns the language that the source names.
pub(super) type CueReader = fn(&str, Emit) -> Result<Option<Language>>;

/// Reads the source twice, so that only two cues are ever held: first to learn what kind of
/// captions these are, and then for their speech.
pub(super) fn read(source: &str, reader: CueReader, transcript: &mut Transcript) -> Result<()> {
    let (mut rolling, mut pieces) = (rolling::Survey::default(), PieceSurvey::default());
    let mut before = Cue::default();
    let language = reader(source, &mut |mut cue| {
        CueLine::drop_empty(&mut cue.lines);
        rolling.observe(&before, &cue);
        pieces.observe(&cue);
        before = cue;
        Ok(())
    })?;
    transcript.set_language(language);
    let are_pieces = pieces.are_pieces();

    // This holds the range in the speech of each line of the previous cue.
    let mut shown: Vec<Range<usize>> = Vec::new();
    before = Cue::default();
    reader(source, &mut |mut cue| {
        CueLine::drop_empty(&mut cue.lines);
        let repeated = if rolling.rolls() { rolling::overlap(&before, &cue) } else { 0 };
        shown.drain(..shown.len() - repeated);
        for (index, line) in cue.lines.iter_mut().enumerate() {
            if index < repeated {
                transcript.repeat(line.view.clone(), shown[index].clone())?;
                continue;
            }
            let time = (!cue.is_untimed).then(|| cue.time.clone());
            let mut context = if are_pieces {
                PassageContext::of_word(&line.view, time)
            } else {
                PassageContext {
                    time,
                    word_times: line.word_times(&cue.time),
                    ..Default::default()
                }
            };
            context.speaker = mem::take(&mut line.speaker);
            context.continues_word = are_pieces && !line.is_indented;
            let separator = if are_pieces { ' ' } else { '\n' };
            shown.push(transcript.add(separator, &line.view, context)?);
        }
        before = cue;
        Ok(())
    })?;
    Ok(())
}

/// Tells whether each cue is a word or a piece of one, as whisper.cpp writes them on request. A cue
/// that starts a word then begins with a space.
#[derive(Default)]
struct PieceSurvey {
    lines: usize,
    indented: usize,
    has_several_words: bool,
}

impl PieceSurvey {
    fn observe(&mut self, cue: &Cue) {
        for line in &cue.lines {
            self.lines += 1;
            self.indented += usize::from(line.is_indented);
            let is_phrase = line.view.text().split_whitespace().nth(1).is_some();
            self.has_several_words |= is_phrase || cue.lines.len() > 1;
        }
    }

    fn are_pieces(&self) -> bool {
        !self.has_several_words && self.indented * 5 >= self.lines
    }
}
