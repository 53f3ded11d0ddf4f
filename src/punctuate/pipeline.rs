//! The pipeline from spoken text to edits, which whole files and streams both use.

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

/// After this many bytes without a word, the earlier words stop waiting for more context.
const MAX_WORDLESS_BYTES: usize = 1 << 20;

/// A piece of text whose edits are final, whatever input follows.
pub(super) struct FinishedPiece {
    pub piece: TextPiece,
    /// The decision for the piece's word. `None` if the piece has no word.
    pub word_edit: Option<WordEdit>,
    /// The edits, with offsets relative to the start of the piece.
    pub edits: Vec<Edit>,
}

pub(super) struct Pipeline {
    pub rules: EditRules,
    pub advice: Advice,
    /// The language that the caller named, and the languages that the ensemble was trained on.
    named: Option<Language>,
    trained: Vec<Language>,
    splitter: Splitter,
    scheduler: Scheduler,
    pieces: VecDeque<TextPiece>,
    votes: VecDeque<WordVote>,
    position: Position,
    wordless_bytes: usize,
}

impl Pipeline {
    pub(super) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Result<Self> {
        // Only plain text is read incrementally. In other formats, each text has arrived in full.
        let is_plain = options.format == Format::Text;
        let mut pipeline = Self {
            advice: Advice::new(options),
            named: options.language.as_deref().map(Language::new),
            trained: voters.languages().iter().map(|name| Language::new(name)).collect(),
            splitter: Splitter::default()
                .each_line_is_a_text(options.lines)
                .times_are_speech(!is_plain)
                .eager(is_plain && options.lookahead == Some(0)),
            rules: EditRules::new(options, voters.marks())?,
            scheduler: Scheduler::new(
                voters.clone(),
                options.lookahead.filter(|_| is_plain),
                options.monitor(),
            ),
            pieces: VecDeque::new(),
            votes: VecDeque::new(),
            position: Position::FIRST,
            wordless_bytes: 0,
        };
        pipeline.set_language(None);
        Ok(pipeline)
    }

    /// Sets the language of the next text. `header` is the language that the source names for it.
    /// The previous text must already have been processed by `take_finished`.
    pub(super) fn set_language(&mut self, header: Option<&Language>) {
        let named = self.named.as_ref().or(header);
        named.iter().for_each(|named| self.advice.check_language(named, &self.trained));
        let only = self.trained.first().filter(|_| self.trained.len() == 1);
        self.rules.language = named.or(only).cloned().unwrap_or_default();
        self.splitter.language = self.rules.language.clone();
    }

    pub(super) fn push(&mut self, speech: &str) -> Result<()> {
        self.splitter.push(speech)
    }

    pub(super) fn end_text(&mut self) {
        self.splitter.end_text();
    }

    /// Runs the members on the text pushed so far, and returns the pieces that are finished.
    /// `transcript` is the file that the text came from, which may have word times.
    pub(super) fn take_finished(
        &mut self,
        transcript: Option<&Transcript>,
    ) -> Result<Vec<FinishedPiece>> {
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
            finished.push(self.finish_piece(piece));
        }
        Ok(finished)
    }

    fn queue(&mut self, piece: TextPiece) -> Result<()> {
        self.advice.observe(&piece);
        self.wordless_bytes =
            if piece.word.is_some() { 0 } else { self.wordless_bytes + piece.text.len() };
        if piece.is_last || self.wordless_bytes > MAX_WORDLESS_BYTES {
            self.scheduler.end_text()?;
        }
        self.pieces.push_back(piece);
        Ok(())
    }

    fn finish_piece(&mut self, piece: TextPiece) -> FinishedPiece {
        let (mut word_edit, mut edits) = (None, Vec::new());
        if let Some(word) = &piece.word {
            let vote = self.votes.pop_front().expect("a word is finished only once it has a vote");
            let decided = self.rules.decide(&piece, word, vote, &mut self.position);
            edits = self.rules.edits(&piece, word, &decided);
            word_edit = Some(decided);
        }
        if piece.is_last || !piece.turns.is_empty() {
            self.position = Position::FIRST;
        }
        FinishedPiece { piece, word_edit, edits }
    }
}
