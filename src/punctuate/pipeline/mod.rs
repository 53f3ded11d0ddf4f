//! The pipeline from spoken text to edits, which whole files and streams both use.

mod advice;
mod cut;
mod scheduler;
mod window;

use std::{collections::VecDeque, mem, sync::Arc};

use virgule_core::{error::Result, monitor::Monitor, stream::InputWord};
use virgule_text::{
    Language, SpacingCheck, SplitEvent, Splitter, TextPiece,
    revise::{Reviser, Vocabulary},
};
use virgule_transcript::{Format, Transcript};

use self::advice::Advice;
pub(crate) use self::{
    cut::Cut,
    scheduler::{CONTEXT, Scheduler},
    window::{ReadWindow, Window, part_in},
};
use super::{
    edits::{
        EditRules, FinishedPiece, MAX_RUN, NUMBER_HORIZON, NumberWriter, OpeningMarks, Position,
        RoleReader, Stretch, StretchFinder, WordContext, write_opening, write_revisions,
    },
    language::{Intake, LanguageChooser, Step},
    options::{Layout, Options},
    voters::WordVote,
};

/// After this many bytes without a word, the earlier words stop waiting for more context.
const MAX_WORDLESS_BYTES: usize = 1 << 20;

/// A language that is detected in fewer words may well be the wrong one.
const SURE_SAMPLE: usize = 10;

pub(crate) struct Pipeline {
    transcript: Option<Arc<Transcript>>,
    rules: EditRules,
    pub advice: Advice,
    languages: Arc<LanguageChooser>,
    pub intake: Intake,
    splitter: Splitter,
    /// This is `None` unless words may be removed or corrected.
    reviser: Option<Reviser>,
    spacing: SpacingCheck,
    pub scheduler: Scheduler,
    pieces: VecDeque<TextPiece>,
    /// How many of `pieces` have a word, and how many end the context of those before them.
    queued_words: usize,
    queued_ends: usize,
    /// The number of words, from a word on, that are looked at to decide its edits.
    horizon: usize,
    votes: VecDeque<WordVote>,
    /// This is `None` when the source's marks are to be replaced.
    stretches: Option<StretchFinder>,
    vocabulary: Arc<Vocabulary>,
    /// The spellings of the words that are left of the current phrase.
    phrase: VecDeque<String>,
    opening_marks: OpeningMarks,
    roles: RoleReader,
    numbers: Option<NumberWriter>,
    finished: Vec<FinishedPiece>,
    position: Position,
    wordless_bytes: usize,
}

impl Pipeline {
    /// `transcript` is the file that the speech comes from, which may have times and speakers.
    pub(crate) fn new(
        languages: &Arc<LanguageChooser>,
        options: &Options,
        transcript: Option<Arc<Transcript>>,
    ) -> Result<Self> {
        let is_plain = options.format == Format::Text;
        let lookahead = options.live_lookahead();
        let vocabulary = options.vocabulary.clone();
        let revisions = options.revisions();
        let least_horizon = if options.digits { NUMBER_HORIZON } else { 1 };
        let mut pipeline = Self {
            transcript,
            advice: Advice::new(options),
            languages: languages.clone(),
            intake: Intake::new(languages.clone(), options.lines),
            opening_marks: OpeningMarks::new(lookahead),
            splitter: Splitter::default()
                .each_line_is_a_text(options.lines)
                .times_are_speech(!is_plain)
                .live(lookahead.is_some())
                .eager(lookahead == Some(0) && !options.digits && !revisions.are_wanted()),
            reviser: revisions.are_wanted().then(|| Reviser::new(revisions)),
            rules: EditRules::new(options, &languages.router.marks, Arc::default())?,
            scheduler: Scheduler::new(lookahead, options.cancelling(&Monitor::default())),
            spacing: SpacingCheck::default(),
            pieces: VecDeque::new(),
            queued_words: 0,
            queued_ends: 0,
            horizon: lookahead
                .unwrap_or(usize::MAX)
                .clamp(least_horizon, MAX_RUN + 1)
                .max(vocabulary.longest),
            votes: VecDeque::new(),
            stretches: (!options.repunctuate).then(StretchFinder::default),
            vocabulary,
            phrase: VecDeque::new(),
            roles: RoleReader::new(),
            numbers: options.digits.then(|| NumberWriter::new(options.layout == Layout::Source)),
            finished: Vec::new(),
            position: Position::FIRST,
            wordless_bytes: 0,
        };
        if is_plain {
            pipeline.intake.start_text(0, None);
        }
        Ok(pipeline)
    }

