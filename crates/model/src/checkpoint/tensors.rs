//! Files of named tensors: safetensors, whole or in shards, and PyTorch's `.bin`.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    fmt::Display,
    fs::{self, File},
    path::{Path, PathBuf},
};

use pytorch_reader::{DType, PytorchReader};
use safetensors::{Dtype, SafeTensors};
use virgule_core::{
    disk,
    error::{Error, Result},
    model_files::ModelFile,
    refuse,
};
use virgule_kernels::{FloatFormat, FrozenMatrix, MappedFile};

use super::{
    Weights,
    quantized::{self, SCALES},
};

/// The named tensors of one or more weight files.
#[derive(Default)]
pub struct TensorFiles {
    /// The last file read, for messages.
    pub file: PathBuf,
    pub metadata: HashMap<String, String>,
    pub(crate) by_name: BTreeMap<String, StoredTensor>,
}

pub(crate) struct StoredTensor {
    pub shape: Vec<usize>,
    /// The values, flattened to one row. `None` unless the tensor has a supported float type.
    values: Option<FrozenMatrix>,
}

impl TensorFiles {
    pub fn open(files: &[ModelFile]) -> Result<Self> {
        let mut tensors = Self::default();
        for file in files {
            tensors.file.clone_from(&file.path);
            if file.path.extension().is_some_and(|extension| extension == "bin") {
                tensors.read_pytorch(&file.path)?;
            } else {
                tensors.read_safetensors(&file.path, map(file)?)?;
            }
        }
        Ok(tensors)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::open(&[ModelFile::on_disk(path)])
    }

    /// The tensor as a matrix. Dimensions past the first count as one, and a vector is one row.
    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<FrozenMatrix> {
        let file = self.file.display();
        let Some(stored) = self.by_name.get(name) else {
            refuse!("{file}: the weight `{name}` is missing; is this the file for this config?");
        };
        let Some(values) = &stored.values else {
            refuse!(
                "{file}: the weight `{name}` is not f32, f16 or bf16; save the model in one of them"
            );
        };
        let rows_agree = shape[0] == 1 || stored.shape.first() == Some(&shape[0]);
        if !rows_agree || Some(values.shape()[1]) != shape[0].checked_mul(shape[1]) {
            let expected = &shape[usize::from(shape[0] == 1)..];
            refuse!(
                "{file}: the weight `{name}` has shape {:?}, but the config calls for {expected:?}",
                stored.shape
            );
        }
        Ok(values.part(0, shape))
    }

    pub(super) fn unknown(&self, name: &str) -> Error {
        let file = self.file.display();
        Error::input(format!(
            "{file}: the weight `{name}` is unknown; is this the file for this config?"
        ))
    }

    fn read_safetensors(&mut self, path: &Path, file: MappedFile) -> Result<()> {
        let (header, index) =
            SafeTensors::read_metadata(file.bytes()).map_err(|e| damaged(path, e))?;
        for (name, info) in index.tensors() {
            let element = match info.dtype {
                Dtype::F32 => Some(FloatFormat::F32),
                Dtype::F16 => Some(FloatFormat::F16),
                Dtype::BF16 => Some(FloatFormat::Bf16),
                _ => None,
            };
            let offset = size_of::<u64>() + header + info.data_offsets.0;
            let row = [1, info.shape.iter().product()];
            let values =
                element.map(|element| FrozenMatrix::in_file(file.clone(), offset, element, row));
            self.insert(&name, &info.shape, values);
        }
        for (name, info) in index.tensors().into_iter().filter(|(_, info)| info.dtype == Dtype::I8)
        {
            let Some(scales) = self.by_name.remove(&format!("{name}{SCALES}")) else { continue };
            let (start, end) = info.data_offsets;
            let offset = size_of::<u64>() + header + start;
            let restore = |scales| quantized::restore(file.clone(), offset, end - start, scales);
            let values = scales.values.and_then(restore);
            let values = values.ok_or_else(|| damaged(path, format!("the scales of `{name}`")))?;
            self.insert(&name, &info.shape, Some(values));
        }
        self.metadata.extend(index.metadata().clone().unwrap_or_default());
        Ok(())
    }

    fn read_pytorch(&mut self, path: &Path) -> Result<()> {
        for (name, tensor) in PytorchReader::new(path).map_err(|e| damaged(path, e))?.into_tensors()
        {
            let element = match tensor.dtype() {
                DType::F32 => Some(FloatFormat::F32),
                DType::F16 => Some(FloatFormat::F16),
                DType::BF16 => Some(FloatFormat::Bf16),
                _ => None,
            };
            let bytes = tensor.read().map_err(|e| damaged(path, e))?;
            let values = element.map(|element| {
                FrozenMatrix::new(element.decode(&bytes).into(), [1, tensor.num_elements()])
            });
            self.insert(&name, tensor.shape(), values);
        }
        Ok(())
    }

