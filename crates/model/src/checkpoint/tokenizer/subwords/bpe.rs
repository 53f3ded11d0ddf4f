//! Byte-pair encoding, as RoBERTa and ModernBERT use it.

use std::{borrow::Cow, cmp::Reverse, collections::BinaryHeap, fmt};

use ahash::HashMap;
use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess, Visitor},
};
use tokenizers::Token;

use super::Ids;

pub(in crate::checkpoint) struct Bpe {
    pub(super) ids: Ids,
    /// Each merge's rank, by the id of its result and the length of its left part.
    ranks: HashMap<(u32, usize), u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a> {
    r#type: Option<String>,
    dropout: Option<f32>,
    unk_token: Option<String>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
    /// This has no effect without an `unk_token`.
    #[serde(rename = "fuse_unk")]
    _fuse_unk: Option<bool>,
    byte_fallback: Option<bool>,
    ignore_merges: Option<bool>,
    vocab: Ids,
    #[serde(borrow)]
    merges: Vec<Merge<'a>>,
}

/// A merge's left and right parts. Older files join the two with a space.
struct Merge<'a>([Cow<'a, str>; 2]);

#[derive(Deserialize)]
struct Part<'a>(#[serde(borrow)] Cow<'a, str>);

impl Bpe {
    /// Returns `None` for another kind of model, or one with any option set.
    pub(super) fn parse(json: &str) -> Option<serde_json::Result<Self>> {
        let stored: Stored = serde_json::from_str(json).ok()?;
        let affixes = [&stored.continuing_subword_prefix, &stored.end_of_word_suffix];
        if stored.r#type.is_some_and(|kind| kind != "BPE")
            || stored.dropout.is_some()
            || stored.unk_token.is_some()
            || affixes.into_iter().flatten().any(|affix| !affix.is_empty())
            || [stored.byte_fallback, stored.ignore_merges].contains(&Some(true))
        {
            return None;
        }
        let (mut ranks, mut joined) = (HashMap::default(), String::new());
        ranks.reserve(stored.merges.len());
        for (rank, Merge([left, right])) in (0..).zip(&stored.merges) {
            joined.clear();
            joined.extend([&**left, &**right]);
            let Some(&id) = stored.vocab.get(&*joined) else {
                let problem = format!("the merge into {joined:?} is not in the vocabulary");
                return Some(Err(de::Error::custom(problem)));
            };
            ranks.insert((id, left.len()), rank);
        }
        Some(Ok(Self { ids: stored.vocab, ranks }))
    }

    /// Starts from the characters that the vocabulary has, and merges the neighbours of the lowest
    /// rank until none can be merged.
    pub(super) fn split(&self, text: &str) -> Vec<Token> {
        let is_known = |own: &char| self.ids.contains_key(&*own.encode_utf8(&mut [0; 4]));
        let text: String = text.chars().filter(is_known).collect();
        // A symbol is known by the byte at which it starts. One that was merged away has no end.
        let (mut ends, mut previous) = (vec![None; text.len() + 1], vec![None; text.len() + 1]);
        for (start, character) in text.char_indices() {
            let end = start + character.len_utf8();
            (ends[start], previous[end]) = (Some(end), Some(start));
        }
        let merge_at = |ends: &[Option<usize>], start: usize| {
            let middle = ends[start]?;
            let end = ends[middle]?;
            let rank = self.ranks.get(&(*self.ids.get(&text[start..end])?, middle - start))?;
            Some(Reverse((*rank, start, end)))
        };
        let mut queue: BinaryHeap<_> =
            (0..text.len()).filter_map(|at| merge_at(&ends, at)).collect();
        while let Some(Reverse((_, start, end))) = queue.pop() {
            let is_current = merge_at(&ends, start).is_some_and(|Reverse(now)| now.2 == end);
            let Some(middle) = ends[start].filter(|_| is_current) else { continue };
            (ends[start], ends[middle], previous[end]) = (Some(end), None, Some(start));
            let neighbours = previous[start].into_iter().chain([start]);
            queue.extend(neighbours.filter_map(|at| merge_at(&ends, at)));
        }
        let token = |(start, end): (usize, Option<usize>)| {
            let symbol = &text[start..end?];
            Some(Token::new(self.ids[symbol], symbol.into(), (start, end?)))
        };
        ends.into_iter().enumerate().filter_map(token).collect()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Merge<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MergeVisitor)
    }
}

/// Unlike an untagged enum, this builds no error message for the form that a merge does not have.
struct MergeVisitor;

impl<'de> Visitor<'de> for MergeVisitor {
    type Value = Merge<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("two sub-tokens")
    }

    fn visit_borrowed_str<E: de::Error>(self, line: &'de str) -> Result<Self::Value, E> {
        Ok(Merge(parts(line)?.map(Cow::Borrowed)))
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<Self::Value, E> {
        Ok(Merge(parts(line)?.map(|part| part.to_owned().into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut both: A) -> Result<Self::Value, A::Error> {
        match (both.next_element()?, both.next_element()?) {
            (Some(Part(left)), Some(Part(right))) => Ok(Merge([left, right])),
            _ => Err(de::Error::custom("a merge has two parts")),
        }
    }
}

fn parts<E: de::Error>(line: &str) -> Result<[&str; 2], E> {
    line.split_once(' ').map(Into::into).ok_or_else(|| E::custom("a merge has two parts"))
}
