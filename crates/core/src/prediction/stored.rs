//! A prediction as a run stores it: a safetensors file, so that NumPy can read it too.
//!
//! Each head has a tensor of labels (`u8`, `[words]`) and, if the member has them, one of
//! probabilities (`f16`, `[words, labels]`). [`tensor_names`] gives their names. A member that
//! predicts only sentence ends stores those labels under the name `only_ends`.

use std::{fs, path::Path, sync::LazyLock};

use half::{f16, slice::HalfFloatSliceExt, vec::HalfFloatVecExt};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use virgule_text::{Label, MarkSet};

use super::{Head, HeadPrediction, Prediction};
use crate::error::{Error, Result};

const VERSION: &str = "1";

const ONLY_ENDS: &str = "only_ends";

/// A [`Prediction`] at half precision. Every vote reads probabilities in this form, so a sweep over
/// stored predictions decides exactly as `predict` does.
pub type StoredPrediction = Prediction<f16>;

impl From<&Prediction> for StoredPrediction {
    fn from(prediction: &Prediction) -> Self {
        Self::from_heads(|head| HeadPrediction {
            labels: prediction[head].labels.clone(),
            probabilities: prediction[head].probabilities.as_deref().map(Vec::from_f32_slice),
            abstains: prediction[head].abstains,
        })
    }
}

impl From<StoredPrediction> for Prediction {
    fn from(stored: StoredPrediction) -> Self {
        Self(stored.0.map(|HeadPrediction { labels, probabilities, abstains }| HeadPrediction {
            labels,
            probabilities: probabilities.map(|all| all.to_f32_vec()),
            abstains,
        }))
    }
}

/// The names of a head's labels and of its probabilities.
fn tensor_names(head: Head, only_ends: bool) -> [&'static str; 2] {
    match head {
        Head::Mark => ["labels", "probabilities"],
        Head::MarkBefore => ["marks_before", "marks_before.probabilities"],
        Head::Case => ["cases", "cases.probabilities"],
        Head::SentenceEnd => [if only_ends { ONLY_ENDS } else { "ends" }, "ends.probabilities"],
    }
}

impl StoredPrediction {
    pub fn write(&self, path: &Path, marks: &MarkSet) -> Result<()> {
        let words = self.words();
        let only_ends = self.marks().abstains;
        let labels =
            self.0.each_ref().map(|head| head.labels.iter().map(|label| label.0).collect());
        let mut tensors = Vec::new();
        for (head, labels) in Head::ALL.into_iter().zip::<&[Vec<u8>; _]>(&labels) {
            let [labels_name, probabilities_name] = tensor_names(head, only_ends);
            if labels.is_empty() && head != Head::Mark && labels_name != ONLY_ENDS {
                continue;
            }
            tensors.push((labels_name, TensorView::new(Dtype::U8, vec![words], labels)));
            if let Some(probabilities) = &self[head].probabilities {
                let shape = vec![words, head.label_count(marks)];
                let view = TensorView::new(Dtype::F16, shape, bytemuck::cast_slice(probabilities));
                tensors.push((probabilities_name, view));
            }
        }
        let tensors = tensors.into_iter().map(|(name, view)| (name, view.expect("the shape fits")));
        let metadata = [("version".into(), VERSION.into())].into();
        let bytes =
            safetensors::serialize(tensors, Some(metadata)).map_err(|e| Error::writing(path, e))?;
        fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| fs::write(path, bytes))
            .map_err(|e| Error::writing(path, e))
    }

    pub fn read(path: &Path, words: usize, marks: &MarkSet) -> Result<Self> {
        let bytes = fs::read(path).map_err(|e| Error::reading(path, e))?;
        Self::parse(&bytes, words, marks).map_err(|e| e.at(path.display()))
    }

    fn parse(bytes: &[u8], words: usize, marks: &MarkSet) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::damaged(format!("{cause}; `virgule run` makes it again"))
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|e| damaged(&e))?;
        let version = header.metadata().as_ref().and_then(|metadata| metadata.get("version"));
        if version.is_none_or(|version| version != VERSION) {
            let problem = format!("this release reads predictions of version {VERSION}");
            return Err(Error::newer_format(problem));
        }
        let file = SafeTensors::deserialize(bytes).map_err(|e| damaged(&e))?;
        let only_ends = file.tensor(ONLY_ENDS).is_ok();
        let mut prediction = Self::default();
        for head in Head::ALL {
            let [labels, probabilities] =
                tensor_names(head, only_ends).map(|name| file.tensor(name).ok());
            let count = head.label_count(marks);
            let labels_fit = labels.as_ref().map_or(head != Head::Mark, |view| {
                (view.dtype(), view.shape()) == (Dtype::U8, &[words])
                    && view.data().iter().all(|&label| usize::from(label) < count)
            });
            let probabilities_fit = probabilities.as_ref().is_none_or(|view| {
                labels.is_some() && (view.dtype(), view.shape()) == (Dtype::F16, &[words, count])
            });
            if !(labels_fit && probabilities_fit) {
                return Err(damaged(&format!("this is not a prediction for {words} words")));
            }
            let labels = labels.map(|view| view.data().iter().copied().map(Label).collect());
            prediction[head] = HeadPrediction {
                labels: labels.unwrap_or_default(),
                probabilities: probabilities.map(|view| bytemuck::pod_collect_to_vec(view.data())),
                abstains: only_ends && head == Head::Mark,
            };
        }
        Ok(prediction)
    }
}