    /// The language of the current text.
    pub(crate) fn language(&self) -> &Language {
        &self.rules.language
    }

    /// Passes the words pushed so far to the scheduler.
    pub(crate) fn schedule(&mut self) -> Result<()> {
        for step in self.intake.take() {
            match step {
                Step::Choose(header, sample) => self.choose(header.as_ref(), &sample)?,
                Step::StartAt(offset) => self.splitter.start_text_at(offset),
                Step::Read(speech) => self.splitter.push(&speech)?,
                Step::Pause => {
                    self.queue_split(Cut::EndOfText)?;
                    self.splitter.pause();
                    self.queue_split(Cut::Pause)?;
                }
                Step::EndText => self.splitter.end_text(),
            }
        }
        self.queue_split(Cut::EndOfText)
    }

    /// Runs the members on the text pushed so far, and returns the pieces that are finished.
    pub(crate) fn take_finished(&mut self) -> Result<Vec<FinishedPiece>> {
        self.schedule()?;
        self.finish_pieces()?;
        Ok(mem::take(&mut self.finished))
    }

    /// Chooses the language of the text that starts with `sample`. If that changes the language or
    /// the ensemble, the texts before it are finished first.
    fn choose(&mut self, header: Option<&Language>, sample: &str) -> Result<()> {
        // No ensemble is loaded for a text that is going to be refused.
        SpacingCheck::start(sample.split_whitespace())?;
        let (language, voters) = self.languages.choose(header, sample)?;
        let is_same = language == self.rules.language && language.tag == self.rules.language.tag;
        if !is_same || !self.scheduler.uses(&voters) {
            self.queue_split(Cut::EndOfText)?;
            self.finish_pieces()?;
            self.splitter.language = language.clone();
            self.rules.language = language;
            self.rules.lexicon = voters.lexicon();
            self.scheduler.voters = Some(voters);
        }
        self.queue_split(Cut::EndOfText)?;
        if let Some(reviser) = &mut self.reviser {
            let words = sample.split_whitespace().count();
            reviser.doubts_language = (1..SURE_SAMPLE).contains(&words);
        }
        Ok(())
    }

    /// `cut` is how the members are to read the words before a piece that ends their context.
    fn queue_split(&mut self, cut: Cut) -> Result<()> {
        let mut events = self.splitter.take();
        if let Some(reviser) = &mut self.reviser {
            events = reviser.revise(events, &self.rules.language);
        }
        for event in events {
            match event {
                SplitEvent::Word { normal, offset, changes_speaker } => {
                    let time = self.transcript.as_ref().and_then(|file| file.word_time_at(offset));
                    let text = normal.into();
                    self.scheduler.push(InputWord {
                        text,
                        time,
                        changes_speaker,
                        is_context: false,
                    });
                }
                SplitEvent::Piece(piece) => self.queue(piece, cut)?,
            }
        }
        Ok(())
    }

