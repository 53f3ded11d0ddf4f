//! The one path from speech to edits, for a whole file and for a stream alike.

use std::{collections::VecDeque, sync::Arc};

use virgule_core::{
    error::Result,
    stream::InputWord,
    text::{Language, SplitEvent, Splitter, TextPiece},
};
use virgule_transcript::{Edit, Format, Transcript};

use super::{
    Options,
    advice::Advice,
    rules::{EditRules, Position, WordEdit},
    scheduler::Scheduler,
    voters::{Voters, WordVote},
};

/// After this many bytes without a word, those before them stop waiting for more context.
const MAX_SILENCE: usize = 1 << 20;

/// A piece that nothing to come can change.
pub(super) struct FinishedPiece {
    pub piece: TextPiece,
    /// None if it has no word.
    pub word_edit: Option<WordEdit>,
    /// Counted from the piece's start.
    pub edits: Vec<Edit>,
}

pub(super) struct Pipeline {
    pub style: EditRules,
    pub advice: Advice,
    /// The language that the caller named, and those of the ensemble's training.
    named: Option<Language>,
    trained: Vec<Language>,
    splitter: Splitter,
    scheduler: Scheduler,
    pieces: VecDeque<TextPiece>,
    votes: VecDeque<WordVote>,
    position: Position,
    silence: usize,
}

impl Pipeline {
    pub(super) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Result<Self> {
        // In any other format, a text has arrived whole before it is read.
        let is_plain = options.format == Format::Text;
        let mut pipeline = Self {
            advice: Advice::new(options),
            named: options.language.as_deref().map(Language::new),
            trained: voters.languages().iter().map(|name| Language::new(name)).collect(),
            splitter: Splitter::default()
                .each_line_is_a_text(options.lines)
                .times_are_speech(!is_plain)
                .hasty(is_plain && options.lookahead == Some(0)),
            style: EditRules::new(options, voters.marks())?,
            scheduler: Scheduler::new(
                voters.clone(),
                options.lookahead.filter(|_| is_plain),
                options.monitor(),
            ),
            pieces: VecDeque::new(),
            votes: VecDeque::new(),
            position: Position::FIRST,
            silence: 0,
        };
        pipeline.speak(None);
        Ok(pipeline)
    }

    /// Sets the language of the next text, for which the source names `header`. The text before
    /// has to be settled.
    pub(super) fn speak(&mut self, header: Option<&Language>) {
        let named = self.named.as_ref().or(header);
        named.iter().for_each(|named| self.advice.check_language(named, &self.trained));
        let only = self.trained.first().filter(|_| self.trained.len() == 1);
        self.style.language = named.or(only).cloned().unwrap_or_default();
        self.splitter.language = self.style.language.clone();
    }

    pub(super) fn push(&mut self, speech: &str) -> Result<()> {
        self.splitter.push(speech)
    }

    pub(super) fn end_text(&mut self) {
        self.splitter.end_text();
    }

    /// Lets the members read what has been pushed, and gives the pieces that are due.
    /// `transcript` is the file that the speech came from, which may have timed its words.
    pub(super) fn settle(&mut self, transcript: Option<&Transcript>) -> Result<Vec<FinishedPiece>> {
        for event in self.splitter.take() {
            match event {
                SplitEvent::Word { normal, offset, changes_speaker } => {
                    let time = transcript.and_then(|own| own.word_time_at(offset));
                    self.scheduler.push(InputWord { text: normal.into(), time, changes_speaker });
                }
                SplitEvent::Piece(piece) => self.queue(piece)?,
            }
        }
        self.votes.extend(self.scheduler.take()?);
        let mut finished = Vec::new();
        while let Some(piece) =
            self.pieces.pop_front_if(|piece| piece.word.is_none() || !self.votes.is_empty())
        {
            finished.push(self.rule(piece));
        }
        Ok(finished)
    }

    fn queue(&mut self, piece: TextPiece) -> Result<()> {
        self.advice.observe(&piece);
        self.silence = if piece.word.is_some() { 0 } else { self.silence + piece.text.len() };
        if piece.is_last || self.silence > MAX_SILENCE {
            self.scheduler.end_text()?;
        }
        self.pieces.push_back(piece);
        Ok(())
    }

    fn rule(&mut self, piece: TextPiece) -> FinishedPiece {
        let (mut word_edit, mut edits) = (None, Vec::new());
        if let Some(word) = &piece.word {
            let vote = self.votes.pop_front().expect("a word settles with its verdict");
            let ruled = self.style.rule(&piece, word, vote, &mut self.position);
            edits = self.style.edits(&piece, word, &ruled);
            word_edit = Some(ruled);
        }
        if piece.is_last || !piece.turns.is_empty() {
            self.position = Position::FIRST;
        }
        FinishedPiece { piece, word_edit, edits }
    }
}