/// Lookup tables from the bits of a half-precision number, since a sweep converts hundreds of
/// millions of them.
pub struct ProbabilityTables {
    /// The number as a probability, clamped so that it is never 0.
    pub plain: Box<[f64; 1 << 16]>,
    /// The logarithm of that probability.
    pub log: Box<[f64; 1 << 16]>,
}

pub static PROBABILITY_TABLES: LazyLock<ProbabilityTables> = LazyLock::new(|| {
    let table = |read: fn(f64) -> f64| {
        let floor = f16::MIN_POSITIVE_SUBNORMAL.to_f64();
        let all = (0..=u16::MAX).map(|bits| read(f16::from_bits(bits).to_f64().max(floor).min(1.)));
        all.collect::<Vec<_>>().try_into().expect("there is one for every u16")
    };
    ProbabilityTables { plain: table(|p| p), log: table(f64::ln) }
});

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{error::Reason, prediction::Subtasks};

    #[test]
    fn labels_survive_exactly_and_damage_is_refused() {
        let (marks, folder) = (MarkSet::default(), tempfile::tempdir().unwrap());
        let path = folder.path().join("1.safetensors");
        // The two highest probabilities round to the same number.
        let probabilities = vec![0.49999, 0.50001, 0., 0., 0., 0.];
        for probabilities in [None, Some(probabilities)] {
            let mut prediction = Prediction::of_marks(vec![Label(1)]);
            prediction[Head::Mark].probabilities = probabilities;
            let stored = StoredPrediction::from(&prediction);
            stored.write(&path, &marks).unwrap();
            assert_eq!(StoredPrediction::read(&path, 1, &marks).unwrap(), stored);
        }
        let error = StoredPrediction::read(&path, 2, &marks).unwrap_err();
        assert!(error.to_string().contains("not a prediction for 2 words"));
        let parse = |bytes: &[u8]| StoredPrediction::parse(bytes, 1, &marks).unwrap_err().reason();
        let bytes = fs::read(&path).unwrap();
        assert!((0..bytes.len()).all(|cut| parse(&bytes[..cut]) == Reason::Damaged));
        let at = bytes.windows(3).position(|text| text == b"\"1\"").unwrap() + 1;
        assert_eq!(parse(&[&bytes[..at], b"2", &bytes[at + 1..]].concat()), Reason::NewerFormat);
    }

    #[test]
    fn every_head_is_stored_with_its_probabilities() {
        let (marks, file) = (MarkSet::default(), tempfile::NamedTempFile::new().unwrap());
        let stored = StoredPrediction::from(&Prediction::from_heads(|head| HeadPrediction {
            labels: vec![Label(1), Label(head as u8 % 2)],
            probabilities: Some(
                (0..2 * head.label_count(&marks)).map(|i| i as f32 / 16.).collect(),
            ),
            abstains: false,
        }));
        stored.write(file.path(), &marks).unwrap();
        assert_eq!(StoredPrediction::read(file.path(), 2, &marks).unwrap(), stored);
    }

    #[test]
    fn fuzzed_predictions_are_refused_or_fit_their_words() {
        let (marks, file) = (MarkSet::default(), tempfile::NamedTempFile::new().unwrap());
        let prediction =
            Prediction::of_marks(vec![Label(2); 3]).for_subtasks(Subtasks::Ends, &marks);
        StoredPrediction::from(&prediction).write(file.path(), &marks).unwrap();
        virgule_fuzz::bytes(&[&fs::read(file.path()).unwrap()], |bytes| {
            let fits = |read: &StoredPrediction| {
                let HeadPrediction { labels, probabilities, .. } = read.marks();
                assert!(labels.len() == 3 && labels.iter().all(|label| label.index() < 6));
                assert!(probabilities.iter().all(|all| all.len() == 18));
            };
            StoredPrediction::parse(bytes, 3, &marks).inspect(fits).is_ok()
        });
    }
}
