//! Tests of the `virgule` binary, in one executable so that they link once.

mod accuracy;
mod built_ins;
mod commands;
mod conclusions;
mod corpora;
mod devices;
mod fetching;
mod finetuning;
mod folders;
mod formats;
mod idle_keys;
mod keys;
mod languages;
mod library;
mod members;
mod paper;
mod project;
mod punctuating;
mod recognised;
#[cfg(unix)]
mod resuming;
mod running;
mod sandbox;
mod scoring;
#[cfg(unix)]
mod slurm;
mod specs;
mod speech;
mod sweeps;
mod systems;
mod training;
mod unseen;
mod words;
