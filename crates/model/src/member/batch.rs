//! Runs a member over many texts at once. A batch is flat, so short windows share one with no
//! padding, and each is predicted as if it were alone.

use std::sync::Arc;

use virgule_core::{batch::InputText, error::Result, monitor::Monitor, prediction::Prediction};

use super::Member;

/// The most texts whose windows are held at once.
const GROUP: usize = 512;

impl Member {
    /// Returns, for each text, the prediction that a stream of its own would give it.
    pub fn predict_all(
        self: &Arc<Self>,
        texts: &[InputText],
        monitor: &Monitor,
    ) -> Result<Vec<Prediction>> {
        let mut predictions = Vec::with_capacity(texts.len());
        for group in texts.chunks(GROUP) {
            let mut streams = Vec::new();
            let mut windows = Vec::new();
            for text in group {
                let mut stream = self.stream(monitor);
                let of_text = stream.close(&text.words, text.ending)?;
                let words = of_text.iter().map(|window| window.label_positions.len()).sum();
                streams.push((stream, words, text.ending));
                windows.extend(of_text);
            }
            let mut all = self.run(&windows, monitor)?;
            for (stream, words, ending) in streams {
                predictions.push(stream.conclude(all.take_first(words), ending));
            }
        }
        Ok(predictions)
    }
}
