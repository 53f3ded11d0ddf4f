//! The one encoder stack. A family is only a config and a table of weight names for it.

mod architecture;
mod attention;
mod bottleneck;
mod crf;
mod embeddings;
mod family;
mod head;
mod layer;
mod pass;
mod recurrent;
mod rotary;
mod stack;
mod tagger;
mod weight_source;

pub use architecture::{Architecture, Positions};
pub(crate) use attention::{distance_bucket, sinusoid_frequencies};
pub use crf::Crf;
pub use family::{Family, WeightLocation};
pub use head::{HeadShape, HeadTransform, Logits};
pub use pass::ForwardPass;
pub use rotary::{Rotary, RotaryScaling};
pub use stack::Encoder;
pub use tagger::{Tagger, Window};
pub use weight_source::{AdapterShape, WeightRole, WeightSlot, WeightSource};
