//! Divides captions that have several languages into a text for each.

use virgule_core::{error::Result, refuse};
use virgule_text::Language;
use whatlang::Lang;

use super::cue::{Cue, CueLine};
use crate::language::{MAX_SAMPLE, likeliest_language, other_language};

/// The most languages that a file may name. It is read once for each.
const MAX_LANGUAGES: usize = 64;

/// The lines that make up one text.
pub(super) enum Track {
    /// Those of the cues for which the file names this language, or none.
    Named(Option<Language>),
    /// The upper or the lower rows of cues that show a translation below the speech.
    Rows { is_lower: bool, lower_language: Lang },
}

#[derive(Default)]
pub(super) struct TrackSurvey {
    /// Each language that is named, with the start of its first cue.
    languages: Vec<(Option<Language>, Option<f64>)>,
    /// The first and the last rows of the first cues that have several.
    upper: String,
    lower: String,
    sampled: usize,
    /// The last row so far, which rolling captions show again above the next.
    last_row: String,
    cues: usize,
    with_several_rows: usize,
}

impl TrackSurvey {
    pub(super) fn observe(&mut self, cue: &Cue) -> Result<()> {
        let rows = cue.lines.iter().flat_map(|line| line.view.text().split('\n'));
        let mut rows = rows.filter(|row| !row.trim().is_empty());
        let Some(first) = rows.next() else { return Ok(()) };
        self.cues += 1;
        let last = rows.next_back();
        let rolls = first == self.last_row;
        self.last_row = last.unwrap_or(first).into();
        if !rolls && let Some(last) = last {
            self.with_several_rows += 1;
            if self.upper.len() < MAX_SAMPLE {
                self.upper.extend([first, " "]);
                self.lower.extend([last, " "]);
                self.sampled += 1;
            }
        }
        if self.languages.iter().all(|(language, _)| *language != cue.language) {
            if self.languages.len() == MAX_LANGUAGES {
                refuse!("this names over {MAX_LANGUAGES} languages; split the file");
            }
            self.languages.push((cue.language.clone(), cue.time.as_ref().map(|time| time.start)));
        }
        Ok(())
    }

    pub(super) fn tracks(&self) -> Vec<Track> {
        match self.lower_language() {
            Some(lower_language) => {
                [false, true].map(|is_lower| Track::Rows { is_lower, lower_language }).into()
            }
            None => self.languages.iter().map(|(name, _)| Track::Named(name.clone())).collect(),
        }
    }

    /// Whether the tracks say the same thing at the same time, and do not take turns.
    pub(super) fn has_translation(&self) -> bool {
        let start_together = self.languages.array_windows().any(|[(_, a), (_, b)]| a == b);
        start_together || self.lower_language().is_some()
    }

    /// The language of the lower rows, if most cues have some and the upper rows are in another.
    fn lower_language(&self) -> Option<Lang> {
        if self.languages.len() > 1
            || self.sampled < 2
            || self.with_several_rows * 3 < self.cues * 2
        {
            return None;
        }
        other_language(&self.upper, &self.lower)
    }
}

impl Track {
    pub(super) fn language(&self) -> Option<Language> {
        match self {
            Self::Named(language) => language.clone(),
            Self::Rows { .. } => None,
        }
    }

    /// The part of `cue` that belongs to this track.
    pub(super) fn select(&self, cue: Cue) -> Option<Cue> {
        match self {
            Self::Named(language) => (cue.language == *language).then_some(cue),
            Self::Rows { is_lower, lower_language } => {
                let mut upper_rows: Vec<_> = cue.lines.iter().flat_map(CueLine::rows).collect();
                let lower_rows = upper_rows.split_off(count_upper(&upper_rows, *lower_language));
                Some(Cue { lines: if *is_lower { lower_rows } else { upper_rows }, ..cue })
            }
        }
    }
}

/// How many of `rows` are upper ones. Only an odd row in the middle goes by its words.
fn count_upper(rows: &[CueLine], lower_language: Lang) -> usize {
    let half = rows.len() / 2;
    if rows.len().is_multiple_of(2)
        || likeliest_language(rows[half].view.text()) == Some(lower_language)
    {
        half
    } else {
        half + 1
    }
}
