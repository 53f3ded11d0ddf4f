//! A prediction as a run keeps it: a safetensors file, so that NumPy reads it too.
//!
//! `labels` (`u8`, `[words]`) holds the chosen labels exactly. `probabilities` (`f16`,
//! `[words, labels]`) is absent for a member that has none. A member with sentence ends of its own
//! has them (`u8`, `[words]`) as `ends` or, if it knows nothing else, as `only_ends`.

use std::{fs, path::Path, sync::LazyLock};

use half::{f16, slice::HalfFloatSliceExt, vec::HalfFloatVecExt};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use super::prediction::Prediction;
use crate::{
    error::{Error, Result, UPGRADE},
    text::{Mark, MarkSet},
};

const VERSION: &str = "1";

/// A [`Prediction`] at half precision. Every vote reads probabilities in this form, so a sweep over
/// stored ones decides exactly as `predict` does.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Stored {
    pub labels: Vec<Mark>,
    pub probabilities: Option<Vec<f16>>,
    pub ends: Vec<bool>,
    pub abstains: bool,
}

impl From<&Prediction> for Stored {
    fn from(prediction: &Prediction) -> Self {
        Self {
            labels: prediction.labels.clone(),
            probabilities: prediction.probabilities.as_deref().map(Vec::from_f32_slice),
            ends: prediction.ends.clone(),
            abstains: prediction.abstains,
        }
    }
}

impl From<Stored> for Prediction {
    fn from(stored: Stored) -> Self {
        Self {
            labels: stored.labels,
            probabilities: stored.probabilities.map(|all| all.to_f32_vec()),
            cases: Vec::new(),
            ends: stored.ends,
            abstains: stored.abstains,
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
        let ends: Vec<_> = self.ends.iter().map(|&end| u8::from(end)).collect();
        if self.abstains || !ends.is_empty() {
            let name = if self.abstains { "only_ends" } else { "ends" };
            tensors.push((name, TensorView::new(Dtype::U8, vec![ends.len()], &ends)));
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
            let error = Error::input(problem).at(path.display());
            if error.is_from_later_release() {
                error
            } else {
                Error::input(format!("{error}; `virgule run` makes it again"))
            }
        })
    }

    fn parse(
        bytes: &[u8],
        words: usize,
        marks: &MarkSet,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        let version = header.metadata().as_ref().and_then(|about| about.get("version"));
        if version.is_none_or(|version| version != VERSION) {
            return Err(
                format!("this release reads predictions of version {VERSION}; {UPGRADE}").into()
            );
        }
        let file = SafeTensors::deserialize(bytes)?;
        let (labels, probabilities) = (file.tensor("labels")?, file.tensor("probabilities").ok());
        let only_ends = file.tensor("only_ends").ok();
        let (abstains, ends) = (only_ends.is_some(), only_ends.or(file.tensor("ends").ok()));
        let is = |view: &TensorView, dtype, shape: &[usize]| {
            view.dtype() == dtype && view.shape() == shape
        };
        if !is(&labels, Dtype::U8, &[words])
            || ends.as_ref().is_some_and(|view| !is(view, Dtype::U8, &[words]))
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
            ends: ends.iter().flat_map(|view| view.data()).map(|&end| end > 0).collect(),
            abstains,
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
        self.ends.extend(next.ends);
        self.abstains |= next.abstains;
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

    #[test]
    fn fuzzed_predictions_are_refused_or_fit_their_words() {
        let (marks, file) = (MarkSet::default(), tempfile::NamedTempFile::new().unwrap());
        let prediction =
            Prediction::of_labels(vec![Mark(2); 3]).on(crate::spec::Subtasks::Ends, &marks);
        Stored::from(&prediction).write(file.path(), &marks).unwrap();
        crate::fuzz::bytes(&[&fs::read(file.path()).unwrap()], |bytes| {
            let fits = |read: &Stored| {
                assert!(read.labels.len() == 3 && read.labels.iter().all(|own| own.index() < 6));
                assert!(read.probabilities.iter().all(|all| all.len() == 18));
            };
            Stored::parse(bytes, 3, &marks).inspect(fits).is_ok()
        });
    }
}
