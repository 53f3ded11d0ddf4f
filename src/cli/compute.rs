use crate::{
    error::Result,
    ops::{Compute, Device, Precision},
    progress::note,
};

/// The flags of every command that runs a model.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where models run: auto, cpu, cuda[:N], wgpu, tch or tch-cuda[:N]
    #[arg(long, default_value_t)]
    device: Device,
    /// f32; int8 to predict faster on the CPU; bf16 or f16 on other devices
    #[arg(long, default_value_t)]
    precision: Precision,
}

impl Args {
    pub(super) fn open(&self) -> Result<Compute> {
        let on = Compute::open(self.device, self.precision)?;
        if self.device == Device::Auto {
            note(format!("device: {}", on.device));
        }
        Ok(on)
    }
}
