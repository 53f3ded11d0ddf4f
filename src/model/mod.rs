//! The one encoder stack. A family is only a config and a table of weight names for it.

mod architecture;
mod attention;
mod bottleneck;
mod crf;
mod embeddings;
mod encoder;
mod family;
mod head;
mod layer;
mod pass;
mod recurrent;
mod supply;
mod tagger;

pub(crate) use architecture::{Architecture, Positions};
pub(crate) use crf::Chain;
pub(crate) use encoder::Encoder;
pub(crate) use family::{Family, Source};
pub(crate) use head::{HeadShape, Logits, Transform};
pub(crate) use pass::Pass;
pub(crate) use supply::{AdapterShape, Part, Slot, Supply};
pub(crate) use tagger::{Tagger, Window};
