//! The one path from speech to edits, for a whole file and for a stream alike.

use std::{collections::VecDeque, sync::Arc};

use super::{
    Options,
    advice::Advice,
    schedule::Schedule,
    style::{Position, Ruling, Style},
    voters::{Verdict, Voters},
};
use crate::{
    error::Result,
    text::{Event, Language, Piece, Splitter},
    transcript::{Edit, Format},
};

/// After this many bytes without a word, those before them stop waiting for more context.
const MAX_SILENCE: usize = 1 << 20;

/// A piece that nothing to come can change.
pub(super) struct Settled {
    pub piece: Piece,
    /// None if it has no word.
    pub ruling: Option<Ruling>,
    /// Counted from the piece's start.
    pub edits: Vec<Edit>,
}

pub(super) struct Flow {
    pub style: Style,
    pub advice: Advice,
    /// The language that the caller named, and those of the ensemble's training.
    named: Option<Language>,
    trained: Vec<Language>,
    splitter: Splitter,
    schedule: Schedule,
    pieces: VecDeque<Piece>,
    verdicts: VecDeque<Verdict>,
    position: Position,
    silence: usize,
}

impl Flow {
    pub(super) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Result<Self> {
        // In any other format, a text has arrived whole before it is read.
        let is_plain = options.format == Format::Text;
        let mut flow = Self {
            advice: Advice::new(options),
            named: options.language.as_deref().map(Language::new),
            trained: voters.languages().iter().map(|name| Language::new(name)).collect(),
            splitter: Splitter::default()
                .each_line_is_a_text(options.lines)
                .times_are_speech(!is_plain)
                .hasty(is_plain && options.lookahead == Some(0)),
            style: Style::new(options, voters.marks())?,
            schedule: Schedule::new(voters.clone(), options.lookahead.filter(|_| is_plain)),
            pieces: VecDeque::new(),
            verdicts: VecDeque::new(),
            position: Position::FIRST,
            silence: 0,
        };
        flow.speak(None);
        Ok(flow)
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
    pub(super) fn settle(&mut self) -> Result<Vec<Settled>> {
        for event in self.splitter.take() {
            match event {
                Event::Word(word) => self.schedule.push(word),
                Event::Piece(piece) => self.queue(piece)?,
            }
        }
        self.verdicts.extend(self.schedule.take()?);
        let mut settled = Vec::new();
        while let Some(piece) =
            self.pieces.pop_front_if(|piece| piece.word.is_none() || !self.verdicts.is_empty())
        {
            settled.push(self.rule(piece));
        }
        Ok(settled)
    }

    fn queue(&mut self, piece: Piece) -> Result<()> {
        self.advice.observe(&piece);
        self.silence = if piece.word.is_some() { 0 } else { self.silence + piece.text.len() };
        if piece.is_last || self.silence > MAX_SILENCE {
            self.schedule.end_text()?;
        }
        self.pieces.push_back(piece);
        Ok(())
    }

    fn rule(&mut self, piece: Piece) -> Settled {
        let (mut ruling, mut edits) = (None, Vec::new());
        if let Some(word) = &piece.word {
            let verdict = self.verdicts.pop_front().expect("a word settles with its verdict");
            let ruled = self.style.rule(&piece, word, verdict, &mut self.position);
            edits = self.style.edits(&piece, word, &ruled);
            ruling = Some(ruled);
        }
        if piece.is_last || !piece.turns.is_empty() {
            self.position = Position::FIRST;
        }
        Settled { piece, ruling, edits }
    }
}
