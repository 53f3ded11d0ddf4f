//! Tests of the `virgule` binary, in one executable so that they link once.

mod corpora;
mod devices;
mod fetching;
mod formats;
mod keys;
mod members;
mod project;
mod punctuating;
#[cfg(unix)]
mod resuming;
mod running;
mod sandbox;
mod scoring;
#[cfg(unix)]
mod slurm;
mod specs;
mod sweeps;
mod systems;
mod training;
