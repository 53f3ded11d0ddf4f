//! Cutting a text into overlapping windows, between words, without knowing its length.

use std::{collections::VecDeque, ops::Range};

use virgule_spec::{LabelPosition, WindowSize};

use crate::{checkpoint::Tokenizer, encoder::Window};

/// The extent of one window, as ranges of word indices.
#[derive(Debug, Clone, PartialEq)]
pub struct WindowSpan {
    pub words: Range<usize>,
    /// The words whose predictions come from this window. Neighbouring windows predict the others.
    pub kept: Range<usize>,
}

/// Fills windows greedily from the left. Each shares up to `overlap` sub-tokens with the next. The
/// boundary between their kept words is the word boundary nearest the middle of the overlap.
#[derive(Clone)]
pub struct Windower {
    size: WindowSize,
    /// The number of sub-tokens in each word of the current window, and their sum.
    lengths: VecDeque<usize>,
    filled: usize,
    /// The most sub-tokens that the current window may hold.
    room: usize,
    /// The index of the current window's first word, and that of its first kept word.
    start: usize,
    kept_from: usize,
}

impl Windower {
    pub fn new(size: WindowSize) -> Self {
        let room = size.text_tokens() - size.stagger;
        Self { size, lengths: VecDeque::new(), filled: 0, room, start: 0, kept_from: 0 }
    }

    /// Adds the next word, which has `length` sub-tokens. If it does not fit in the current window,
    /// returns that completed window.
    pub fn push(&mut self, length: usize) -> Option<WindowSpan> {
        let length = length.min(self.size.text_tokens());
        let cut = (self.filled + length > self.room).then(|| self.close(length));
        self.lengths.push_back(length);
        self.filled += length;
        cut.filter(|cut| !cut.kept.is_empty())
    }

    /// The last window, if the text ended here.
    pub fn last(&self) -> Option<WindowSpan> {
        let end = self.start + self.lengths.len();
        (self.kept_from < end)
            .then_some(WindowSpan { words: self.start..end, kept: self.kept_from..end })
    }

    /// The index of the first word that a future window can contain.
    pub(super) fn start(&self) -> usize {
        self.start
    }

    fn close(&mut self, next_length: usize) -> WindowSpan {
        let words = self.start..self.start + self.lengths.len();
        self.room = self.size.text_tokens();
        while self.filled > self.size.overlap.min(self.size.text_tokens() - next_length) {
            self.filled -= self.lengths.pop_front().expect("the sum is of these lengths");
            self.start += 1;
        }
        // A word in the overlap is kept by the earlier window if its middle lies in the overlap's
        // first half.
        let mut before = 0;
        let staying = self.lengths.iter().take_while(|&&length| {
            before += length;
            2 * before - length <= self.filled
        });
        let boundary = (self.start + staying.count()).max(self.kept_from);
        WindowSpan { words, kept: std::mem::replace(&mut self.kept_from, boundary)..boundary }
    }
}

/// Builds the model's input from `words`, each of which must have a sub-token. `is_predicted`
/// picks the words to predict by their indices. A word too long for any window loses its middle.
pub fn frame<'a>(
    tokenizer: &Tokenizer,
    words: impl Iterator<Item = &'a [u32]>,
    is_predicted: impl Fn(usize) -> bool,
    room: usize,
    label_on: LabelPosition,
) -> Window {
    let [before, after] = tokenizer.frame();
    let mut window = Window { tokens: before.clone(), label_positions: Vec::new() };
    for (index, pieces) in words.enumerate() {
        let first = window.tokens.len();
        let (last, rest) = pieces.split_last().expect("a word in a window has a sub-token");
        window.tokens.extend(rest.iter().take(room - 1).chain([last]));
        if is_predicted(index) {
            window.label_positions.push(match label_on {
                LabelPosition::First => first,
                LabelPosition::Last => window.tokens.len() - 1,
            });
        }
    }
    window.tokens.extend(after);
    window
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    fn cut(lengths: &[usize], length: usize, overlap: usize) -> Vec<WindowSpan> {
        cut_at(lengths, WindowSize { length, overlap, stagger: 0, closing_words: None })
    }

    fn cut_at(lengths: &[usize], size: WindowSize) -> Vec<WindowSpan> {
        let mut windower = Windower::new(size);
        let mut cuts: Vec<_> = lengths.iter().filter_map(|&length| windower.push(length)).collect();
        cuts.extend(windower.last());
        cuts
    }

    #[test]
    fn half_the_overlap_is_dropped_on_each_side_of_a_seam() {
        let expected = [(0..126, 0..106), (86..212, 106..192), (172..250, 192..250)];
        assert_eq!(
            cut(&[1; 250], 128, 40),
            expected.map(|(words, kept)| WindowSpan { words, kept })
        );
    }

    #[test]
    fn a_stagger_shifts_every_seam_and_loses_no_word() {
        let expected = [(0..83, 0..63), (43..169, 63..149), (129..250, 149..250)];
        assert_eq!(
            cut_at(
                &[1; 250],
                WindowSize { length: 128, overlap: 40, stagger: 43, closing_words: None }
            ),
            expected.map(|(words, kept)| WindowSpan { words, kept })
        );
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for count in (0..2000).map(|case| case % 40) {
            let overlap = random.random_range(0..14);
            let stagger = random.random_range(0..14 - overlap);
            let lengths: Vec<_> = (0..count).map(|_| random.random_range(1..=14)).collect();
            let cuts =
                cut_at(&lengths, WindowSize { length: 16, overlap, stagger, closing_words: None });
            assert!(cuts.iter().flat_map(|cut| cut.kept.clone()).eq(0..count), "{cuts:?}");
            assert!(cuts.iter().all(|cut| lengths[cut.words.clone()].iter().sum::<usize>() <= 14));
        }
    }

    #[test]
    fn every_word_is_decided_once_at_every_length() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for (room, longest) in [(6, 1), (6, 9), (14, 1), (14, 3), (14, 30), (31, 4)] {
            for (overlap, count) in
                (0..room).flat_map(|overlap| (0..=4 * room).map(move |count| (overlap, count)))
            {
                let lengths: Vec<_> =
                    (0..count).map(|_| random.random_range(1..=longest)).collect();
                let cuts = cut(&lengths, room + 2, overlap);
                let case = format!("{lengths:?} in {room} with {overlap}: {cuts:?}");
                let tokens = |words: Range<usize>| {
                    lengths[words].iter().map(|&n| n.min(room)).sum::<usize>()
                };

                assert!(cuts.iter().flat_map(|cut| cut.kept.clone()).eq(0..count), "{case}");
                for WindowSpan { words, kept } in &cuts {
                    assert!(words.start <= kept.start && kept.end <= words.end, "{case}");
                    assert!(tokens(words.clone()) <= room, "{case}");
                    assert!(
                        words.end == count || tokens(words.start..words.end + 1) > room,
                        "{case}"
                    );
                }
                // With more overlap or longer words, a window between two others may keep no words.
                if 2 * (overlap + longest) > room {
                    continue;
                }
                for pair in cuts.windows(2) {
                    let shared = pair[1].words.start..pair[0].words.end;
                    let boundary = pair[0].kept.end;
                    assert!(
                        tokens(shared.clone()) <= overlap
                            && tokens(shared.clone()) + longest > overlap,
                        "{case}"
                    );
                    assert!(
                        tokens(shared.start..boundary).abs_diff(tokens(boundary..shared.end))
                            <= longest,
                        "{case}"
                    );
                }
            }
        }
    }
}
