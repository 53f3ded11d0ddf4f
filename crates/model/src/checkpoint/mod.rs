//! Models on disk and on the hub: pretrained base models, Virgule's checkpoints and third-party
//! token classifiers.

mod card;
mod convert;
mod derive;
mod files;
mod info;
mod labels;
mod metadata;
mod model_config;
mod pack;
#[cfg(test)]
mod parity;
mod pretrained;
mod quantized;
mod tensors;
mod tokenizer;
mod trained;
mod weight_cache;

pub use convert::{ExportFormat, convert};
pub use derive::derive_attention;
pub use files::CheckpointFiles;
pub use info::ModelInfo;
pub use metadata::{CheckpointMetadata, CurvePoint, DevScore, TrainingRecord, training_counts};
pub(crate) use metadata::{METADATA_FILE, VERSION as METADATA_VERSION};
pub use model_config::ModelConfig;
pub use pack::{Packed, pack};
pub use pretrained::{BaseCache, PretrainedModel, Weights};
pub use tensors::{LazyTensor, TensorFiles};
pub use tokenizer::{SubTokenIds, Tokenizer};
pub use trained::Checkpoint;
use weight_cache::WeightCache;
