//! Models on disk and on the hub: pretrained base models, Virgule's checkpoints and third-party
//! token classifiers.

mod derive;
mod files;
mod info;
mod labels;
mod metadata;
mod model_config;
#[cfg(test)]
mod parity_tests;
mod pretrained;
mod quantized;
mod tensors;
mod tokenizer;
mod trained;
mod weight_cache;

pub use derive::derive_attention;
pub use files::CheckpointFiles;
pub(crate) use info::CONFIG_KEY;
pub use info::ModelInfo;
pub use metadata::{CheckpointMetadata, CurvePoint, DevScore, TrainingRecord, training_counts};
pub(crate) use metadata::{METADATA_FILE, METADATA_VERSION, WEIGHTS_FILE, is_timing_member};
pub use model_config::ModelConfig;
pub use pretrained::{BaseCache, PretrainedModel, Weights};
pub use tensors::{LazyTensor, TensorFiles};
pub use tokenizer::{SubTokenIds, Tokenizer};
pub use trained::Checkpoint;
use weight_cache::WeightCache;
