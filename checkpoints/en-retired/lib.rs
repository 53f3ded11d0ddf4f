//! The checkpoints that no longer vote in Virgule's built-in ensemble `en`. They are kept for the
//! specs that name them, and would not fit in that ensemble's own crate.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

/// Each file's path within the ensemble, and its contents.
pub static FILES: &[(&str, &[u8])] = &[
    ("longformer/member.json", include_bytes!("longformer/member.json")),
    ("longformer/member.safetensors", include_bytes!("longformer/member.safetensors")),
    ("modernbert/member.json", include_bytes!("modernbert/member.json")),
    ("modernbert/member.safetensors", include_bytes!("modernbert/member.safetensors")),
    ("roberta-weighted/member.json", include_bytes!("roberta-weighted/member.json")),
    ("roberta-weighted/member.safetensors", include_bytes!("roberta-weighted/member.safetensors")),
];