    /// Runs the members on the words that are queued, which are all in one language.
    fn finish_pieces(&mut self) -> Result<()> {
        self.votes.extend(self.scheduler.take()?);
        let mut paired = Vec::new();
        while let Some(piece) = self.finish_piece() {
            self.opening_marks.push(piece, &self.rules, &mut paired);
        }
        let mut finished = Vec::new();
        for piece in paired {
            match &mut self.numbers {
                Some(numbers) => numbers.push(piece, &self.rules.language, &mut finished),
                None => finished.push(piece),
            }
        }
        finished.iter_mut().for_each(|piece| write_opening(piece, &self.rules));
        if let Some(transcript) = &self.transcript {
            for finished in &mut finished {
                let range = finished.word_range();
                let named = || transcript.speaker_at(range.start).cloned();
                finished.speaker = finished.speaker.take().or_else(named);
                finished.time = transcript.time_of(range);
            }
        }
        if let Some(reviser) = &mut self.reviser {
            for finished in &mut finished {
                write_revisions(finished, &mut reviser.ledger, &self.rules);
                let renamed = finished.speaker.as_ref().and_then(|old| self.vocabulary.rename(old));
                finished.speaker = renamed.map(Arc::from).or(finished.speaker.take());
            }
        }
        self.advice.lacks_speakers &= finished.iter().all(|piece| piece.speaker.is_none());
        self.finished.append(&mut finished);
        Ok(())
    }

    fn queue(&mut self, mut piece: TextPiece, cut: Cut) -> Result<()> {
        self.spacing.push(piece.spelling(), piece.is_last)?;
        self.advice.observe(&piece);
        self.wordless_bytes =
            if piece.word.is_some() { 0 } else { self.wordless_bytes + piece.text.len() };
        piece.is_pause |= self.wordless_bytes > MAX_WORDLESS_BYTES;
        if piece.ends_context() {
            self.scheduler.end_text(cut)?;
        }
        self.queued_words += usize::from(piece.word.is_some());
        self.queued_ends += usize::from(piece.ends_context());
        self.pieces.push_back(piece);
        Ok(())
    }

    /// Decides the next piece, if its vote and the words after it have come.
    fn finish_piece(&mut self) -> Option<FinishedPiece> {
        let mut decided = None;
        if self.pieces.front()?.word.is_some() {
            if self.queued_ends == 0 && self.queued_words < self.horizon {
                return None;
            }
            decided = Some((self.votes.pop_front()?, self.word_context()));
            self.queued_words -= 1;
        }
        let piece = self.pieces.pop_front()?;
        self.queued_ends -= usize::from(piece.ends_context());
        let mut word_edit = None;
        let mut edits = Vec::new();
        if let Some((word, (vote, context))) = piece.word.as_ref().zip(decided) {
            let decided = self.rules.decide(&piece, word, vote, context, &mut self.position);
            edits = self.rules.edits(&piece, word, &decided);
            word_edit = Some(decided);
        }
        if piece.is_last || !piece.turns.is_empty() {
            self.position = Position::FIRST;
        }
        if piece.is_last
            && let Some(stretches) = &mut self.stretches
        {
            *stretches = StretchFinder::default();
        }
        let speaker = piece.speaker.clone();
        let language = self.rules.language.of_word(piece.spelling());
        let rewritings = Vec::new();
        Some(FinishedPiece { piece, word_edit, edits, rewritings, language, time: None, speaker })
    }

    /// What the words after the next one say about it.
    fn word_context(&mut self) -> WordContext {
        let mut window = Vec::with_capacity(self.horizon);
        for piece in &self.pieces {
            if piece.word.is_some() {
                window.push(piece);
            }
            if piece.ends_context() || window.len() == self.horizon {
                break;
            }
        }
        let falls_silent = |piece: &TextPiece| {
            let range = piece.start..piece.start + piece.text.len();
            self.transcript.as_ref().is_some_and(|file| file.has_long_silence_in(range))
        };
        if self.phrase.is_empty() {
            let divides = |piece: &TextPiece| {
                !piece.turns.is_empty() || self.rules.keeps_stop(piece) || falls_silent(piece)
            };
            self.phrase.extend(self.vocabulary.find(&window, divides).iter().cloned());
        }
        WordContext {
            falls_silent: falls_silent(window[0]),
            stretch: self
                .stretches
                .as_mut()
                .map_or(Stretch::Bare, |finder| finder.classify(&window)),
            spelling: self.phrase.pop_front(),
            is_inside_phrase: !self.phrase.is_empty(),
            role: self.roles.role(&window, &self.rules.language),
        }
    }
}
