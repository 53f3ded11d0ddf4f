//! Tests of the `virgule` binary, in one executable so that they link once.

mod sandbox;
mod scoring;
