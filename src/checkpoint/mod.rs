//! Models on disk and on the hub: pretrained bases, our checkpoints, and other people's.

mod blueprint;
mod convert;
mod derive;
mod description;
mod hub;
mod identity;
mod labels;
mod pack;
#[cfg(test)]
mod parity;
mod pretrained;
mod rounded;
mod tensors;
mod tokenizer;
mod trained;

use blueprint::Blueprint;
pub(crate) use convert::convert;
pub(crate) use derive::{derive_attention, factorise_words};
pub(crate) use description::{CurvePoint, Description, DevScore, Training, training_counts};
pub(crate) use identity::Identity;
pub(crate) use pack::pack;
pub(crate) use pretrained::{Pretrained, Shelf, Weights};
pub(crate) use tensors::{Outgoing, Tensors};
pub(crate) use tokenizer::{Pieces, Tokenizer};
pub(crate) use trained::Checkpoint;
