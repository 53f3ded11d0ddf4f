//! The Unigram model of SentencePiece, as XLM-R, CamemBERT, ALBERT and XLNet use it.

use serde::Deserialize;
use tokenizers::Token;

/// How far below the lowest score an unknown character's score lies.
const UNKNOWN_PENALTY: f64 = 10.;

/// Splitting tries every length up to that of the longest sub-token, so that must be modest.
const MAX_TOKEN_BYTES: usize = 256;

pub(crate) struct Unigram {
    pub(super) ids: ahash::HashMap<Box<str>, u32>,
    /// The log-probability of each id.
    pub(super) scores: Vec<f64>,
    unknown: u32,
    unknown_score: f64,
    longest: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    r#type: Option<String>,
    unk_id: u32,
    vocab: Vec<(Box<str>, f64)>,
    #[serde(default)]
    byte_fallback: bool,
}

/// The last sub-token on the best path to some byte, and that path's score.
#[derive(Clone, Copy)]
struct PathEnd {
    score: f64,
    start: usize,
    id: u32,
}

impl Unigram {
    /// Returns `None` for another kind of model, or one that spells unknown characters as bytes.
    pub(super) fn parse(json: &str) -> Option<Self> {
        let Stored { r#type, unk_id, vocab, byte_fallback } = serde_json::from_str(json).ok()?;
        let longest = vocab.iter().map(|(token, _)| token.len()).max()?;
        if r#type.is_some_and(|kind| kind != "Unigram")
            || byte_fallback
            || unk_id as usize >= vocab.len()
            || longest > MAX_TOKEN_BYTES
        {
            return None;
        }
        let scores: Vec<_> = vocab.iter().map(|(_, score)| *score).collect();
        let unknown_score = scores.iter().copied().fold(f64::INFINITY, f64::min) - UNKNOWN_PENALTY;
        let ids =
            vocab.into_iter().enumerate().map(|(id, (token, _))| (token, id as u32)).collect();
        Some(Self { ids, scores, unknown: unk_id, unknown_score, longest })
    }

    /// Finds the most probable split by the Viterbi algorithm. A run of unknown characters becomes
    /// one sub-token.
    pub(super) fn split(&self, text: &str) -> Vec<Token> {
        let mut best: Vec<Option<PathEnd>> = vec![None; text.len() + 1];
        for (start, first) in text.char_indices() {
            let before = best[start].map_or(0., |path| path.score);
            let shortest = start + first.len_utf8();
            for (end, best) in (shortest..).zip(&mut best[shortest..]).take(self.longest.max(1)) {
                let (id, score) = match text.get(start..end).and_then(|piece| self.ids.get(piece)) {
                    Some(&id) => (id, self.scores[id as usize] + before),
                    None if end == shortest => (self.unknown, self.unknown_score + before),
                    None => continue,
                };
                if best.is_none_or(|other| score > other.score) {
                    *best = Some(PathEnd { score, start, id });
                }
            }
        }
        let mut tokens = Vec::new();
        let mut end = text.len();
        while let Some(PathEnd { mut start, id, .. }) = best[end] {
            while id == self.unknown
                && let Some(earlier) = best[start]
                && earlier.id == id
            {
                start = earlier.start;
            }
            let token = &text[start..end];
            let id = self.ids.get(token).copied().unwrap_or(self.unknown);
            tokens.push(Token::new(id, token.into(), (start, end)));
            end = start;
        }
        tokens.reverse();
        tokens
    }
}
