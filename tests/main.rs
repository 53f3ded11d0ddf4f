//! Tests of the `virgule` binary, in one executable so that they link once.

mod devices;
mod members;
mod project;
mod punctuating;
mod running;
mod sandbox;
mod scoring;
mod specs;
mod sweeps;
mod training;