    fn insert(&mut self, name: &str, shape: &[usize], values: Option<FrozenMatrix>) {
        // Checkpoints that came from TensorFlow have these older names.
        let name = name
            .replace("LayerNorm.gamma", "LayerNorm.weight")
            .replace("LayerNorm.beta", "LayerNorm.bias");
        self.by_name.insert(name, StoredTensor { shape: shape.into(), values });
    }

    /// Writes a safetensors file, holding one tensor in memory at a time. Its header gets one entry of
    /// metadata.
    pub fn write<'a>(
        path: &Path,
        tensors: impl IntoIterator<Item = (String, LazyTensor<'a>)>,
        key: &str,
        value: &str,
    ) -> Result<()> {
        let metadata = HashMap::from([(key.into(), value.into())]);
        disk::write_at(path, |staged| {
            let failed = |e| Error::writing(path, e);
            // The safetensors crate replaces this file with one that other users cannot read, so
            // the default permissions are noted first and restored afterwards.
            let usual = File::create(staged).and_then(|file| file.metadata()).map_err(failed)?;
            safetensors::serialize_to_file(tensors, Some(metadata), staged)
                .map_err(|e| Error::writing(path, e))?;
            if fs::metadata(staged).map_err(failed)?.permissions() != usual.permissions() {
                fs::set_permissions(staged, usual.permissions()).map_err(failed)?;
            }
            Ok(())
        })
    }
}

pub(super) fn map(file: &ModelFile) -> Result<MappedFile> {
    match file.embedded {
        Some(bytes) => Ok(MappedFile::InProgram(bytes)),
        None => MappedFile::open(&file.path).map_err(|e| Error::reading(&file.path, e)),
    }
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::damaged(format!(
        "{} is cut off or damaged ({cause}); copy, download or train it again",
        path.display()
    ))
}

/// A tensor whose values are fetched only when it is written.
pub struct LazyTensor<'a> {
    shape: Vec<usize>,
    dtype: Dtype,
    bytes: Box<dyn Fn() -> Vec<u8> + 'a>,
}

impl<'a> LazyTensor<'a> {
    pub fn new(shape: impl Into<Vec<usize>>, values: impl Fn() -> Vec<f32> + 'a) -> Self {
        let bytes = Box::new(move || bytemuck::cast_slice(&values()).into());
        Self { shape: shape.into(), dtype: Dtype::F32, bytes }
    }

    pub fn all(weights: &Weights) -> impl Iterator<Item = (String, Self)> {
        let lazy = |(name, weight): (String, FrozenMatrix)| {
            (name, Self::new(weight.shape(), move || weight.values().into()))
        };
        weights.clone().into_iter().map(lazy)
    }

    /// Returns two named tensors: the matrix quantized to int8, and its scales.
    pub(crate) fn quantized(name: &str, matrix: FrozenMatrix) -> [(String, Self); 2] {
        let shape = matrix.shape().into();
        let scales = quantized::scales(&matrix.values());
        let bytes = Box::new(move || bytemuck::cast_vec(quantized::round(&matrix.values())));
        [
            (name.into(), Self { shape, dtype: Dtype::I8, bytes }),
            (format!("{name}{SCALES}"), Self::new([scales.len()], move || scales.clone())),
        ]
    }
}

impl safetensors::View for LazyTensor<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Owned((self.bytes)())
    }

    fn data_len(&self) -> usize {
        self.shape.iter().product::<usize>() * self.dtype.bitsize() / 8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_files_are_refused_or_give_tensors_of_their_shape() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.safetensors");
        let plain = ("plain".into(), LazyTensor::new([1, 3], || vec![1.; 3]));
        let quantized = LazyTensor::quantized("rounded", FrozenMatrix::new(vec![0.5; 6], [2, 3]));
        TensorFiles::write(&path, quantized.into_iter().chain([plain]), "version", "1").unwrap();
        virgule_fuzz::bytes(&[&std::fs::read(&path).unwrap()], |bytes| {
            std::fs::write(&path, bytes).unwrap();
            let Ok(file) = TensorFiles::read(&path) else { return false };
            for (name, shape) in [("plain", [1, 3]), ("rounded", [2, 3])] {
                let read = file.matrix(name, shape).map(|matrix| matrix.values().len());
                assert!(read.ok().is_none_or(|values| values == shape[0] * shape[1]));
            }
            true
        });
    }
}
