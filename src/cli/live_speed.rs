//! Benchmarks many live streams in one process.

use serde::Serialize;
use virgule_core::{error::Result, refuse};
use virgule_kernels::Clock;

use crate::punctuate::{Options, Punctuator, Stream};

const LOOKAHEAD: usize = 16;

/// The words that each stream gets before the timing starts, which fill its context.
const WARM_UP: usize = 48;

/// The words that each stream gets in one timed turn, which are as many as one run decides.
const TURN: usize = 9;

/// The words a second of all the streams together.
#[derive(Serialize)]
pub(crate) struct LiveSpeed {
    /// The number of words behind each of the two speeds.
    pub words: usize,
    pub words_per_second: f64,
    pub words_per_second_in_turn: f64,
}

impl LiveSpeed {
    /// Gives each stream one word at a time, from its own place in `words`. The two ways to push
    /// take `repeats` turns each.
    pub(crate) fn measure(
        punctuator: &Punctuator,
        words: &[&str],
        streams: usize,
        repeats: usize,
        clock: Clock,
    ) -> Result<Self> {
        if words.is_empty() {
            refuse!("the text has no words; give it some");
        }
        let word = |stream: usize, index: usize| {
            format!("{} ", words[(stream * words.len() / streams + index) % words.len()])
        };
        // Speakers are not in step, so each stream is one word ahead of the one before it.
        let ahead = |stream: usize| WARM_UP + stream % TURN;
        let mut all = Vec::new();
        for index in 0..streams {
            let mut stream = punctuator.stream(&Options::new().lookahead(LOOKAHEAD))?;
            stream.push(&(0..ahead(index)).map(|at| word(index, at)).collect::<String>())?;
            all.push(stream);
        }
        let mut seconds_together = 0.;
        let mut seconds_in_turn = 0.;
        for step in 0..2 * repeats * TURN {
            let texts = (0..streams).map(|stream| word(stream, ahead(stream) + step));
            let pushes = all.iter_mut().zip(texts);
            let began = clock.start();
            if (step / TURN).is_multiple_of(2) {
                Stream::push_all(pushes).into_iter().try_for_each(|result| result.map(drop))?;
                seconds_together += began.seconds();
            } else {
                for (stream, text) in pushes {
                    stream.push(&text)?;
                }
                seconds_in_turn += began.seconds();
            }
        }
        let words = streams * repeats * TURN;
        Ok(Self {
            words,
            words_per_second: words as f64 / seconds_together,
            words_per_second_in_turn: words as f64 / seconds_in_turn,
        })
    }
}
