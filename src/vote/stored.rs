//! A prediction as a run keeps it: a safetensors file, so that NumPy reads it too.
//!
//! `labels` (`u8`, `[words]`) holds the chosen labels exactly. `probabilities` (`f16`,
//! `[words, labels]`) is absent for a member that has none.

use std::{fs, path::Path, sync::LazyLock};

use half::{f16, slice::HalfFloatSliceExt, vec::HalfFloatVecExt};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use super::prediction::Prediction;
use crate::{
    error::{Error, Result},
    text::{Mark, MarkSet},
};

const VERSION: &str = "1";

/// A [`Prediction`] at half precision. Every vote reads probabilities in this form, so a sweep over
/// stored ones decides exactly as `predict` does.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Stored {
    pub labels: Vec<Mark>,
    pub probabilities: Option<Vec<f16>>,
}

impl From<&Prediction> for Stored {
    fn from(prediction: &Prediction) -> Self {
        Self {
            labels: prediction.labels.clone(),
            probabilities: prediction.probabilities.as_deref().map(Vec::from_f32_slice),
        }
    }
}

impl From<Stored> for Prediction {
    fn from(stored: Stored) -> Self {
        Self {
            labels: stored.labels,
            probabilities: stored.probabilities.map(|all| all.to_f32_vec()),
            cases: Vec::new(),
        }
    }
}

impl Stored {
    pub(crate) fn write(&self, path: &Path, marks: &MarkSet) -> Result<()> {
        let labels: Vec<_> = self.labels.iter().map(|label| label.0).collect();
        let mut tensors = vec![("labels", TensorView::new(Dtype::U8, vec![labels.len()], &labels))];
        if let Some(probabilities) = &self.probabilities {
            let (shape, bytes) =
                (vec![labels.len(), marks.len()], bytemuck::cast_slice(probabilities));
            tensors.push(("probabilities", TensorView::new(Dtype::F16, shape, bytes)));
        }
        let tensors = tensors.into_iter().map(|(name, view)| (name, view.expect("the shape fits")));
        let about = [("version".into(), VERSION.into())].into();
        let bytes =
            safetensors::serialize(tensors, Some(about)).map_err(|e| Error::writing(path, e))?;
        fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| fs::write(path, bytes))
            .map_err(|e| Error::writing(path, e))
    }

    /// Reads the prediction for a document of `words` words.
    pub(crate) fn read(path: &Path, words: usize, marks: &MarkSet) -> Result<Self> {
        let bytes = fs::read(path).map_err(|e| Error::reading(path, e))?;
        Self::parse(&bytes, words, marks).map_err(|problem| {
            let path = path.display();
            Error::input(format!("{path}: {problem}; delete its step's folder and run again"))
        })
    }

    fn parse(
        bytes: &[u8],
        words: usize,
        marks: &MarkSet,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        if header
            .metadata()
            .as_ref()
            .and_then(|about| about.get("version"))
            .is_none_or(|v| v != VERSION)
        {
            return Err(format!("this release reads predictions of version {VERSION}").into());
        }
        let file = SafeTensors::deserialize(bytes)?;
        let (labels, probabilities) = (file.tensor("labels")?, file.tensor("probabilities").ok());
        let is = |view: &TensorView, dtype, shape: &[usize]| {
            view.dtype() == dtype && view.shape() == shape
        };
        if !is(&labels, Dtype::U8, &[words])
            || labels.data().iter().max().is_some_and(|&label| usize::from(label) >= marks.len())
            || probabilities
                .as_ref()
                .is_some_and(|view| !is(view, Dtype::F16, &[words, marks.len()]))
        {
            return Err(format!("this is not a prediction for {words} words").into());
        }
        Ok(Self {
            labels: labels.data().iter().copied().map(Mark).collect(),
            probabilities: probabilities.map(|view| bytemuck::pod_collect_to_vec(view.data())),
        })
    }

    /// Adds the next document's prediction, of a text that will come to `words` in all.
    pub(crate) fn append(&mut self, next: Self, words: usize, marks: &MarkSet) {
        if self.labels.is_empty() {
            self.labels.reserve_exact(words);
            self.probabilities =
                next.probabilities.as_ref().map(|_| Vec::with_capacity(words * marks.len()));
        }
        self.labels.extend(next.labels);
        match (&mut self.probabilities, next.probabilities) {
            (Some(all), Some(more)) => all.extend(more),
            _ => self.probabilities = None,
        }
    }

    /// One word's probability of each of the `labels`. Empty if the member has none.
    pub(crate) fn probabilities_of(&self, word: usize, labels: usize) -> &[f16] {
        self.probabilities.as_ref().map_or(&[], |all| &all[word * labels..][..labels])
    }
}

/// Every half-precision number as a probability that is never 0, and as its logarithm.
/// A sweep needs hundreds of millions of these.
pub(crate) struct Readings {
    pub plain: Box<[f64; 1 << 16]>,
    pub log: Box<[f64; 1 << 16]>,
}

pub(crate) static READINGS: LazyLock<Readings> = LazyLock::new(|| {
    let table = |read: fn(f64) -> f64| {
        let floor = f16::MIN_POSITIVE_SUBNORMAL.to_f64();
        let all = (0..=u16::MAX).map(|bits| read(f16::from_bits(bits).to_f64().max(floor).min(1.)));
        all.collect::<Vec<_>>().try_into().expect("there is one for every u16")
    };
    Readings { plain: table(|p| p), log: table(f64::ln) }
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_survive_exactly_and_damage_is_refused() {
        let (marks, folder) = (MarkSet::default(), tempfile::tempdir().unwrap());
        let path = folder.path().join("1.safetensors");
        // The two highest probabilities round to the same number.
        let probabilities = vec![0.49999, 0.50001, 0., 0., 0., 0.];
        for probabilities in [None, Some(probabilities)] {
            let stored =
                Stored::from(&Prediction { probabilities, ..Prediction::of_labels(vec![Mark(1)]) });
            stored.write(&path, &marks).unwrap();
            assert_eq!(Stored::read(&path, 1, &marks).unwrap(), stored);
        }
        let error = Stored::read(&path, 2, &marks).unwrap_err();
        assert!(error.to_string().contains("not a prediction for 2 words"));
        let bytes = fs::read(&path).unwrap();
        assert!((0..bytes.len()).all(|cut| Stored::parse(&bytes[..cut], 1, &marks).is_err()));
        let at = bytes.windows(3).position(|text| text == b"\"1\"").unwrap() + 1;
        let newer = [&bytes[..at], b"2", &bytes[at + 1..]].concat();
        assert!(Stored::parse(&newer, 1, &marks).unwrap_err().to_string().contains("version 1"));
    }
}
