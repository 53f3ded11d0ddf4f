//! A prediction as a run keeps it: a safetensors file, so that NumPy reads it too.
//!
//! `labels` (`u8`, `[words]`) holds the chosen labels exactly. `probabilities` (`f16`,
//! `[words, labels]`) is absent for a member that has none.

use std::{fs, path::Path};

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
